//! WorktreeCreate: names, branches, the base commit, and failures.

use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::{fs, thread};

use serde_json::json;

use crate::support::fixture::{Bystander, column, read, script};
use crate::support::{Sandbox, write};

#[test]
fn a_worktree_has_the_clients_path_branch_and_lock() {
    let sandbox = Sandbox::new();
    sandbox.add_origin();
    sandbox.sh(
        &sandbox.main,
        "git rm -q .gitignore && git commit -qm bare && git push -q origin main",
    );
    let config = read(sandbox.main.join(".git/config"));
    let fields = json!({"name": "feat/a"});
    let ran = sandbox.send(
        "WorktreeCreate",
        &sandbox.main.join("src"),
        fields,
        |command| command,
    );
    let worktree = sandbox.main.join(".claude/worktrees/feat+a");
    assert_eq!(
        (ran.stdout, ran.stderr),
        (format!("{}\n", worktree.display()), String::new())
    );
    assert_eq!(
        sandbox.git(&worktree, &["status", "-sb"]),
        "## worktree-feat+a"
    );
    assert_eq!(
        read(sandbox.main.join(".git/worktrees/feat+a/locked")),
        "claude session feat/a (pid 2000000000)\n"
    );
    assert_eq!(sandbox.git(&sandbox.main, &["status", "--porcelain"]), "");
    assert_eq!(read(sandbox.main.join(".git/config")), config);
    assert_eq!(sandbox.log()[0]["outcome"], "created");
}

#[test]
fn the_base_is_a_fresh_fetch_once_a_day_or_the_callers_head() {
    let sandbox = Sandbox::new();
    sandbox.add_origin();
    sandbox.sh(&sandbox.root, "git clone -q origin.git other");
    let push = |name| {
        let commit = sandbox.commit(&sandbox.root.join("other"), name);
        sandbox.sh(&sandbox.root.join("other"), "git push -q");
        commit
    };
    let first = push("first");
    let parent = sandbox.create("a");
    assert_eq!(sandbox.head(&parent), first);
    let second = push("second");
    assert_eq!(sandbox.head(&sandbox.create("b")), first);
    sandbox.sh(&sandbox.main, "touch -t 202001010000 .git/FETCH_HEAD");
    assert_eq!(sandbox.head(&sandbox.create("c")), second);

    sandbox.claude_settings(json!({"worktree": {"baseRef": "fresh"}}));
    write(
        sandbox.main.join(".claude/settings.local.json"),
        r#"{"worktree": {"baseRef": "head"}}"#,
    );
    let own = sandbox.commit(&parent, "own");
    let child = PathBuf::from(
        sandbox
            .hook("WorktreeCreate", &parent, json!({"name": "d"}))
            .ok(),
    );
    assert_eq!(
        (sandbox.head(&child), child.parent()),
        (own, parent.parent())
    );
}

#[test]
fn a_remote_that_never_answers_gives_the_last_fetch() {
    let sandbox = Sandbox::new();
    sandbox.add_origin();
    let pushed = sandbox.head(&sandbox.main);
    sandbox.commit(&sandbox.main, "local");
    sandbox.git(
        &sandbox.main,
        &[
            "config",
            "remote.origin.uploadpack",
            "echo >> \"$HOME/tries\"; sleep 600 #",
        ],
    );
    for name in ["a", "b"] {
        assert_eq!(sandbox.head(&sandbox.create(name)), pushed);
    }
    assert_eq!(read(sandbox.home.join("tries")), "\n");
}

#[test]
fn a_pull_request_is_fetched_from_either_kind_of_forge_and_is_no_work() {
    let sandbox = Sandbox::new();
    sandbox.add_origin();
    for (number, namespace) in [(12, "pull"), (13, "merge-requests")] {
        sandbox.sh(&sandbox.main, "git switch -q --detach main");
        let commit = sandbox.commit(&sandbox.main, namespace);
        sandbox.sh(
            &sandbox.main,
            &format!(
                "git push -q origin HEAD:refs/{namespace}/{number}/head && git switch -q main"
            ),
        );
        assert_eq!(
            sandbox.head(&sandbox.create(&format!("pr-{number}"))),
            commit
        );
    }
    assert_eq!(sandbox.list()["worktrees"][0]["state"], "clean");
    sandbox
        .try_create("pr-14")
        .fails_with("cannot fetch pull request 14");
}

