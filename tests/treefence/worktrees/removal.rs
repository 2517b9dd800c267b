//! WorktreeRemove and `treefence remove`: what counts as work, and what is never touched.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::fixture::{Bystander, read};
use crate::support::{Sandbox, write};

#[test]
fn a_worktree_without_work_goes_with_its_branch_and_leaves_no_rescue() {
    let sandbox = Sandbox::new();
    write(sandbox.main.join(".worktreeinclude"), ".env");
    write(sandbox.main.join(".env"), "A=1");
    let worktree = sandbox.create("x");
    let litter = "mkdir -p node_modules/a .venv/bin empty && echo '*' > .venv/.gitignore && touch node_modules/a/b .venv/bin/c .venv/pyvenv.cfg";
    sandbox.sh(
        &worktree,
        &format!("{litter} && chmod 555 node_modules/a && touch -t 202001010000 .env"),
    );
    assert_eq!(
        sandbox
            .hook(
                "WorktreeRemove",
                &worktree,
                json!({"worktree_path": worktree})
            )
            .ok(),
        ""
    );
    assert_eq!(
        sandbox.list(),
        json!({"worktrees": [], "overlaps": [], "rescues": []})
    );
    assert_eq!(
        sandbox.sh(&sandbox.main, "ls -A .claude/worktrees; git branch"),
        "* main"
    );
    assert_eq!(
        (&sandbox.log()[1]["outcome"], &sandbox.log()[1]["branch"]),
        (&json!("removed"), &json!("worktree-x"))
    );
    assert_eq!(sandbox.try_remove(&worktree).ok(), "");
}

#[test]
fn work_that_git_status_hides_is_rescued() {
    let sandbox = Sandbox::new();
    sandbox.add_submodule();
    sandbox.sh(
        &sandbox.main,
        "mkdir src/target && touch src/target/a && git add . && git commit -qm more",
    );
    sandbox.sh(
        &sandbox.main,
        "git config status.showUntrackedFiles no && git config diff.ignoreSubmodules all",
    );
    sandbox.sh(
        &sandbox.main,
        "printf 'build/\\nvendor/\\n' >> .git/info/exclude && echo A=1 > .env && echo .env > .worktreeinclude",
    );
    let cases = [
        ("echo work > new.txt", "cat new.txt"),
        ("echo work > .env", "cat .env"),
        ("echo work > src/target/.env", "cat src/target/.env"),
        ("mkdir build && echo work > build/notes", "cat build/notes"),
        (
            "git update-index --assume-unchanged README.md && echo work > README.md",
            "cat README.md",
        ),
        (
            "git update-index --skip-worktree README.md && echo work > README.md",
            "cat README.md",
        ),
        (
            "echo work > README.md && git add README.md && git show HEAD:README.md > README.md",
            "git show :README.md",
        ),
        (
            "git switch -q --detach && git commit -qm work --allow-empty",
            "git log -1 --format=%s",
        ),
        (
            "git switch -q --detach && git commit -qm work --allow-empty && git switch -q -",
            "git log -1 --format=%s HEAD@{1}",
        ),
        (
            "chmod 600 README.md && touch new",
            "find README.md -perm 600 -exec echo work ';'",
        ),
        ("ln -s work link && git add -N link", "readlink link"),
        ("echo work > lib/lib.c", "cat lib/lib.c"),
        (
            "cd lib && git switch -qc side && git commit -qm work --allow-empty && git switch -q -d HEAD~",
            "git -C lib log -1 --format=%s side",
        ),
        (
            "rm -r lib && mkdir lib && echo work > lib/stray",
            "cat lib/stray",
        ),
        (
            "git init -qb target/x vendor/r && git -C vendor/r commit -qm work --allow-empty",
            "git -C vendor/r log --format=%s",
        ),
        ("echo work > $'\\n-odd \"name\"'", "cat $'\\n-odd \"name\"'"),
    ];
    let worktrees: Vec<_> = (0..cases.len())
        .map(|number| sandbox.create(&format!("n{number}")))
        .collect();
    for (worktree, (change, _)) in worktrees.iter().zip(cases) {
        sandbox.sh(worktree, change);
        assert!(
            sandbox
                .try_remove(worktree)
                .ok()
                .contains("treefence restore"),
            "{change}"
        );
        assert!(!worktree.exists());
    }
    sandbox.collect_garbage();
    for (number, (change, check)) in cases.into_iter().enumerate() {
        sandbox
            .treefence(&sandbox.main, &["restore", &format!("n{number}")])
            .ok();
        assert_eq!(sandbox.sh(&worktrees[number], check), "work", "{change}");
    }
}

