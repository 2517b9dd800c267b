//! Each git call of an operation fails in turn, or kills treefence. Nothing may be lost, and the
//! next try must finish the job.

use std::path::Path;

use serde_json::json;

use crate::support::{Sandbox, TREEFENCE, run};

/// Git's usual failure, one that looks like its "no", and a kill.
const FAULTS: [&str; 3] = [
    "echo 'fatal: injected' >&2; exit 128",
    "exit 1",
    "kill -9 $PPID; exit 1",
];
const LOOSE_WORK: &str = "echo staged $PWD > a && git add a && echo edited > a && echo A=1 > .env";

/// Runs `round` with a faulty git for each step and fault, until a round ends before its step.
/// `round` gets a name to use and a `PATH`.
fn for_each_fault(faults: &[&str], round: impl Fn(&Sandbox, &str, &str)) {
    for fault in faults {
        let sandbox = Sandbox::new();
        for step in 1.. {
            println!("{fault} at call {step}");
            let path = sandbox.path_with_faulty_git(step, fault);
            round(&sandbox, &format!("n{step}"), &path);
            if sandbox.git_calls() < step {
                assert!(step > 3);
                break;
            }
        }
    }
}

fn run_with(sandbox: &Sandbox, path: &str, args: &[&str]) {
    let mut command = sandbox.command(TREEFENCE, &sandbox.main);
    run(command.env("PATH", path).args(args), "");
}

/// Takes the worktree out of git's list, so that the next round starts with none.
fn forget(sandbox: &Sandbox, worktree: &Path) {
    let worktree = worktree.to_str().unwrap();
    sandbox.git(&sandbox.main, &["worktree", "remove", "-ff", worktree]);
}

#[test]
fn creation_never_resets_an_unmerged_branch() {
    for_each_fault(&FAULTS[..2], |sandbox, name, path| {
        let tree = "HEAD^{tree}";
        let tip = sandbox.git(&sandbox.main, &["commit-tree", "-pHEAD", "-m", name, tree]);
        sandbox.git(
            &sandbox.main,
            &["branch", &format!("worktree-{name}"), &tip],
        );
        let fields = json!({"name": name});
        sandbox.send("WorktreeCreate", &sandbox.main, fields, |command| {
            command.env("PATH", path)
        });
        assert_eq!(sandbox.head(&sandbox.create(name)), tip);
    });
}

#[test]
fn removal_loses_nothing() {
    for_each_fault(&FAULTS[..2], |sandbox, name, path| {
        let worktree = sandbox.create(name);
        sandbox.commit(&worktree, name);
        sandbox.sh(&worktree, LOOSE_WORK);
        let before = sandbox.state_of(&worktree);
        run_with(sandbox, path, &["remove", name]);
        if !worktree.exists() {
            sandbox.treefence(&sandbox.main, &["restore", name]).ok();
        }
        assert_eq!(sandbox.state_of(&worktree), before);
        forget(sandbox, &worktree);
    });
}

#[test]
fn prune_keeps_a_commit_that_only_the_reflog_has() {
    for_each_fault(&FAULTS[..2], |sandbox, name, path| {
        let worktree = sandbox.create(name);
        sandbox.sh(
            &worktree,
            &format!("git switch -qd && git commit -qm {name} --allow-empty && git switch -q -"),
        );
        run_with(sandbox, path, &["prune"]);
        assert_eq!(
            sandbox.git(&worktree, &["log", "-1", "--format=%s", "HEAD@{1}"]),
            name
        );
        forget(sandbox, &worktree);
    });
}

#[test]
fn prune_keeps_an_unmerged_branch_whose_files_main_has_changed_too() {
    for_each_fault(&FAULTS[..2], |sandbox, name, path| {
        let worktree = sandbox.create(name);
        sandbox.sh(&worktree, "echo own >> README.md && git commit -qam own");
        sandbox.sh(
            &sandbox.main,
            "echo main >> README.md && git commit -qam main",
        );
        run_with(sandbox, path, &["prune"]);
        assert_eq!(sandbox.git(&worktree, &["log", "-1", "--format=%s"]), "own");
        forget(sandbox, &worktree);
    });
}

#[test]
fn the_next_try_finishes_a_restore() {
    for_each_fault(&FAULTS, |sandbox, name, path| {
        let worktree = sandbox.create(name);
        sandbox.commit(&worktree, name);
        sandbox.sh(&worktree, LOOSE_WORK);
        let before = sandbox.state_of(&worktree);
        sandbox.treefence(&sandbox.main, &["remove", name]).ok();
        run_with(sandbox, path, &["restore", name]);
        if !worktree.exists() {
            sandbox.treefence(&sandbox.main, &["restore", name]).ok();
        }
        assert_eq!(sandbox.state_of(&worktree), before);
    });
}

#[test]
fn settings_that_break_git_log_hide_no_commit() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.create("x");
    sandbox.sh(
        &worktree,
        "git switch -qd && git commit -qm own --allow-empty && git switch -q --orphan fresh \
         && git config log.date bogus",
    );
    let report = sandbox.treefence(&sandbox.main, &["prune"]).ok();
    assert!(
        report.contains("kept x: it holds 1 unpushed commit"),
        "{report}"
    );
}

#[test]
fn a_damaged_branch_is_not_taken_for_an_empty_one() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.create("x");
    sandbox.commit(&worktree, "own");
    sandbox.sh(&sandbox.main, ": > .git/refs/heads/worktree-x");
    assert!(
        sandbox
            .treefence(&sandbox.main, &["prune"])
            .stdout
            .contains("kept x")
    );
    assert!(worktree.join("own").exists());
}

#[test]
fn the_number_of_git_calls_does_not_grow_with_the_files() {
    let calls_for = |count: usize| {
        let sandbox = Sandbox::new();
        let worktree = sandbox.create("x");
        sandbox.sh(
            &worktree,
            &format!(
                "for i in $(seq {count}); do echo $i > t$i; done; git add .; git commit -qm t
                 for i in $(seq {count}); do echo > t$i; mkdir d$i; echo > d$i/.env; done"
            ),
        );
        let path = sandbox.path_with_faulty_git(0, ":");
        run_with(&sandbox, &path, &["remove", "x"]);
        run_with(&sandbox, &path, &["restore", "x"]);
        assert!(worktree.join("d1/.env").exists());
        sandbox.git_calls()
    };
    assert_eq!(calls_for(40), calls_for(2));
}
