//! `diff` and `land`, and the names that commands take.

use serde_json::json;

use crate::support::fixture::{Bystander, INDEX, read};
use crate::support::{Ran, Sandbox, TREEFENCE, run, write};

fn tf(sandbox: &Sandbox, args: &[&str]) -> Ran {
    sandbox.treefence(&sandbox.main, args)
}

/// All of the main checkout but the worktrees below it.
fn state_of_main(sandbox: &Sandbox) -> Vec<String> {
    let state = sandbox.state_of(&sandbox.main);
    let lines = state
        .lines()
        .filter(|line| !line.contains(".claude/worktrees/"));
    lines.map(str::to_owned).collect()
}

fn worktree_count(sandbox: &Sandbox) -> usize {
    sandbox
        .git(&sandbox.main, &["worktree", "list"])
        .lines()
        .count()
        - 1
}

#[test]
fn diff_shows_all_work_since_the_base_and_changes_nothing() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.create("x");
    sandbox.commit(&worktree, "committed");
    sandbox.commit(&sandbox.main, "elsewhere");
    sandbox.sh(
        &worktree,
        "echo edit >> README.md; echo new > untracked; rm src/app.py; echo A > .env",
    );
    let state = || {
        let objects = sandbox.git(&worktree, &["count-objects"]);
        (sandbox.state_of(&worktree), objects)
    };
    let before = state();
    let patch = tf(&sandbox, &["diff", "x"]).ok();
    for line in ["+committed", "+edit", "+new", "-old = 1"] {
        assert!(patch.lines().any(|shown| shown == line), "{patch}");
    }
    let stat = tf(&sandbox, &["diff", "x", "--stat"]).ok();
    assert!(stat.contains("4 files changed"), "{stat}");
    assert_eq!(sandbox.treefence(&worktree, &["diff", "."]).ok(), patch);
    assert_eq!(state(), before);
}

#[test]
fn diff_uses_gits_pager_on_a_terminal() {
    let sandbox = Sandbox::new();
    sandbox.commit(&sandbox.create("x"), "own");
    sandbox.git(&sandbox.main, &["config", "core.pager", "sed s/^/paged:/"]);
    let terminal = "import pty, sys; pty.spawn(sys.argv[1:])";
    let shown = sandbox.sh(
        &sandbox.main,
        &format!("python3 -c '{terminal}' {TREEFENCE} diff x"),
    );
    assert!(shown.contains("paged:"), "{shown}");
}

#[test]
fn land_merges_commits_and_loose_work_and_removes_the_worktrees() {
    let sandbox = Sandbox::new();
    sandbox.settings("[worktrees]\nsetup = ['echo made > furnished']");
    let (one, two) = (sandbox.create("one"), sandbox.create("two"));
    let commits = [sandbox.commit(&one, "a"), sandbox.commit(&two, "b")];
    sandbox.sh(&one, "echo loose > 'c *'; mv src lib; ln -s lib src");
    write(two.join(".env"), "A=1");
    write(sandbox.main.join("README.md"), "mine");
    let report = tf(&sandbox, &["land", "on", "worktree-two", "one"]).ok();
    assert!(report.contains("landed two: 1 file changed"), "{report}");
    assert!(report.contains("rescued 1 ignored file (.env)"), "{report}");
    for commit in commits {
        sandbox.git(
            &sandbox.main,
            &["merge-base", "--is-ancestor", &commit, "HEAD"],
        );
    }
    let files = sandbox.git(&sandbox.main, &["ls-tree", "-r", "--name-only", "HEAD"]);
    assert_eq!(files, ".gitignore\nREADME.md\na\nb\nc *\nlib/app.py\nsrc");
    assert_eq!(read(sandbox.main.join("README.md")), "mine");
    assert_eq!(worktree_count(&sandbox), 0);
    assert!(!sandbox.has_branch("worktree-one"));
}

#[test]
fn squash_makes_one_commit_and_keep_leaves_the_worktree() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.create("x");
    sandbox.commit(&worktree, "a");
    sandbox.commit(&worktree, "b");
    let start = sandbox.commit(&sandbox.main, "c");
    tf(&sandbox, &["land", "x", "--squash", "--keep"]).ok();
    assert!(worktree.join("c").exists() && sandbox.main.join("b").exists());
    let again = tf(&sandbox, &["land", "x", "--squash"]).ok();
    assert_eq!(again, "x has nothing that this checkout lacks\nremoved x");
    let last = sandbox.git(&sandbox.main, &["log", "-1", "--format=%P %B"]);
    assert_eq!(last.trim(), format!("{start} a\n\nb"));
}