#[test]
fn a_reused_name_catches_up_only_if_it_holds_nothing_and_nobody_is_in_it() {
    let sandbox = Sandbox::new();
    let names = ["idle", "edited", "committed", "occupied"];
    let [idle, edited, committed, occupied] = names.map(|name| sandbox.create(name));
    let start = sandbox.head(&idle);
    write(edited.join("README.md"), "edit");
    let own = sandbox.commit(&committed, "own");
    let _bystander = Bystander::at(&occupied);
    let newer = sandbox.commit(&sandbox.main, "newer");
    assert_eq!(
        names.map(|name| sandbox.head(&sandbox.create(name))),
        [newer, start.clone(), own, start]
    );
    assert_eq!(read(edited.join("README.md")), "edit");
}

#[test]
fn a_branch_with_work_is_taken_up_and_never_reset() {
    let sandbox = Sandbox::new();
    for removal in [
        "git worktree remove -ff .claude/worktrees/x",
        "rm -rf .claude/worktrees/x",
    ] {
        let own = sandbox.commit(&sandbox.create("x"), &removal[..2]);
        sandbox.sh(&sandbox.main, removal);
        assert_eq!(sandbox.head(&sandbox.create("x")), own);
    }
}

#[test]
fn thirty_two_creations_at_once_all_succeed() {
    let sandbox = &Sandbox::new();
    sandbox.add_origin();
    let worktrees: Vec<_> = thread::scope(|scope| {
        // Two of them ask for one name.
        let started: Vec<_> = (0..=32)
            .map(|number| scope.spawn(move || sandbox.create(&format!("n{}", number % 32))))
            .collect();
        started
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    });
    assert!(
        worktrees
            .iter()
            .all(|worktree| worktree.join("src/app.py").exists())
    );
    assert_eq!(column(&sandbox.list()["worktrees"], "state"), ["clean"; 32]);
}

#[test]
fn a_kill_at_any_step_does_not_block_the_next_try() {
    let sandbox = Sandbox::new();
    write(sandbox.main.join(".worktreeinclude"), ".env");
    write(sandbox.main.join(".env"), "A=1");
    sandbox.settings("[worktrees]\nsetup = ['mkdir -p node_modules && touch node_modules/ready']");
    for step in 1.. {
        let (name, path) = (format!("n{step}"), sandbox.path_with_fatal_git(step));
        let killed = sandbox.send(
            "WorktreeCreate",
            &sandbox.main,
            json!({"name": name}),
            |command| command.env("PATH", path),
        );
        let worktree = sandbox.create(&name);
        assert_eq!(
            sandbox.git(&worktree, &["status", "--porcelain", "--ignored"]),
            "!! .env\n!! node_modules/",
            "step {step}"
        );
        if killed.code == 0 {
            return assert!(step > 5);
        }
    }
}

#[test]
fn what_a_git_killed_while_registering_leaves_is_cleared() {
    let sandbox = Sandbox::new();
    let (git_dir, root) = (
        sandbox.main.join(".git/worktrees/x"),
        sandbox.main.join(".claude/worktrees/x"),
    );
    write(
        git_dir.join("locked"),
        "treefence is creating this worktree (pid 2000000000)",
    );
    write(git_dir.join("gitdir"), format!("{}/.git\n", root.display()));
    write(
        root.join(".git"),
        format!("gitdir: {}\n", git_dir.display()),
    );
    write(git_dir.join("commondir"), "");
    write(sandbox.main.join(".git/refs/heads/worktree-x.lock"), "");
    assert_eq!(
        sandbox.git(&sandbox.create("x"), &["status", "-sb"]),
        "## worktree-x"
    );
}

#[test]
fn names_that_escape_and_linked_folders_are_refused() {
    let sandbox = Sandbox::new();
    for name in [
        "",
        "..",
        "../x",
        "a/../../x",
        "/tmp/x",
        "a//b",
        ".git",
        "a b",
        "$(id)",
        "x\n",
        "x.lock",
        &"x".repeat(65),
    ] {
        sandbox
            .try_create(name)
            .fails_with("cannot name a worktree");
    }
    for link in
        [".claude", ".claude/worktrees", ".claude/worktrees/x"].map(|link| sandbox.main.join(link))
    {
        symlink(&sandbox.tmp, &link).unwrap();
        sandbox.try_create("x").fails_with("is a symbolic link");
        fs::remove_file(&link)
            .and_then(|()| fs::create_dir(&link))
            .unwrap();
    }
    assert_eq!(fs::read_dir(&sandbox.tmp).unwrap().count(), 0);
}

