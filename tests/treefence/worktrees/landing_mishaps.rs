//! `land` a second time, with other people's commits or secrets in the way, and cut short.

use std::path::Path;
use std::thread;

use serde_json::json;

use crate::support::fixture::{column, read, script};
use crate::support::{Ran, Sandbox, TREEFENCE, run, write};

fn tf(sandbox: &Sandbox, args: &str) -> Ran {
    let words = shell_words::split(args).unwrap();
    run(sandbox.command(TREEFENCE, &sandbox.main).args(words), "")
}

fn committed_files(sandbox: &Sandbox) -> String {
    sandbox.git(&sandbox.main, &["ls-tree", "-r", "--name-only", "HEAD"])
}

/// The date keeps a squash of this commit alone from being the same commit.
fn commit(sandbox: &Sandbox, worktree: &Path, edit: &str, message: &str) {
    let commit = format!("git add -A; git commit -qm {message} --date 2020-01-01");
    sandbox.sh(worktree, &format!("{edit}; {commit}"));
}

#[test]
fn a_second_landing_after_a_squash_brings_just_the_new_work() {
    for options in ["--squash", ""] {
        let sandbox = Sandbox::new();
        let worktree = sandbox.worktree("x");
        commit(
            &sandbox,
            &worktree,
            "echo bug >> README.md; echo 1 > f",
            "first",
        );
        tf(&sandbox, "land x --squash --keep").ok();
        commit(
            &sandbox,
            &worktree,
            "sed -i /bug/d README.md; echo 2 >> f",
            "second",
        );
        assert!(tf(&sandbox, "diff x").ok().contains("\n-bug"));
        tf(&sandbox, &format!("land x {options}")).ok();
        assert_eq!(
            sandbox.sh(&sandbox.main, "cat README.md f"),
            "# demo\nold text\n1\n2"
        );
        let message = sandbox.git(&sandbox.main, &["log", "-1", "--format=%B"]);
        assert!(!message.contains("first"), "{message}");
        assert_eq!(sandbox.list()["rescues"], json!([]));
    }
}

#[test]
fn a_branch_that_git_has_squashed_has_nothing_to_land() {
    let sandbox = Sandbox::new();
    commit(
        &sandbox,
        &sandbox.worktree("x"),
        "echo 1 >> README.md",
        "own",
    );
    sandbox.sh(
        &sandbox.main,
        "git merge -q --squash worktree-x; git commit -qm squash; echo 2 >> README.md; git commit -qam more",
    );
    assert!(tf(&sandbox, "land x").ok().contains("has nothing"));
}

#[test]
fn what_is_taken_back_after_gits_squash_is_not_taken_for_landed() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("x");
    commit(
        &sandbox,
        &worktree,
        "echo 1 | tee README.md src/app.py debug",
        "first",
    );
    sandbox.sh(
        &sandbox.main,
        "git merge -q --squash worktree-x; git commit -qm squash",
    );
    commit(
        &sandbox,
        &worktree,
        "git checkout -q HEAD~ src; rm debug",
        "back",
    );
    commit(&sandbox, &sandbox.main, "echo 2 > src/app.py", "onwards");
    assert_eq!(sandbox.list()["worktrees"][0]["state"], "unpushed");
}

#[test]
fn a_squash_says_when_it_needs_commits_that_are_not_the_worktrees_own() {
    let sandbox = Sandbox::new();
    let older = sandbox.worktree("older");
    sandbox.commit(&sandbox.main, "newer");
    sandbox.worktree("idle");
    commit(
        &sandbox,
        &sandbox.worktree("busy"),
        "echo more >> newer",
        "more",
    );
    for name in ["idle", "busy"] {
        let ran = sandbox.treefence(&older, &["land", name, "--squash"]);
        ran.fails_with("builds on 1 commit");
    }
}