#[test]
fn the_rebuildable_list_can_be_extended_and_cut_back() {
    let sandbox = Sandbox::new();
    write(sandbox.main.join(".git/info/exclude"), "out/\n");
    sandbox.settings("[worktrees]\nrebuildable = ['/out/cache/', '!node_modules/']");
    let worktree = sandbox.create("x");
    write(worktree.join("out/cache/a"), "");
    assert_eq!(sandbox.list()["worktrees"][0]["state"], "clean");
    write(worktree.join("node_modules/patched.js"), "");
    assert_eq!(
        sandbox.list()["worktrees"][0]["state_detail"],
        "1 ignored file (node_modules/patched.js)"
    );
}

#[test]
fn a_worktree_whose_work_cannot_be_rescued_stays() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.create("x");
    write(worktree.join("new.txt"), "work");
    write(sandbox.main.join(".git/treefence/rescues"), "in the way");
    sandbox
        .try_remove(&worktree)
        .fails_with("cannot rescue the work");
    write(sandbox.main.join(".git/worktrees/x/index"), "damaged");
    sandbox.try_remove(&worktree).fails_with("index");
    assert_eq!(sandbox.list()["worktrees"][0]["state"], "unknown");
    assert_eq!(read(worktree.join("new.txt")), "work");
}

#[test]
fn work_in_a_folder_that_may_not_be_entered_is_not_overlooked() {
    let sandbox = Sandbox::new();
    for (name, file, mode) in [("a", "src/app.py", 600), ("b", "new/file", 0)] {
        let worktree = sandbox.create(name);
        write(worktree.join(file), "work");
        sandbox.sh(&worktree, &format!("chmod {mode} $(dirname {file})"));
        // Only root can see in to make a rescue.
        if sandbox.try_remove(&worktree).code == 0 {
            sandbox.treefence(&sandbox.main, &["restore", name]).ok();
        }
        assert_eq!(
            sandbox.sh(
                &worktree,
                &format!("chmod 700 $(dirname {file}) && cat {file}")
            ),
            "work"
        );
    }
}

#[test]
fn links_are_never_followed_out() {
    let sandbox = Sandbox::new();
    write(sandbox.tmp.join("outside/app.py"), "outside");
    let worktree = sandbox.create("x");
    sandbox.sh(
        &worktree,
        "rm -r src && for link in src node_modules other; do ln -s \"$TMPDIR/outside\" $link; done",
    );
    let before = sandbox.state_of(&worktree);
    sandbox.try_remove(&worktree).ok();
    assert_eq!(
        sandbox.sh(&sandbox.main, "grep -rlx outside .git/treefence || true"),
        ""
    );
    sandbox.treefence(&sandbox.main, &["restore", "x"]).ok();
    sandbox.treefence(&sandbox.main, &["drop", "x"]).ok();
    assert_eq!(sandbox.state_of(&worktree), before);
    assert_eq!(read(sandbox.tmp.join("outside/app.py")), "outside");
}

