//! What `list` says about who did what.

use serde_json::json;

use crate::support::client::{self, agent, bash, meanwhile};
use crate::support::fixture::{Bystander, column};
use crate::support::{Sandbox, TREEFENCE, run, write};

#[test]
fn it_counts_commits_and_lines_and_finds_overlaps() {
    let sandbox = Sandbox::new();
    let main = &sandbox.main;
    sandbox.sh(
        main,
        r"seq 3 | tee x y z; printf '\0' > bin; git add .; git commit -qm files",
    );
    let [a, b] = ["a", "b"].map(|name| sandbox.worktree(name));
    sandbox.sh(
        &a,
        "seq 2 > x; git commit -qam Shorten; seq 4 | tee y new; touch -t 202001010000 bin",
    );
    sandbox.sh(&b, "git checkout -q --detach; seq 5 | tee z new");
    sandbox.sh(main, "seq 9 > x; git commit -qam longer; seq 9 > z");
    let bystander = Bystander::at(&a);

    let list = sandbox.list();
    assert_eq!(
        list["worktrees"][0]["changes"],
        json!({"subject": "Shorten", "ahead": 1, "behind": 1, "added": 5, "deleted": 1,
               "files": ["new", "x", "y"], "also_in_main": ["x"]})
    );
    assert_eq!(
        list["worktrees"][0]["processes"],
        json!([{"pid": bystander.pid(), "program": "sleep"}])
    );
    assert_eq!(list["worktrees"][1]["changes"]["subject"], "files");
    assert_eq!(
        list["overlaps"],
        json!([{"path": "new", "worktrees": ["a", "b"], "main": false},
               {"path": "x", "worktrees": ["a"], "main": true},
               {"path": "z", "worktrees": ["b"], "main": true}])
    );
    let text = sandbox.treefence(main, &["list"]).ok();
    for words in [
        "+5 -1",
        "1 ahead, 1 behind",
        "Shorten",
        "sleep (",
        "new: a, b",
    ] {
        assert!(text.contains(words), "no {words} in {text}");
    }
}

#[test]
fn what_came_from_the_remote_is_nobodys_change() {
    let sandbox = Sandbox::new();
    sandbox.commit(&sandbox.main, "upstream");
    sandbox.add_origin();
    sandbox.commit(&sandbox.worktree("a"), "own");
    sandbox.worktree("b");
    sandbox.git(&sandbox.main, &["reset", "-q", "--hard", "HEAD~"]);
    let list = sandbox.list();
    assert_eq!(list["worktrees"][0]["changes"]["files"], json!(["own"]));
    assert_eq!(list["overlaps"], json!([]));
}

#[test]
fn a_commit_that_another_worktrees_branch_has_is_not_unpushed() {
    let sandbox = Sandbox::new();
    let [a, b] = ["a", "b"].map(|name| sandbox.worktree(name));
    sandbox.git(&b, &["merge", "-q", &sandbox.commit(&a, "shared")]);
    sandbox.commit(&b, "own");
    let worktrees = &sandbox.list()["worktrees"];
    assert_eq!(column(worktrees, "state"), ["clean", "unpushed"]);
    assert_eq!(worktrees[1]["state_detail"], "1 unpushed commit");
}

#[test]
fn a_worktree_without_loose_files_costs_no_run_of_git() {
    let sandbox = Sandbox::new();
    let calls = |names: [&str; 2]| {
        let [_, with_commit] = names.map(|name| sandbox.worktree(name));
        sandbox.commit(&with_commit, names[1]);
        sandbox.commit(&sandbox.main, names[0]);
        let mut list = sandbox.command(TREEFENCE, &sandbox.main);
        list.arg("list").env("PATH", sandbox.path_with_fatal_git(0));
        run(&mut list, "").ok();
        sandbox.git_calls()
    };
    let first = calls(["a", "b"]);
    assert_eq!(calls(["c", "d"]), first);
}

#[test]
fn an_agents_task_is_inert_masked_and_fits_80_columns() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("agent-a1");
    let fields = json!({"agent_id": "a1", "agent_type": "scribe",
                        "transcript_path": sandbox.root.join("s.jsonl")});
    sandbox.hook("SubagentStart", &worktree, fields).ok();
    let token = ["ghp_", "Zk3Qw9Lm2Xv7Rt5Yb8Nc1Hd4Jf6Gs0PaEuIo"].concat();
    let task = format!("Fix\x1b[2J {token} {}", "long ".repeat(40));
    write(
        sandbox.root.join("s/subagents/agent-a1.meta.json"),
        json!({"description": task}).to_string(),
    );
    sandbox.git(&worktree, &["commit", "-q", "--allow-empty", "-m", &task]);
    let text = sandbox.treefence(&sandbox.main, &["list"]).ok();
    assert!(text.contains(r"scribe: Fix\u{1b}[2J"), "{text}");
    assert!(
        text.lines().all(|line| line.chars().count() <= 80),
        "{text}"
    );
    assert!(!format!("{text}{}", sandbox.list()).contains(&token));
}

#[test]
#[ignore = "needs the real client"]
fn a_running_agents_task_is_listed_and_its_parent_learns_the_branch() {
    for install in [&["install"][..], &["install", "--worktrees"]] {
        let sandbox = Sandbox::new();
        sandbox.treefence(&sandbox.main, install).ok();
        let fields = json!({"isolation": "worktree", "description": "Fix the login"});
        let look = meanwhile(|_| {
            let agent = &sandbox.list()["worktrees"][0]["agent"];
            assert_eq!(agent["task"], "Fix the login");
            assert_eq!(agent["type"], "general-purpose");
        });
        client::play(
            &mut client::command(&sandbox),
            vec![
                ("main", vec![agent("child", fields)]),
                ("child", vec![bash("echo x > new"), look, bash("true")]),
            ],
        );
        let list = sandbox.list();
        let branch = list["worktrees"][0]["branch"].as_str().unwrap();
        let told = sandbox.sh(
            &sandbox.claude_config(),
            &format!("grep -rl 'is on the branch {branch}' projects | wc -l"),
        );
        assert_eq!(told.trim() != "0", install.len() == 2);
    }
}