#[test]
fn a_conflict_changes_nothing_and_its_advice_works() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.create("x");
    write(worktree.join("README.md"), "theirs\n");
    sandbox.sh(
        &sandbox.main,
        "echo ours > README.md; git commit -qam ours; echo edit > src/app.py",
    );
    let before = state_of_main(&sandbox);
    let ran = tf(&sandbox, &["land", "x"]);
    let advice = ran.stderr.split('`').nth(1).unwrap().to_owned();
    ran.fails_with("conflicts with this checkout in: README.md");
    assert_eq!(state_of_main(&sandbox), before);

    sandbox.commit(&sandbox.create("y"), "other");
    sandbox.sh(&sandbox.main, &format!("! {advice}"));
    let ran = tf(&sandbox, &["land", "x", "y"]);
    assert!(
        ran.code == 1 && ran.stderr.contains("unfinished merge"),
        "{ran:?}"
    );
    assert!(sandbox.main.join("other").exists());
    sandbox.sh(&worktree, "echo both > README.md; git commit -qam both");
    tf(&sandbox, &["land", "x"]).ok();
    assert_eq!(read(sandbox.main.join("README.md")), "both\n");
}

#[test]
fn the_check_sees_the_merged_result_and_its_failure_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.settings("[worktrees]\nsetup = ['touch node_modules']");
    sandbox.commit(&sandbox.create("x"), "a");
    sandbox.commit(&sandbox.main, "b");
    let before = state_of_main(&sandbox);
    tf(
        &sandbox,
        &["land", "x", "--check", "rm b; echo $((6 * 7)); false"],
    )
    .fails_with("42");
    assert_eq!(worktree_count(&sandbox), 1);
    tf(&sandbox, &["land", "x", "--check", "kill -9 $PPID"]);
    assert_eq!(state_of_main(&sandbox), before);
    let switch = "git -C \"$TREEFENCE_MAIN\" switch -qc other";
    tf(&sandbox, &["land", "x", "--check", switch]).fails_with("in the meantime");
    tf(&sandbox, &["land", "x", "--check", "cat a b node_modules"]).ok();
    assert!(sandbox.main.join("a").exists());
    assert_eq!(worktree_count(&sandbox), 0);
}

#[test]
fn the_persons_files_are_never_overwritten() {
    for edit in [
        "echo mine > README.md",
        "echo mine > README.md; git add README.md",
        "echo mine > README.md; git update-index --assume-unchanged README.md",
        "echo mine > new",
        "echo mine > .env",
    ] {
        let sandbox = Sandbox::new();
        let worktree = sandbox.create("x");
        sandbox.sh(
            &worktree,
            "echo theirs | tee README.md new .env; git add -f .env",
        );
        sandbox.sh(
            &sandbox.main,
            &format!("git config merge.autoStash true; {edit}"),
        );
        let before = state_of_main(&sandbox);
        tf(&sandbox, &["land", "x"]).fails_with("git did not update this checkout");
        assert_eq!(state_of_main(&sandbox), before, "{edit}");
        assert_eq!(read(worktree.join("new")), "theirs\n");
    }
}

#[test]
fn a_worktree_in_use_is_not_landed() {
    let sandbox = Sandbox::new();
    let _process = Bystander::at(&sandbox.create("x"));
    tf(&sandbox, &["land", "x"]).fails_with("in use by sleep (");
    sandbox.create_for(std::process::id(), "y");
    tf(&sandbox, &["land", "y"]).fails_with("in use by Claude Code");
    tf(&sandbox, &["land", "--force", "x", "y"]).ok();
    assert_eq!(sandbox.list()["worktrees"], json!([]));
}

#[test]
fn a_worktree_lands_another_in_itself() {
    let sandbox = Sandbox::new();
    let (parent, child) = (sandbox.create("parent"), sandbox.create("child"));
    sandbox.commit(&parent, "a");
    write(child.join("b"), "b");
    let before = state_of_main(&sandbox);
    sandbox
        .treefence(&parent, &["land", "parent"])
        .fails_with("you are in it");
    sandbox
        .treefence(&parent, &["land", "child", "--check", "cat a b"])
        .ok();
    assert!(parent.join("b").exists() && !child.exists());
    assert_eq!(state_of_main(&sandbox), before);
}

#[test]
fn memory_goes_home_uncommitted() {
    for args in [&["land", "x"][..], &["land", "x", "--keep"]] {
        let sandbox = Sandbox::new();
        let worktree = sandbox.create("x");
        write(worktree.join(INDEX), "- learned\n");
        write(worktree.join("code"), "code");
        tf(&sandbox, args).ok();
        assert_eq!(read(sandbox.main.join(INDEX)), "- learned\n");
        assert_eq!(
            sandbox.git(&sandbox.main, &["ls-files", "code", ".claude"]),
            "code"
        );
    }
}

