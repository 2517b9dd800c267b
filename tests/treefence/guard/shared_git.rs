//! git's shared state, where the answer hangs on what is in the repository.

use crate::support::{Answer, Sandbox};

#[test]
fn aliases_are_followed() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    sandbox.sh(
        &worktree,
        "git config alias.ci commit; git config --global alias.st status; git config alias.up '!cp README.md'",
    );
    assert_eq!(
        sandbox.bash(&worktree, "git -C ~/repo st; git ci -am x; git up src"),
        Answer::Pass
    );
    sandbox.bash(&worktree, "git -C ~/repo ci -am x").denied();
    sandbox.bash(&worktree, "git up ~/repo").denied();
}

#[test]
fn a_stash_entry_belongs_to_whoever_has_its_branch() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    sandbox.sh(
        &sandbox.main,
        "git switch -qc gone; echo 1 >> README.md; git stash -q; git switch -q main",
    );
    assert_eq!(sandbox.bash(&worktree, "git stash clear"), Answer::Pass);
    sandbox.sh(&sandbox.main, "echo 2 >> README.md; git stash -q");
    let reason = sandbox
        .bash(&worktree, "git stash; make; git stash pop")
        .denied();
    assert!(
        reason.contains("branch main") && reason.contains("nothing to save"),
        "{reason}"
    );

    sandbox.sh(&worktree, "echo 3 >> README.md");
    assert_eq!(
        sandbox.bash(&worktree, "git stash; make; git stash pop"),
        Answer::Pass
    );
    sandbox
        .bash(&worktree, "git stash push src; git stash pop")
        .denied();
    sandbox.git(&worktree, &["stash", "-q"]);
    assert_eq!(
        sandbox.bash(&worktree, "git stash pop; git stash drop 'stash@{1}'"),
        Answer::Pass
    );
    sandbox
        .bash(&worktree, "git stash pop; git stash pop")
        .denied();
    sandbox.bash(&worktree, "git stash clear").denied();
}

#[test]
fn a_scratch_worktree_belongs_to_the_worktree_that_made_it() {
    for (add, path) in [
        ("~/probe", "~/probe"),
        ("../probe", "../probe"),
        ("$(mktemp -d $TMPDIR/p.XXXX)/w", "$TMPDIR/p.*/w"),
    ] {
        let sandbox = Sandbox::new();
        let (worktree, other) = (sandbox.worktree("feat"), sandbox.worktree("other"));
        let add = format!("git worktree add -q -b probe {add}");
        assert_eq!(sandbox.bash(&worktree, &add), Answer::Pass);
        sandbox.sh(&worktree, &add);
        for command in [
            format!("cd {path} && touch x && git commit -am x"),
            format!("git worktree remove --force {path}"),
        ] {
            assert_eq!(sandbox.bash(&worktree, &command), Answer::Pass, "{command}");
            sandbox.bash(&other, &command).denied();
        }
        sandbox.sh(&worktree, &format!("rm -rf {path}"));
        assert_eq!(sandbox.bash(&worktree, "git worktree prune"), Answer::Pass);
        assert!(
            sandbox
                .bash(&other, "git worktree prune")
                .denied()
                .contains("forget")
        );
    }
}

#[test]
fn naming_an_existing_worktree_in_an_add_does_not_win_it() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    sandbox.worktree("other");
    sandbox
        .bash(&worktree, "git worktree add ../other; touch ../other/x")
        .denied();
    sandbox.bash(&worktree, "git worktree add \"../$(pick)\"");
    sandbox.sh(
        &sandbox.main,
        "touch -t 202001010000 .git/worktrees/other/gitdir",
    );
    sandbox.bash(&worktree, "touch ../other/x").denied();
}