#[test]
fn a_merge_after_a_squash_reverts_no_commit_of_the_remote() {
    let sandbox = Sandbox::new();
    sandbox.commit(&sandbox.main, "upstream");
    sandbox.add_origin();
    let worktree = sandbox.worktree("x");
    sandbox.git(&sandbox.main, &["reset", "-q", "--hard", "HEAD~"]);
    sandbox.commit(&worktree, "first");
    tf(&sandbox, "land x --squash --keep").ok();
    sandbox.commit(&worktree, "second");
    tf(&sandbox, "land x").ok();
    sandbox.git(&sandbox.main, &["merge", "-q", "--no-edit", "origin/main"]);
    assert_eq!(
        sandbox.sh(&sandbox.main, "cat upstream first second"),
        "upstream\nfirst\nsecond"
    );
}

#[test]
fn a_secret_is_committed_only_if_it_was_before() {
    let sandbox = Sandbox::new();
    sandbox.commit(&sandbox.main, "src/.env.production");
    sandbox.sh(
        &sandbox.worktree("x"),
        "mv src lib; echo x | tee .env.local .env.production; git add -N .",
    );
    tf(&sandbox, "land x").ok();
    assert_eq!(
        committed_files(&sandbox),
        ".gitignore\nREADME.md\nlib/.env.production\nlib/app.py"
    );
}

#[test]
fn the_remotes_commits_stay_out_of_a_squash_and_are_announced_in_a_merge() {
    let sandbox = Sandbox::new();
    sandbox.commit(&sandbox.main, "upstream");
    sandbox.add_origin();
    for name in ["x", "y"] {
        sandbox.commit(&sandbox.worktree(name), name);
    }
    sandbox.git(&sandbox.main, &["reset", "-q", "--hard", "HEAD~"]);
    tf(&sandbox, "land x --squash").ok();
    let last = sandbox.git(&sandbox.main, &["show", "--format=%s", "--name-only"]);
    assert_eq!(last, "x\n\nx");
    let ran = tf(&sandbox, "land y");
    assert!(ran.stderr.contains("also brings 1 commit"), "{ran:?}");
    assert!(sandbox.main.join("upstream").exists());
}

#[test]
fn new_files_are_named_and_secrets_are_rescued_instead() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("x");
    sandbox.sh(&sandbox.main, "echo token >> .gitignore; echo mine > token");
    sandbox.sh(
        &worktree,
        "echo x | tee .env.local .env.example id_rsa token notes",
    );
    let left_out = "left out until you commit them yourself: .env.local, id_rsa, token";
    assert!(tf(&sandbox, "diff x").stderr.contains(left_out));
    let ran = tf(&sandbox, "land x");
    for words in [left_out, "untracked files: .env.example, notes"] {
        assert!(ran.stderr.contains(words), "{ran:?}");
    }
    assert_eq!(
        committed_files(&sandbox),
        ".env.example\n.gitignore\nREADME.md\nnotes\nsrc/app.py"
    );
    tf(&sandbox, "restore x").ok();
    assert_eq!(read(worktree.join("id_rsa")), "x\n");
}

#[test]
fn a_file_that_main_ignores_stays_out_when_mains_copy_cannot_be_opened() {
    let sandbox = Sandbox::new();
    sandbox.sh(&sandbox.worktree("x"), "echo x | tee token notes");
    sandbox.sh(&sandbox.main, "echo token >> .gitignore; ln -s token token");
    let ran = tf(&sandbox, "diff x");
    assert!(
        ran.stderr.contains("commit them yourself: token"),
        "{ran:?}"
    );
}

#[test]
fn a_worktree_whose_agent_cannot_be_read_is_not_taken_for_free() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("agent-a1");
    sandbox.commit(&worktree, "work");
    let agent = json!({"agent_id": "a1"});
    sandbox.hook("SubagentStart", &worktree, agent).ok();
    let record = ".git/worktrees/agent-a1/treefence/agent.json";
    sandbox.sh(&sandbox.main, &format!("truncate -c -s 9 {record}"));
    for command in ["land agent-a1", "remove agent-a1"] {
        tf(&sandbox, command).fails_with("agent.json");
    }
    assert!(worktree.exists());
    tf(&sandbox, "land agent-a1 --force").ok();
    assert!(sandbox.main.join("work").exists() && !worktree.exists());
}

