//! Rescues: `restore`, `drop`, and removals that are killed.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::json;

use crate::support::fixture::{column, read};
use crate::support::{Sandbox, write};

/// Steps on the path `$f` with the text `$t`. One that does not apply just fails.
const CHANGES: [&str; 19] = [
    "mkdir -p $(dirname $f); echo $t > $f",
    "mkdir -p $(dirname $f); echo $t >> $f; git add -f $f",
    "mkdir -p $(dirname $f); echo $t > $f; git add -N $f",
    "rm -rf $f",
    "git rm -rq --cached $f",
    "git mv $f moved-$t",
    "chmod +x $f",
    "test -f $f && chmod 600 $f",
    "rm -rf $f; ln -s $t $f",
    "rm -rf $f; mkdir -p $f; echo $t > $f/inner",
    "git update-index --assume-unchanged $f; echo $t > $f",
    "git update-index --skip-worktree $f; rm $f",
    "git commit -qam $t",
    "git commit -qm $t --amend",
    "git switch -q --detach",
    "git switch -qc $t",
    "echo $t > README.md; git commit -qm $t README.md; git merge rival",
    "echo $t > lib/lib.c",
    "git -C lib commit -qam $t --allow-empty",
];
const PATHS: [&str; 7] = [
    "README.md",
    "src/app.py",
    "src",
    "new",
    "deep/er/new",
    ".env",
    "src/.env",
];

#[test]
fn any_state_comes_back_as_it_was() {
    let sandbox = Sandbox::new();
    sandbox.add_submodule();
    sandbox.sh(
        &sandbox.main,
        "git switch -qc rival && echo rival > README.md && git commit -qam rival && git switch -q main",
    );
    let rounds =
        std::env::var("TREEFENCE_TEST_ROUNDS").map_or(16, |rounds| rounds.parse().unwrap());
    let mut removed = Vec::new();
    for seed in 0..rounds {
        let mut random = fastrand::Rng::with_seed(seed);
        let steps = (0..random.usize(1..10)).map(|step| {
            format!(
                "f={} t=t{seed}x{step}; {}\n",
                random.choice(PATHS).unwrap(),
                random.choice(CHANGES).unwrap()
            )
        });
        let steps = format!("set +e\n{}echo work > anchor", steps.collect::<String>());
        let worktree = sandbox.create(&format!("n{seed}"));
        sandbox.sh(&worktree, &steps);
        let state = sandbox.state_of(&worktree);
        sandbox.try_remove(&worktree).ok();
        assert!(!worktree.exists());
        removed.push((worktree, steps, state));
    }
    sandbox.collect_garbage();
    for (seed, (worktree, steps, state)) in removed.into_iter().enumerate() {
        sandbox
            .treefence(&sandbox.main, &["restore", &format!("n{seed}")])
            .ok();
        assert_eq!(sandbox.state_of(&worktree), state, "{steps}");
    }
    sandbox.git(&sandbox.main, &["fsck", "--no-dangling"]);
}

#[test]
fn a_kill_at_any_step_loses_nothing() {
    let sandbox = Sandbox::new();
    for step in 1.. {
        let (name, path) = (format!("n{step}"), sandbox.path_with_fatal_git(step));
        let worktree = sandbox.create(&name);
        sandbox.commit(&worktree, &name);
        sandbox
            .sh(&worktree, "echo staged $PWD > a && git add a && echo edited > a && echo A=1 > .env && rm README.md");
        let before = sandbox.state_of(&worktree);
        let fields = json!({"worktree_path": worktree});
        let killed = sandbox.send("WorktreeRemove", &sandbox.main, fields, |command| {
            command.env("PATH", path)
        });
        if worktree.exists() {
            assert_eq!(sandbox.state_of(&worktree), before, "step {step}");
        }
        sandbox.try_remove(&worktree).ok();
        sandbox.treefence(&sandbox.main, &["restore", &name]).ok();
        assert_eq!(sandbox.state_of(&worktree), before, "step {step}");
        if killed.code == 0 {
            assert!(step > 10);
            break;
        }
    }
    assert_eq!(
        sandbox.sh(
            &sandbox.main,
            "ls -A .claude/worktrees | grep -v ^n || true"
        ),
        ""
    );
}

#[test]
fn a_removal_killed_just_after_the_folder_went_keeps_its_rescue_the_latest() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.create("x");
    sandbox.commit(&worktree, "own");
    write(worktree.join("new"), "work");
    sandbox.try_remove(&worktree).ok();
    sandbox.treefence(&sandbox.main, &["restore", "x"]).ok();
    let trash = format!(
        ".treefence-trash-{}",
        treefence::files::name_for(worktree.to_str().unwrap())
    );
    fs::rename(&worktree, worktree.with_file_name(trash)).unwrap();
    sandbox.try_remove(&worktree).ok();
    sandbox.treefence(&sandbox.main, &["restore", "x"]).ok();
    assert_eq!(read(worktree.join("new")), "work");
    assert_eq!(sandbox.sh(&sandbox.main, "ls -A .claude/worktrees"), "x");
}