#[test]
fn only_linked_worktrees_are_removed() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.create("x");
    let (plain, link) = (
        worktree.with_file_name("plain"),
        worktree.with_file_name("link"),
    );
    fs::create_dir(&plain)
        .and_then(|()| symlink(&worktree, &link))
        .unwrap();
    for path in [
        &sandbox.main,
        &sandbox.home,
        &sandbox.tmp,
        &worktree.join("src"),
        &plain,
        &link,
    ] {
        sandbox.try_remove(path).fails_with("so it stays");
        assert!(path.exists());
    }
    for path in ["", "/", ".claude/worktrees/x"] {
        sandbox
            .try_remove(path.as_ref())
            .fails_with("not the absolute path");
    }
    sandbox.git(&worktree, &["worktree", "add", "-q", "inner"]);
    sandbox.try_remove(&worktree).fails_with("inner inside it");
    sandbox.sh(
        &worktree,
        "git worktree remove inner && rm .git && git init -q",
    );
    sandbox
        .try_remove(&worktree)
        .fails_with("replaced by something else");
}

#[test]
fn what_is_left_of_a_deleted_worktree_is_rescued() {
    let sandbox = Sandbox::new();
    let [gone, recreated] = ["gone", "recreated"].map(|name| sandbox.create(name));
    sandbox.sh(&gone, "git switch -q --detach && git commit -qm own --allow-empty && echo staged > a && git add a");
    let before = sandbox.state_of(&gone);
    for worktree in [&gone, &recreated] {
        fs::remove_dir_all(worktree).unwrap();
    }
    write(recreated.join("late.txt"), "work");
    sandbox
        .try_create("recreated")
        .fails_with("treefence remove recreated");
    for name in ["gone", "recreated"] {
        sandbox.treefence(&sandbox.main, &["remove", name]).ok();
        sandbox.collect_garbage();
        sandbox.treefence(&sandbox.main, &["restore", name]).ok();
    }
    assert_eq!(sandbox.state_of(&gone), before);
    assert_eq!(read(recreated.join("late.txt")), "work");
}

#[test]
fn a_branch_goes_only_if_it_is_the_agents_and_its_commits_are_safe() {
    let sandbox = Sandbox::new();
    sandbox.add_origin();
    for (name, afterwards, stays) in [
        ("rescued", "true", false),
        ("pushed", "git push -q origin HEAD", false),
        ("left", "git switch -q --detach HEAD~", true),
        ("renamed", "git branch -m feature", false),
    ] {
        let worktree = sandbox.create(name);
        let commit = sandbox.commit(&worktree, name);
        sandbox.sh(&worktree, afterwards);
        sandbox.try_remove(&worktree).ok();
        assert_eq!(
            sandbox.has_branch(&format!("worktree-{name}")),
            stays,
            "{name}"
        );
        assert_ne!(
            sandbox.git(&sandbox.main, &["for-each-ref", "--contains", &commit]),
            "",
            "{name}"
        );
    }
    assert!(sandbox.has_branch("feature"));
}

#[test]
fn locks_and_processes_hold_a_worktree_unless_a_person_insists() {
    let sandbox = Sandbox::new();
    let client = Bystander::at(&sandbox.tmp);
    let (held, locked, occupied) = (
        sandbox.create_for(client.pid(), "held"),
        sandbox.worktree("locked"),
        sandbox.create("occupied"),
    );
    sandbox.git(
        &locked,
        &["worktree", "lock", "--reason", "on a stick", "."],
    );
    let _bystander = Bystander::at(&occupied.join("src"));
    sandbox
        .try_remove(&held)
        .fails_with("in use by Claude Code");
    sandbox.try_remove(&locked).fails_with("locked: on a stick");
    for name in ["locked", "occupied"] {
        sandbox
            .treefence(&sandbox.main, &["remove", name])
            .fails_with("--force");
        sandbox
            .treefence(&sandbox.main, &["remove", name, "--force"])
            .ok();
    }
    let fields = json!({"worktree_path": held});
    sandbox
        .send("WorktreeRemove", &held, fields, |command| {
            command.env("CLAUDE_PID", client.pid().to_string())
        })
        .ok();
    assert_eq!(sandbox.list()["worktrees"], json!([]));
    sandbox
        .treefence(&sandbox.main, &["remove", "held"])
        .fails_with("no worktree called held");
}