#[test]
fn an_edit_inside_a_submodule_is_named() {
    let sandbox = Sandbox::new();
    sandbox.add_submodule();
    write(sandbox.create("x").join("lib/lib.c"), "edited");
    assert!(tf(&sandbox, "diff x").stderr.contains("yourself: lib\n"));
}

#[test]
fn a_nested_repository_is_named_and_rescued_but_not_committed() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("x");
    sandbox.sh(
        &worktree,
        "git init -q deps/clone; touch deps/clone/file deps/own",
    );
    let ran = tf(&sandbox, "land x");
    assert!(
        ran.stderr.contains("yourself: deps/clone\n") && ran.stdout.contains("rescued"),
        "{ran:?}"
    );
    assert_eq!(
        committed_files(&sandbox),
        ".gitignore\nREADME.md\ndeps/own\nsrc/app.py"
    );
}

#[test]
fn a_version_that_is_only_staged_is_rescued() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("x");
    sandbox.sh(&worktree, "echo precious > n; git add n; rm n; touch other");
    tf(&sandbox, "land x").ok();
    tf(&sandbox, "restore x").ok();
    assert_eq!(sandbox.git(&worktree, &["show", ":n"]), "precious");
}

#[test]
fn the_check_has_every_file_and_no_link_into_main_and_shows_all_its_output() {
    let sandbox = Sandbox::new();
    sandbox.claude_settings(json!({"worktree": {"symlinkDirectories": ["node_modules"]}}));
    write(sandbox.main.join("node_modules/kept"), "");
    sandbox.commit(&sandbox.worktree("x"), "own");
    sandbox.git(&sandbox.main, &["sparse-checkout", "set", "elsewhere"]);
    let check = "rm -rf node_modules/*; cat src/app.py; seq 50 >&2; false";
    tf(&sandbox, &format!("land x --check '{check}'")).fails_with("old = 1");
    assert!(sandbox.main.join("node_modules/kept").exists());
}

#[test]
fn the_worktree_of_a_killed_check_is_not_listed_and_is_pruned() {
    let sandbox = Sandbox::new();
    sandbox.commit(&sandbox.worktree("x"), "own");
    tf(&sandbox, "land x --check 'kill -9 $PPID'");
    assert_eq!(column(&sandbox.list()["worktrees"], "name"), ["x"]);
    tf(&sandbox, "prune").ok();
    let left = sandbox.git(&sandbox.main, &["worktree", "list"]);
    assert_eq!(left.lines().count(), 2, "{left}");
}

#[test]
fn the_top_of_a_bare_layout_is_no_target() {
    let sandbox = Sandbox::new();
    sandbox.sh(
        &sandbox.tmp,
        "git clone -q --bare ~/repo .bare; echo 'gitdir: .bare' > .git
         git worktree add -q main main; git worktree add -q x; touch x/new",
    );
    sandbox
        .treefence(&sandbox.tmp, &["land", "x"])
        .fails_with("bare repository");
    sandbox
        .treefence(&sandbox.tmp.join("main"), &["land", "x"])
        .ok();
    assert!(sandbox.tmp.join("main/new").exists());
}

#[test]
fn a_landed_name_does_not_become_the_start_of_another() {
    let sandbox = Sandbox::new();
    for name in ["fix", "fix-wip"] {
        sandbox.commit(&sandbox.worktree(name), name);
    }
    tf(&sandbox, "land fix").ok();
    tf(&sandbox, "land fix").fails_with("no worktree called fix");
}

#[test]
fn two_landings_at_once_take_turns() {
    let sandbox = Sandbox::new();
    let names = ["w", "x", "y", "z"];
    for name in names {
        sandbox.commit(&sandbox.worktree(name), name);
    }
    thread::scope(|scope| {
        for name in names {
            let sandbox = &sandbox;
            scope.spawn(move || tf(sandbox, &format!("land {name} --check 'sleep 0.1'")).ok());
        }
    });
    assert!(committed_files(&sandbox).ends_with("w\nx\ny\nz"));
}

