//! Each remedy that a refusal suggests passes the guard, and works.

use super::cases::playground;
use crate::support::Answer;

#[test]
fn each_remedy_passes_and_works() {
    // What was refused, the advice, a command that takes the advice, and a proof that it worked.
    for (refused, advice, remedy, proof) in [
        (
            "cp notes.txt ~/repo/src/a",
            "feat/src/a instead",
            "cp notes.txt src/a",
            "test -f src/a",
        ),
        (
            "touch ../other/docs/a",
            "feat/docs/a instead",
            "touch docs/a",
            "test -f docs/a",
        ),
        (
            "touch ../a",
            "a temporary folder",
            "touch $TMPDIR/a",
            "test -f $TMPDIR/a",
        ),
        (
            "find ~ -name guide.md -delete",
            "only the paths that you mean",
            "find . -name guide.md -delete",
            "test ! -e docs/guide.md",
        ),
        (
            "git -C ~/repo commit -m x",
            "Run git there",
            "git commit -q --allow-empty -m done",
            "git log -1 | grep done",
        ),
        (
            "git branch -m main x",
            "your own branch",
            "git commit -q --allow-empty -m done",
            "git log -1 | grep done",
        ),
        (
            "echo x > ~/repo/.git/HEAD",
            "git's own commands",
            "git switch -qc x",
            "git branch --show-current | grep x",
        ),
        (
            "git config user.name Bot",
            "git -c KEY=VALUE",
            "git -c user.name=Bot commit -q --allow-empty -m x",
            "git log -1 | grep Bot",
        ),
        (
            "pre-commit install",
            "git -c core.hooksPath=",
            "cp scripts/build.sh scripts/pre-commit; git -c core.hooksPath=scripts commit -q --allow-empty -m x",
            "test -f build/out.txt",
        ),
        (
            "git stash pop",
            "an entry of your own",
            "echo x > notes.txt; git stash -q; git stash pop -q 0",
            "grep x notes.txt",
        ),
        (
            "git stash; make; git stash pop",
            "git switch --detach COMMIT",
            "git switch -q --detach HEAD~1; git switch -q -",
            "git branch --show-current | grep feat",
        ),
        (
            "git pull . HEAD:main",
            "git switch --detach BRANCH",
            "git switch -q --detach main",
            "test -f notes.txt",
        ),
        (
            "git worktree lock ../other",
            "so leave it",
            "git merge -q worktree-other",
            "test -d ../other",
        ),
        (
            "git remote remove up",
            "git remote add NAME URL",
            "git remote add mine ~/repo; git fetch -q mine",
            "git rev-parse mine/main",
        ),
        (
            "git fetch --depth 1 up",
            "into a temporary folder",
            "git clone -q --depth 1 file://$PWD $TMPDIR/c",
            "test -f $TMPDIR/c/.git/shallow",
        ),
        (
            "git maintenance start",
            "git maintenance run",
            "git maintenance run",
            "git fsck",
        ),
        (
            "npm ci",
            "/node_modules` (no trailing slash)",
            "rm node_modules; cp -r ~/repo/build node_modules; rm node_modules/*",
            "test -f ~/repo/build/cache.log",
        ),
        (
            "for f (a) cp ~/repo/draft.txt $f",
            "more plainly",
            "for f in a; do cp ~/repo/draft.txt $f; done",
            "test -f a",
        ),
        (
            "f() { f; }; f",
            "Make it simpler",
            "f() { touch a; }; f",
            "test -f a",
        ),
    ] {
        let (sandbox, worktree) = playground();
        sandbox.sh(
            &worktree,
            "ln -s ~/repo/build node_modules; git remote add up ~/repo",
        );
        let reason = sandbox.bash(&worktree, refused).denied();
        assert!(reason.contains(advice), "{refused}: {reason}");
        assert!(reason.lines().count() <= 3, "{reason}");
        assert_eq!(sandbox.bash(&worktree, remedy), Answer::Pass, "{remedy}");
        sandbox.sh(&worktree, &format!("{remedy}; {proof}"));
    }
}

#[test]
fn a_refusal_names_the_piece_the_path_and_its_owner() {
    let (sandbox, worktree) = playground();
    let reason = sandbox
        .bash(&worktree, "ls && ./scripts/publish.sh to-main; echo done")
        .denied();
    let main = sandbox.main.display();
    for part in [
        "`cp README.md \"$1/PUBLISHED.md\"`",
        "`./scripts/publish.sh to-main`",
        &format!("{main}/PUBLISHED.md"),
        "main checkout",
    ] {
        assert!(reason.contains(part), "{part}: {reason}");
    }
    assert!(!reason.contains("echo done"));
}

#[test]
fn the_remedy_for_a_path_fits_what_was_to_be_done_to_it() {
    let (sandbox, worktree) = playground();
    for (command, remedy) in [
        ("rm -rf ../other", "another agent's, so leave it"),
        ("mv ~/repo/notes.txt .", "copy it and leave the original"),
        ("make -C ~/repo/src", "Run it in"),
        ("echo x >> ~/repo/.git/info/exclude", "in a .gitignore"),
        ("rm -f ~/repo/.git/index.lock", "git rev-parse --git-dir"),
        (
            "cp x ~/repo/.git/hooks/pre-commit",
            "Run the checks directly",
        ),
    ] {
        let refusal = sandbox.bash(&worktree, command).denied();
        assert!(refusal.contains(remedy), "{command}: {refusal}");
    }
}