/// Lets each git call of a landing meet `fault` in turn.
fn land_despite(fault: &str, options: &[&str]) {
    let sandbox = Sandbox::new();
    write(sandbox.main.join("README.md"), "mine");
    for step in 1.. {
        let name = format!("n{step}");
        let worktree = sandbox.worktree(&name);
        write(worktree.join(&name), "loose");
        let start = sandbox.commit(&sandbox.main, &format!("main{step}"));
        let args = [&["land", &name], options].concat();
        let mut land = sandbox.command(TREEFENCE, &sandbox.main);
        land.env("PATH", sandbox.path_with_faulty_git(step, fault));
        run(land.args(&args), "");
        let status = sandbox.git(&sandbox.main, &["status", "--porcelain"]);
        assert_eq!(status.trim(), "M README.md", "at call {step}");
        if worktree.exists() {
            tf(&sandbox, &args).ok();
        } else if worktree_count(&sandbox) > 0 {
            tf(&sandbox, &["remove", &name]).ok();
        }
        assert_eq!(read(sandbox.main.join(&name)), "loose");
        assert_eq!(read(sandbox.main.join("README.md")), "mine");
        assert_eq!(sandbox.git(&sandbox.main, &["rev-parse", "HEAD^"]), start);
        assert_eq!(worktree_count(&sandbox), 0, "at call {step}");
        if sandbox.git_calls() < step {
            assert!(step > 10);
            break;
        }
    }
}

#[test]
fn a_kill_at_any_step_loses_nothing() {
    land_despite("kill -9 $PPID; exit 1", &["--check", "true"]);
}

#[test]
fn a_failing_git_at_any_step_loses_nothing() {
    land_despite("exit 1", &["--squash"]);
}

#[test]
fn commands_take_several_names_prefixes_and_branches_but_nothing_ambiguous() {
    let sandbox = Sandbox::new();
    let worktrees = ["fix", "fix-b", "other"].map(|name| sandbox.create(name));
    for worktree in &worktrees {
        write(worktree.join("loose"), "work");
    }
    for command in ["remove", "land", "diff"] {
        tf(&sandbox, &[command, "other", "fi"]).fails_with("any of fix, fix-b");
        tf(&sandbox, &[command, "other", ""]).fails_with("cannot be empty");
    }
    tf(&sandbox, &["remove", "fix"]).ok();
    tf(&sandbox, &["remove", "fix"]).fails_with("no worktree called fix");
    tf(&sandbox, &["remove", "worktree-fix-b", "o"]).ok();
    for command in ["drop", "restore"] {
        tf(&sandbox, &[command, "other", "fi"]).fails_with("any of fix, fix-b");
    }
    tf(&sandbox, &["restore", "fix", "worktree-fix-b", "o"]).ok();
    assert!(
        worktrees
            .iter()
            .all(|worktree| worktree.join("loose").exists())
    );
    assert_eq!(
        tf(&sandbox, &["drop", "fix", "o", "other"])
            .ok()
            .lines()
            .count(),
        2
    );
    tf(&sandbox, &["drop", "fix"]).fails_with("no rescue called fix");
}

#[test]
fn a_git_error_at_any_step_loses_nothing() {
    land_despite("echo 'fatal: injected' >&2; exit 128", &[]);
}

#[test]
fn a_subagents_worktree_lands_once_it_has_stopped() {
    let sandbox = Sandbox::new();
    let client = std::process::id();
    let worktree = sandbox.create_for(client, "agent-a1");
    write(worktree.join("code"), "code");
    let tell = |event| {
        let agent = json!({"agent_id": "a1", "agent_type": "scribe"});
        let sent = sandbox.send(event, &worktree, agent, |hook| {
            hook.env("CLAUDE_PID", client.to_string())
        });
        sent.ok();
    };
    tell("SubagentStart");
    tf(&sandbox, &["land", "agent"]).fails_with("in use by Claude Code");
    tell("SubagentStop");
    tf(&sandbox, &["land", "agent"]).ok();
    assert!(sandbox.main.join("code").exists());
}

#[test]
fn a_submodules_own_commit_can_be_checked_out_after_landing() {
    let sandbox = Sandbox::new();
    sandbox.add_submodule();
    let commit = sandbox.commit(&sandbox.create("x").join("lib"), "fix");
    tf(&sandbox, &["land", "x", "--check", "test -e lib/fix"]).ok();
    sandbox.git(&sandbox.main, &["submodule", "update", "--no-fetch"]);
    assert_eq!(sandbox.head(&sandbox.main.join("lib")), commit);
}