/// A worktree `x` with the new files `a`, `m` and `z`. The first checkout of `m` runs `fault`, in a
/// filter that git starts.
fn with_fault_while_writing(fault: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    commit(
        &sandbox,
        &sandbox.worktree("x"),
        "echo x | tee a m z README.md",
        "own",
    );
    let filter = sandbox.tmp.join("filter");
    script(
        &filter,
        &format!("mkdir ~/once 2> /dev/null && {{ {fault}; }}\ncat"),
    );
    write(
        sandbox.main.join(".git/info/attributes"),
        "m filter=fault\n",
    );
    sandbox.git(
        &sandbox.main,
        &["config", "filter.fault.smudge", filter.to_str().unwrap()],
    );
    write(sandbox.main.join("src/app.py"), "mine");
    sandbox
}

#[test]
fn a_kill_of_our_process_group_does_not_stop_the_update_halfway() {
    let sandbox = with_fault_while_writing("kill -s KILL -- -$(cat ~/pid); sleep 1");
    let mut land = sandbox.command("setsid", &sandbox.main);
    land.args([
        "--wait",
        "sh",
        "-c",
        "echo $$ > ~/pid; exec \"$0\" land x",
        TREEFENCE,
    ]);
    assert_ne!(run(&mut land, "").code, 0);
    assert!(tf(&sandbox, "land x").ok().contains("has nothing"));
    assert_eq!(
        sandbox.git(&sandbox.main, &["status", "--porcelain"]),
        " M src/app.py"
    );
}

#[test]
fn the_next_landing_finishes_the_update_of_a_git_that_was_killed() {
    let sandbox = with_fault_while_writing("kill -9 $PPID");
    tf(&sandbox, "land x").fails_with("did not update");
    assert!(sandbox.main.join("a").exists() && !sandbox.main.join("z").exists());
    tf(&sandbox, "land x").fails_with("index.lock");
    sandbox.sh(&sandbox.main, "rm .git/index.lock");
    tf(&sandbox, "land x").ok();
    assert_eq!(
        sandbox.git(&sandbox.main, &["status", "--porcelain"]),
        " M src/app.py"
    );
    assert_eq!(read(sandbox.main.join("z")), "x\n");
}

#[test]
fn the_advice_on_a_conflict_suits_any_settings() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("x");
    commit(&sandbox, &worktree, "echo theirs > README.md", "theirs");
    sandbox.sh(&sandbox.main, "git config merge.ff only; git tag main");
    commit(&sandbox, &sandbox.main, "echo ours > README.md", "ours");
    let said = tf(&sandbox, "land x").stderr;
    sandbox.sh(
        &sandbox.main,
        &format!("! {}", said.split('`').nth(1).unwrap()),
    );
    assert!(read(worktree.join("README.md")).contains("<<<<<<<"));
}

#[test]
fn a_kept_worktree_is_not_moved_to_its_squash_at_any_cost() {
    let late = "--check 'git -C ~/repo/.claude/worktrees/x commit -q --allow-empty -m late'";
    let cases = [
        ("git branch -u main worktree-x", "", "it has an upstream"),
        ("git branch -m worktree-x mine", "", "not made for an agent"),
        (
            "echo mine > .claude/worktrees/x/.env; touch .env; git add -f .env",
            "",
            "in the way",
        ),
        (
            "git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),lib; mkdir lib",
            "",
            "submodules",
        ),
        ("true", late, "it has a new commit"),
    ];
    for (set_up, options, reason) in cases {
        let sandbox = Sandbox::new();
        let worktree = sandbox.worktree("x");
        let own = sandbox.commit(&worktree, "own");
        sandbox.sh(
            &sandbox.main,
            &format!("{set_up}; git commit -q --allow-empty -m onwards"),
        );
        let ran = tf(&sandbox, &format!("land x --squash --keep {options}"));
        assert!(ran.code == 0 && ran.stderr.contains(reason), "{ran:?}");
        sandbox.git(&worktree, &["merge-base", "--is-ancestor", &own, "HEAD"]);
    }
}