#[test]
fn ignored_files_are_private_and_no_push_can_send_a_loose_file() {
    let sandbox = Sandbox::new();
    let origin = sandbox.add_origin();
    let worktree = sandbox.create("x");
    sandbox.sh(
        &worktree,
        "echo ignored > .env && echo staged > key && git add key && echo untracked > new",
    );
    let [ignored, staged, untracked] =
        [".env", "key", "new"].map(|file| sandbox.git(&worktree, &["hash-object", file]));
    sandbox.try_remove(&worktree).ok();
    sandbox.git(&sandbox.main, &["push", "-q", "--mirror", "origin"]);
    let objects = |repository: &Path| {
        sandbox.git(
            repository,
            &["cat-file", "--batch-all-objects", "--batch-check"],
        )
    };
    assert!(
        ![&ignored, &untracked]
            .iter()
            .any(|id| objects(&sandbox.main).contains(*id))
    );
    assert!(!objects(&origin).contains(&staged));
    let list = sandbox.list();
    let folder = Path::new(list["rescues"][0]["folder"].as_str().unwrap());
    assert_eq!(
        folder.metadata().unwrap().permissions().mode() & 0o777,
        0o700
    );
    assert_eq!(read(folder.join("files/.env")), "ignored\n");
}

#[test]
fn rescues_of_one_name_stay_apart_until_they_are_dropped() {
    let sandbox = Sandbox::new();
    let run = |args: &[&str]| sandbox.treefence(&sandbox.main, args);
    let commits = ["first", "second"].map(|name| {
        let commit = sandbox.commit(&sandbox.create("feat/a"), name);
        run(&["remove", "feat/a"]).ok();
        commit
    });
    let worktree = sandbox.main.join(".claude/worktrees/feat+a");
    run(&["restore", "feat/a"]).ok();
    assert_eq!(sandbox.head(&worktree), commits[1]);
    run(&["restore", "feat/a@1"]).fails_with("is in the way");
    sandbox.git(&sandbox.main, &["worktree", "remove", "feat+a"]);
    assert!(
        run(&["restore", "feat/a@1"])
            .ok()
            .contains("HEAD is detached")
    );
    assert_eq!(
        [
            sandbox.head(&worktree),
            sandbox.git(&worktree, &["rev-parse", "worktree-feat+a"])
        ],
        commits
    );

    assert_eq!(
        column(&sandbox.list()["rescues"], "id"),
        ["feat+a@1", "feat+a@2"]
    );
    run(&["drop", "feat+a@2"]).ok();
    assert_eq!(column(&sandbox.list()["rescues"], "id"), ["feat+a@1"]);
    run(&["drop", "feat/a"]).ok();
    assert_eq!(
        sandbox.sh(
            &sandbox.main,
            "git for-each-ref refs/treefence; ls .git/treefence/rescues"
        ),
        ""
    );
    run(&["restore", "feat/a"]).fails_with("no rescue called feat/a");
}

#[test]
fn an_unfinished_rebase_and_the_upstream_come_back_even_after_the_repository_has_moved() {
    let sandbox = Sandbox::new();
    sandbox.add_origin();
    let [rebasing, tracking] = ["rebasing", "tracking"].map(|name| sandbox.create(name));
    sandbox.sh(
        &sandbox.main,
        "echo main > README.md && git commit -qam main",
    );
    sandbox.sh(
        &rebasing,
        "echo own > README.md && git commit -qam own && echo stashed > src/app.py && ! git rebase --autostash main",
    );
    sandbox.sh(&tracking, "git push -qu origin HEAD && touch new");
    for worktree in [rebasing, tracking] {
        sandbox.try_remove(&worktree).ok();
    }
    sandbox.collect_garbage();
    let moved = sandbox.home.join("moved");
    fs::rename(&sandbox.main, &moved).unwrap();
    let restored = |name, check| {
        sandbox.treefence(&moved, &["restore", name]).ok();
        sandbox.sh(&moved.join(".claude/worktrees").join(name), check)
    };
    assert_eq!(
        restored(
            "rebasing",
            "git rebase --abort >&2 && cat README.md src/app.py"
        ),
        "own\nstashed"
    );
    assert_eq!(
        restored("tracking", "git rev-parse --abbrev-ref @{u}"),
        "origin/worktree-tracking"
    );
}

#[test]
fn a_rescue_of_a_newer_format_is_left_alone() {
    let sandbox = Sandbox::new();
    write(
        sandbox.main.join(".git/treefence/rescues/x@1/rescue.json"),
        r#"{"v": 2, "shape": "new"}"#,
    );
    sandbox
        .treefence(&sandbox.main, &["restore", "x"])
        .fails_with("it has format 2");
}
