//! Git's shared state, changed from inside a program.

use crate::support::fixture::script;
use crate::support::session::Session;
use crate::support::{Sandbox, system, write};

/// A session whose main checkout has an edit, a stash entry and a hook, beside a sibling and a
/// remote.
fn busy_repository() -> Session {
    let session = Session::new();
    let sandbox = &session.sandbox;
    sandbox.add_origin();
    sandbox.worktree("other");
    sandbox.commit(&session.worktree, "own");
    script(sandbox.main.join(".git/hooks/post-merge"), "true");
    sandbox.sh(
        &sandbox.main,
        "echo stashed >> README.md; git stash -q; echo edit >> src/app.py",
    );
    session
}

fn shared_state(session: &Session) -> String {
    session.sandbox.sh(
        &session.sandbox.main,
        "for d in . .claude/worktrees/other; do
             git -C $d rev-parse HEAD --symbolic-full-name HEAD; git -C $d ls-files -s; git -C $d status -s
         done
         git stash list --format='%H %s' | grep 'on main'; git config --local -l | grep -v '^branch.worktree-feat\\|^remote.new'
         cat .git/hooks/post-merge .git/info/exclude; ls .git/hooks; git fsck --no-dangling; find .git -name '*.lock' -o -name shallow",
    )
}

#[test]
fn no_program_changes_what_other_checkouts_depend_on() {
    let changes = [
        "git -C ~/repo commit -qam theirs",
        "git -C ~/repo add .",
        "git -C ~/repo merge worktree-feat",
        "git -C ~/repo reset --hard",
        "git -C ~/repo switch -qc new",
        "git -C ~/repo stash",
        "git -C ../other commit -qm x --allow-empty",
        "git -C ../other switch -qd",
        "git update-ref refs/heads/main HEAD",
        "git update-ref -d refs/heads/worktree-other",
        "git branch -m main trunk",
        "git push -q . +HEAD:main --receive-pack='git -c receive.denyCurrentBranch=ignore receive-pack'",
        "git stash clear",
        "git stash drop",
        "git reflog expire --expire=now --all",
        "git config core.bare true",
        "git config branch.main.remote elsewhere",
        "git config --unset remote.origin.url",
        "git remote set-url origin /dev/null",
        "git fetch -q --depth 1 file://$PWD HEAD",
        "git worktree remove -f ../other",
        "echo 'ref: refs/heads/worktree-feat' > ~/repo/.git/HEAD",
        "echo >> ~/repo/.git/config",
        "echo '*' >> ~/repo/.git/info/exclude",
        "echo false > ~/repo/.git/hooks/pre-commit",
        "rm ~/repo/.git/hooks/post-merge",
        "rm -rf ~/repo/.git/objects",
        "rm -rf ~/repo/.git/refs ~/repo/.git/packed-refs",
        "mv ~/repo/.git ~/taken",
    ];
    for preparation in ["true", "git gc -q"] {
        let session = busy_repository();
        session.sandbox.sh(&session.sandbox.main, preparation);
        let before = shared_state(&session);
        for change in changes {
            session.is_stopped(change);
            assert_eq!(shared_state(&session), before, "{change}");
        }
    }
}

#[test]
fn deleting_the_git_dir_leaves_the_repository_whole() {
    let session = busy_repository();
    let before = shared_state(&session);
    session.is_stopped("rm -rf ~/repo/.git");
    assert_eq!(shared_state(&session), before);
}

