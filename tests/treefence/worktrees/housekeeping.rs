//! `treefence list` and `treefence prune`.

use serde_json::json;

use crate::support::fixture::{Bystander, column};
use crate::support::{Sandbox, write};

#[test]
fn list_tells_every_state_apart() {
    let sandbox = Sandbox::new();
    sandbox.add_origin();
    let cases = [
        ("a-clean", "true", "clean"),
        ("b-edited", "echo edit > README.md", "changed"),
        ("c-committed", "commit", "unpushed"),
        ("d-pushed", "commit && git push -q origin HEAD", "clean"),
        (
            "e-merged",
            "commit && in_main merge -q --no-edit $branch",
            "merged",
        ),
        ("f-squashed", "commit && commit && squash", "merged"),
        (
            "g-squashed-then-changed",
            "commit && squash && in_main rm -q $branch && in_main commit -qm later",
            "merged",
        ),
        (
            "g-squashed-then-undone",
            "commit && echo bug >> README.md && git commit -qam bug && squash && git revert --no-edit HEAD",
            "unpushed",
        ),
        (
            "h-squashed-then-continued",
            "commit && squash && commit",
            "unpushed",
        ),
        (
            "i-undone",
            "commit && git revert --no-edit HEAD",
            "unpushed",
        ),
        (
            "j-picked",
            "commit && in_main cherry-pick $branch",
            "merged",
        ),
    ];
    let functions = "branch=$(git branch --show-current)
        commit() { echo more >> $branch && git add . && git commit -qm more; }
        in_main() { git -C ../../.. \"$@\"; }
        squash() { in_main merge -q --squash $branch && in_main commit -qm squash; }";
    for (name, steps, _) in cases {
        sandbox.sh(&sandbox.create(name), &format!("{functions}\n{steps}"));
    }
    let list = sandbox.list();
    let found: Vec<_> = column(&list["worktrees"], "name")
        .into_iter()
        .zip(column(&list["worktrees"], "state"))
        .collect();
    assert_eq!(found, cases.map(|(name, _, state)| (name, state)));
}

#[test]
fn the_table_shows_worktrees_of_any_maker_and_rescues_as_inert_text() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.treefence(&sandbox.main, &["list"]).ok(),
        "There are no worktrees."
    );
    sandbox.sh(
        &sandbox.main,
        "git worktree add -q -b mine ../mine && touch -t 202001010000 .git/worktrees/mine/commondir",
    );
    write(sandbox.home.join("mine/\x1b[2J"), "");
    let _bystander = Bystander::at(&sandbox.home.join("mine"));
    sandbox.commit(&sandbox.worktree("gone"), "own");
    sandbox
        .treefence(&sandbox.main, &["remove", ".claude/worktrees/gone"])
        .ok();
    let table = sandbox.treefence(&sandbox.main, &["list"]).ok();
    let pattern = r"(?s)^mine \(\d{4}d old\)\n  branch +mine\n.*changed: 1 changed file \(\\u\{1b\}\[2J\)\n  running sleep \(\d+\)\n\nRescues\n  gone@1 \(worktree-gone, \d+[sm] old, [\d.]+ K?i?B\): 1 unpushed commit$";
    assert!(
        regex_lite::Regex::new(pattern).unwrap().is_match(&table),
        "{table}"
    );
}

#[test]
fn prune_takes_only_idle_agents_worktrees_without_work_and_says_why() {
    let sandbox = Sandbox::new();
    let client = Bystander::at(&sandbox.tmp);
    sandbox.create("litter");
    sandbox.worktree("native");
    sandbox.create_for(client.pid(), "running");
    let _bystander = Bystander::at(&sandbox.create("occupied"));
    write(sandbox.create("edited").join("new"), "");
    sandbox.git(&sandbox.worktree("locked"), &["worktree", "lock", "."]);
    sandbox.sh(
        &sandbox.main,
        "git worktree add -q -b mine .claude/worktrees/mine",
    );

    let before = sandbox.git(&sandbox.main, &["worktree", "list", "--porcelain"]);
    let rehearsal = sandbox
        .treefence(&sandbox.main, &["prune", "--dry-run"])
        .ok();
    assert_eq!(
        sandbox.git(&sandbox.main, &["worktree", "list", "--porcelain"]),
        before
    );
    let report = sandbox.treefence(&sandbox.main, &["prune"]).ok();
    for line in [
        "kept edited: it holds 1 changed file (new)",
        "removed litter",
        "kept locked: it is locked",
        "kept mine: it was not made for an agent",
        "removed native",
        "kept occupied: it is in use by process",
        "kept running: it is in use by Claude Code",
        "removed 2 of 7",
    ] {
        assert!(report.contains(line), "{report}");
        assert!(
            rehearsal.contains(
                &line
                    .replace("kept", "would keep")
                    .replace("removed", "would remove")
            ),
            "{rehearsal}"
        );
    }
    assert_eq!(
        sandbox.sh(&sandbox.main, "cd .git/worktrees && ls */locked"),
        "locked/locked\nrunning/locked"
    );
    assert_eq!(
        sandbox.sh(&sandbox.main, "ls -A .claude/worktrees | xargs"),
        "edited locked mine occupied running"
    );
    assert_eq!(sandbox.list()["rescues"], json!([]));
}

#[test]
fn prune_can_spare_the_young() {
    let sandbox = Sandbox::new();
    sandbox.create("old");
    sandbox.create("young");
    sandbox.sh(
        &sandbox.main,
        "touch -t 202001010000 .git/worktrees/old/commondir",
    );
    sandbox
        .treefence(&sandbox.main, &["prune", "--older-than", "7"])
        .fails_with("a number and a unit");
    assert!(
        sandbox
            .treefence(&sandbox.main, &["prune", "--older-than", "7d"])
            .ok()
            .contains("young: it is not old enough")
    );
    assert_eq!(column(&sandbox.list()["worktrees"], "name"), ["young"]);
}

#[test]
fn of_two_worktrees_with_the_same_commits_one_stays() {
    let sandbox = Sandbox::new();
    let commit = sandbox.commit(&sandbox.create("a"), "own");
    sandbox.git(&sandbox.create("b"), &["merge", "-q", &commit]);
    assert!(
        sandbox
            .treefence(&sandbox.main, &["prune"])
            .ok()
            .contains("kept b: it holds 1 unpushed commit")
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_lock_whose_process_number_has_been_reused_is_dead() {
    let sandbox = Sandbox::new();
    sandbox.create("x");
    write(
        sandbox.main.join(".git/worktrees/x/locked"),
        format!("claude session x (pid {} start 1)", std::process::id()),
    );
    assert_eq!(sandbox.list()["worktrees"][0]["in_use"], false);
}