#[test]
fn bad_circumstances_are_named_and_lose_nothing() {
    let sandbox = Sandbox::new();
    let stray = sandbox.main.join(".claude/worktrees/x/notes.txt");
    write(&stray, "mine");
    sandbox
        .try_create("x")
        .fails_with("is not a worktree of this project");
    assert_eq!(read(stray), "mine");
    let create_in_tmp = || sandbox.hook("WorktreeCreate", &sandbox.tmp, json!({"name": "y"}));
    create_in_tmp().fails_with("not in a git repository");
    sandbox.git(&sandbox.tmp, &["init", "-q"]);
    create_in_tmp().fails_with("no commit");
    sandbox.settings("[worktrees]\nsetpu = []");
    sandbox
        .try_create("y")
        .fails_with("line 2: unknown field `setpu`");
}

#[test]
fn inherited_git_variables_and_the_repositorys_hooks_play_no_part() {
    let sandbox = Sandbox::new();
    sandbox.git(&sandbox.tmp, &["init", "-q"]);
    for hook in ["post-checkout", "reference-transaction"] {
        script(sandbox.main.join(".git/hooks").join(hook), "exit 1");
    }
    sandbox.settings("[worktrees]\nsetup = ['git ls-files --error-unmatch README.md']");
    let variables = [
        ("GIT_DIR", ".git"),
        ("GIT_WORK_TREE", ""),
        ("GIT_INDEX_FILE", "index"),
    ];
    let variables = variables.map(|(name, path)| (name, sandbox.tmp.join(path)));
    let worktree = sandbox
        .send(
            "WorktreeCreate",
            &sandbox.main,
            json!({"name": "x"}),
            |command| command.envs(variables),
        )
        .ok();
    assert_eq!(
        sandbox.git(worktree.as_ref(), &["status", "-sb"]),
        "## worktree-x"
    );
    assert!(!sandbox.tmp.join("index").exists());
}

#[test]
fn the_location_can_be_elsewhere() {
    let sandbox = Sandbox::new();
    for (location, path) in [
        ("../{repo}-trees", "repo-trees/a"),
        ("~/trees", "trees/b"),
        ("trees", "repo/trees/c"),
    ] {
        sandbox.settings(&format!("[worktrees]\nlocation = '{location}'"));
        assert_eq!(
            sandbox.create(&path[path.len() - 1..]),
            sandbox.home.join(path)
        );
    }
    assert_eq!(
        sandbox.git(&sandbox.main, &["status", "--porcelain"]),
        "?? .claude/"
    );
}

#[test]
#[ignore = "needs git 2.45"]
fn reftable_and_sha256_repositories_work() {
    let sandbox = Sandbox::new();
    let init = "git init -q --ref-format=reftable --object-format=sha256";
    sandbox.sh(
        &sandbox.main,
        &format!("rm -rf .git && {init} && git add . && git commit -qm start"),
    );
    let worktree = sandbox.create("x");
    assert_eq!(sandbox.list()["worktrees"][0]["state"], "clean");
    sandbox.commit(&worktree, "own");
    sandbox.sh(&worktree, "echo staged > a && git add a && echo edited > a");
    let before = sandbox.state_of(&worktree);
    sandbox.try_remove(&worktree).ok();
    sandbox.collect_garbage();
    sandbox.treefence(&sandbox.main, &["restore", "x"]).ok();
    assert_eq!(sandbox.state_of(&worktree), before);
}

#[test]
fn a_bare_repository_has_worktrees_too() {
    let sandbox = Sandbox::new();
    sandbox.sh(
        &sandbox.tmp,
        "git clone -q --bare ../home/repo .bare && git -C .bare worktree add -q ../trunk main",
    );
    let trunk = sandbox.tmp.join("trunk");
    let worktree = PathBuf::from(
        sandbox
            .hook("WorktreeCreate", &trunk, json!({"name": "x"}))
            .ok(),
    );
    write(worktree.join("new"), "work");
    sandbox.treefence(&trunk, &["remove", "x"]).ok();
    sandbox.treefence(&trunk, &["restore", "x"]).ok();
    assert_eq!(
        sandbox.git(&worktree, &["status", "-sb"]),
        "## worktree-x\n?? new"
    );
}