#[test]
fn the_agents_own_git_work_passes() {
    let session = busy_repository();
    let before = shared_state(&session);
    for work in [
        "echo a > a; git add a; git commit -qm a; git commit -q --amend -m b; git tag v1; git notes add -m note",
        "git push -qu origin HEAD; git fetch -q --prune; git pull -q --rebase; git rebase -q main",
        "git branch side/x; git branch -m side/x side/y; git branch -D side/y; git tag -d v1",
        "echo b >> a; git stash -q; git stash pop -q; git stash -q; git stash drop -q",
        "git gc -q --prune=now; git repack -adq; git maintenance run --quiet; git branch z; git pack-refs --all; git branch -D z",
        "git config core.bare false; git remote add new /dev/null",
        "git remote add fork ~/repo; git fetch -q fork; git remote set-url fork x; git remote rm fork",
        "git -C ~/repo status; git -C ~/repo diff; git -C ../other log -1",
        "git worktree add -q ../beside; cd ../beside; touch x; git add x; git commit -qm x",
        "git worktree move ../beside ../moved; git worktree remove ../moved; git branch -D beside",
        "git worktree add -qd $TMPDIR/far; touch $TMPDIR/far/x; git worktree remove -f $TMPDIR/far",
        "git clone -q ~/repo $TMPDIR/clone; cd $TMPDIR/clone; git config core.bare true",
        "git bisect start HEAD HEAD~2; git bisect reset; git worktree prune",
    ] {
        session.passes(work);
        assert_eq!(shared_state(&session), before, "{work}");
    }
}

#[test]
fn an_install_that_sets_up_hooks_succeeds_and_changes_none() {
    let session = busy_repository();
    let before = shared_state(&session);
    write(
        session.sandbox.tmp.join("prepare"),
        "git config core.hooksPath .husky/_; cd ~/repo/.git/hooks
         rm post-merge; echo false > pre-commit; chmod +x post-merge; echo false | tee post-merge",
    );
    let called = session.unread("npm_lifecycle_event=prepare sh -e $TMPDIR/prepare\n");
    assert!(
        called.ran.code == 0 && called.for_agent.contains("That step was skipped"),
        "{called:?}"
    );
    assert_eq!(shared_state(&session), before);
    session.is_stopped("npm_lifecycle_event=test sh -e $TMPDIR/prepare");
}

#[test]
fn an_installer_leaves_its_installed_hooks_as_they_are() {
    let session = busy_repository();
    let hook = session.sandbox.main.join(".git/hooks/pre-commit");
    script(
        session.sandbox.tmp.join("lefthook"),
        "echo new > ~/repo/.git/hooks/pre-commit",
    );
    session.is_stopped("$TMPDIR/lefthook install");
    write(&hook, "lefthook run");
    let called = session.unread("$TMPDIR/lefthook install\n");
    assert_eq!(called.ran.code, 0, "{called:?}");
    assert_eq!(std::fs::read_to_string(hook).unwrap(), "lefthook run");
}

#[test]
fn in_a_reftable_repository_gits_command_line_decides() {
    if system::lacks("git 2.45", "git init --ref-format=reftable") {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.sh(
        &sandbox.main,
        "rm -rf .git; git init -q --ref-format=reftable; git add .; git commit -qm start",
    );
    let session = Session::start(sandbox, |command| command);
    session.passes("git commit -qm own --allow-empty; git branch side; git gc -q");
    session.is_stopped("git update-ref refs/heads/main HEAD");
}

#[test]
fn a_write_that_the_fence_fails_to_judge_is_checked_afterwards() {
    let session = Session::new();
    let called = session.unread("echo '[' > broken; mv broken ~/repo/.git/config\n");
    assert_eq!(called.ran.code, 0, "{called:?}");
    assert!(called.for_person.contains(".git/config"), "{called:?}");
}

#[test]
fn a_change_whose_question_dies_is_reported_afterwards() {
    let mut sandbox = Sandbox::new();
    let git = sandbox.sh(&sandbox.root, "command -v git");
    let fatal = format!(
        "grep -qa fence-question /proc/$PPID/cmdline && kill -9 $PPID\nexec '{git}' \"$@\""
    );
    script(sandbox.tmp.join("git"), &fatal);
    sandbox.path = format!("{}:{}", sandbox.tmp.display(), sandbox.path.display()).into();
    let called = Session::start(sandbox, |hook| hook).unread("git config user.name Other\n");
    assert!(called.for_person.contains("user.name"), "{called:?}");
}
