//! Damage, kills and other users' files, each of which may affect only itself.

use std::fs;

use serde_json::json;

use crate::support::fixture::{column, read, script};
use crate::support::{Sandbox, TREEFENCE, run, write};

#[test]
fn a_damaged_rescue_blocks_nothing_else() {
    let sandbox = Sandbox::new();
    let run = |args: &[&str]| sandbox.treefence(&sandbox.main, args);
    for name in ["a", "b", "a"] {
        write(sandbox.create(name).join("new"), "work");
        run(&["remove", name]).ok();
        write(
            sandbox.main.join(".git/treefence/rescues/a@1/rescue.json"),
            "",
        );
    }
    assert_eq!(
        column(&sandbox.list()["rescues"], "id"),
        ["a@1", "a@2", "b@1"]
    );
    run(&["restore", "a@1"]).fails_with("its files are in");
    run(&["restore", "a"]).ok();
    run(&["drop", "--older-than", "0s"]).ok();
    assert_eq!(column(&sandbox.list()["rescues"], "id"), ["a@1"]);
    run(&["drop", "a"]).ok();
    assert_eq!(
        sandbox.git(&sandbox.main, &["for-each-ref", "refs/treefence"]),
        ""
    );
}

#[test]
fn rescues_show_their_size_and_go_by_age() {
    let sandbox = Sandbox::new();
    for name in ["old", "young"] {
        write(sandbox.create(name).join("new"), vec![0; 3 << 20]);
        sandbox.treefence(&sandbox.main, &["remove", name]).ok();
    }
    assert!(
        sandbox
            .treefence(&sandbox.main, &["list"])
            .ok()
            .contains("3.00 MiB")
    );
    let manifest = sandbox
        .main
        .join(".git/treefence/rescues/old@1/rescue.json");
    let mut rescue: serde_json::Value = serde_json::from_str(&read(&manifest)).unwrap();
    rescue["time"] = json!("2020-01-01T00:00:00Z");
    write(&manifest, rescue.to_string());
    sandbox
        .treefence(&sandbox.main, &["drop", "--older-than", "30d"])
        .ok();
    assert_eq!(column(&sandbox.list()["rescues"], "id"), ["young@1"]);
    sandbox
        .treefence(&sandbox.main, &["drop"])
        .fails_with("NAME");
}

#[test]
fn a_rescue_copies_no_history_that_a_ref_has_and_outlives_that_ref() {
    let sandbox = Sandbox::new();
    sandbox.sh(
        &sandbox.main,
        "git switch -qc big && head -c 2000000 /dev/urandom > asset && git add . \
         && git commit -qm big && git switch -q main",
    );
    let worktree = sandbox.create("x");
    sandbox.commit(&worktree, "own");
    sandbox.sh(&worktree, "git merge -q --no-commit big");
    sandbox.treefence(&sandbox.main, &["remove", "x"]).ok();
    let pack = sandbox.main.join(".git/treefence/rescues/x@1/objects.pack");
    assert!(pack.metadata().unwrap().len() < 10_000);
    sandbox.git(&sandbox.main, &["branch", "-qD", "big"]);
    sandbox.collect_garbage();
    sandbox.treefence(&sandbox.main, &["restore", "x"]).ok();
    assert_eq!(
        sandbox.sh(
            &worktree,
            "git commit -qm merge && git log -1 --format=%s HEAD^2"
        ),
        "big"
    );
}

#[test]
fn lock_files_of_a_killed_creation_are_cleared() {
    let sandbox = Sandbox::new();
    let setup = "if mkdir $TMPDIR/once; then touch $(git rev-parse --git-path index.lock); kill -9 $PPID; fi";
    sandbox.settings(&format!(
        "[worktrees]\nsetup = ['{setup}', 'git update-index --refresh --force-write-index']"
    ));
    assert_eq!(sandbox.try_create("x").code, -1);
    sandbox.commit(&sandbox.create("x"), "own");
}

/// Runs `treefence ARGS` until the kernel kills it at system call `call` number `step`. Returns
/// whether it got that far.
fn is_killed_at(sandbox: &Sandbox, call: &str, step: usize, args: &str) -> bool {
    let injection = format!("-e trace=/^{call} -e inject=/^{call}:signal=KILL:when={step}");
    let script = format!("strace -o /dev/null {injection} {TREEFENCE} {args} >&2 || echo killed");
    sandbox.sh(&sandbox.main, &script) == "killed"
}

#[test]
#[ignore = "needs strace"]
fn a_kill_at_any_rename_or_deletion_loses_nothing() {
    for (command, call) in [
        ("remove", "rename"),
        ("remove", "unlink"),
        ("restore", "rename"),
    ] {
        let sandbox = Sandbox::new();
        for step in 1.. {
            let name = format!("n{step}");
            let worktree = sandbox.create(&name);
            sandbox.commit(&worktree, &name);
            sandbox.sh(&worktree, "echo edit > README.md && echo A=1 > .env");
            let before = sandbox.state_of(&worktree);
            if command == "restore" {
                sandbox.treefence(&sandbox.main, &["remove", &name]).ok();
            }
            let is_killed = is_killed_at(&sandbox, call, step, &format!("{command} {name}"));
            let is_whole =
                worktree.exists() && sandbox.main.join(".git/worktrees").join(&name).exists();
            if !is_whole {
                sandbox.treefence(&sandbox.main, &["restore", &name]).ok();
            }
            assert_eq!(
                sandbox.state_of(&worktree),
                before,
                "{command}, {call} {step}"
            );
            if !is_killed {
                break;
            }
        }
    }
}

#[test]
#[ignore = "needs strace"]
fn a_rescue_is_on_disk_before_its_original_goes() {
    let sandbox = Sandbox::new();
    write(sandbox.create("x").join("new"), "work");
    let trace = sandbox.sh(
        &sandbox.main,
        &format!("strace -y -e trace=fsync,/^rename {TREEFENCE} remove x 2>&1"),
    );
    let (before, _) = trace.split_once(".treefence-trash-").unwrap();
    for flushed in [
        "/files/new>",
        "/rescue.json>",
        "/objects.pack>",
        "/rescues>",
    ] {
        assert!(before.contains(flushed), "{flushed} in {trace}");
    }
}

#[test]
#[ignore = "needs root"]
fn files_that_the_user_may_not_touch_are_set_aside_and_the_rest_comes_back() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.create("x");
    fs::copy(TREEFENCE, sandbox.tmp.join("treefence")).unwrap();
    sandbox.sh(
        &worktree,
        "echo work > new && echo closed > file && mkdir folder && echo shut > folder/file
         chmod 0 file folder && chown -R 12345:12345 ~/.. && chmod 755 ~/..
         mkdir -p node_modules/a database && touch node_modules/a/b && echo rows > database/table
         chmod 700 database",
    );
    let as_user = |args: &str| {
        let user = "setpriv --reuid 12345 --regid 12345 --clear-groups";
        sandbox.sh(&sandbox.main, &format!("{user} $TMPDIR/treefence {args}"))
    };
    let report = as_user("remove x");
    assert!(
        report.contains("rescued") && report.contains(".treefence-leftover-x-1"),
        "{report}"
    );
    assert!(as_user("prune").contains(".treefence-leftover-x-1"));
    as_user("restore x");
    assert_eq!(
        sandbox.sh(
            &worktree,
            "cat new file folder/file ../.treefence-leftover-x-1/database/table; stat -c %a file"
        ),
        "work\nclosed\nshut\nrows\n0"
    );
}

#[test]
fn a_damaged_standby_copy_joins_the_list() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("a");
    write(worktree.join("new"), "work");
    sandbox.hook("Stop", &worktree, json!({})).ok();
    let standby = sandbox.main.join(".git/treefence/standby");
    let copy = fs::read_dir(standby).unwrap().next().unwrap().unwrap();
    write(copy.path().join("rescue.json"), "{");
    sandbox.treefence(&sandbox.main, &["remove", "a"]).ok();
    let rescues = sandbox.main.join(".git/treefence/rescues");
    assert_eq!(read(rescues.join("damaged@1/files/new")), "work");
    assert_eq!(read(rescues.join("a@1/files/new")), "work");
}

#[test]
fn prune_keeps_the_files_in_trash_that_no_worktree_claims() {
    let sandbox = Sandbox::new();
    let location = sandbox.main.join(".claude/worktrees");
    write(location.join(".treefence-trash-1/late"), "work");
    sandbox.treefence(&sandbox.main, &["prune"]);
    assert_eq!(
        read(location.join(".treefence-leftover-trash-1/late")),
        "work"
    );
}

#[test]
fn a_note_that_main_cannot_take_is_rescued() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.create("a");
    let note = ".claude/agent-memory/reviewer/tabs.md";
    write(
        sandbox.main.join(".claude/agent-memory/reviewer/MEMORY.md"),
        "",
    );
    write(worktree.join(note), "Use tabs.\n");
    sandbox.sh(&sandbox.main, "chmod a-w .claude/agent-memory/reviewer");
    sandbox.treefence(&sandbox.main, &["remove", "a"]);
    sandbox.sh(&sandbox.main, "chmod u+w .claude/agent-memory/reviewer");
    // Root may write there all the same.
    let rescued = sandbox.main.join(".git/treefence/rescues/a@1/files");
    let kept = [&rescued, &sandbox.main].map(|folder| folder.join(note).exists());
    assert!(kept.contains(&true));
}

#[test]
fn a_clone_in_the_place_of_a_killed_creation_stays() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.create("a");
    let git_dir = sandbox.main.join(".git/worktrees/a");
    fs::remove_dir_all(git_dir.join("treefence")).unwrap();
    write(
        git_dir.join("locked"),
        "treefence is creating this worktree (pid 4194304)",
    );
    fs::remove_dir_all(&worktree).unwrap();
    sandbox.git(&sandbox.main, &["clone", "-q", ".", ".claude/worktrees/a"]);
    sandbox.try_create("a").fails_with("replaced");
    assert!(worktree.join(".git").is_dir());
}

#[test]
fn a_commit_during_the_removal_joins_the_rescued_files() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.create("x");
    write(worktree.join("loose"), "work");
    let (late, root) = (
        sandbox.git(
            &worktree,
            &["commit-tree", "-pHEAD", "-mlate", "HEAD^{tree}"],
        ),
        worktree.display(),
    );
    let git = sandbox.sh(&sandbox.root, "command -v git");
    // The first git after the folder has gone moves the branch.
    script(
        sandbox.tmp.join("git"),
        &format!(
            "[ -e '{root}' ] || ! mkdir ~/once || '{git}' -C ~/repo update-ref refs/heads/worktree-x {late}\n\
             exec '{git}' \"$@\""
        ),
    );
    let path = format!("{}:{}", sandbox.tmp.display(), sandbox.path.display());
    let mut remove = sandbox.command(TREEFENCE, &sandbox.main);
    run(remove.env("PATH", path).args(["remove", "x"]), "").ok();
    sandbox.treefence(&sandbox.main, &["restore", "x"]).ok();
    assert_eq!(sandbox.head(&worktree), late);
    assert_eq!(read(worktree.join("loose")), "work");
}

#[test]
fn submodules_are_not_restored_into_a_git_dir_of_another_name() {
    let sandbox = Sandbox::new();
    sandbox.add_submodule();
    let worktree = sandbox.create("x");
    let commit = sandbox.commit(&worktree.join("lib"), "fix");
    sandbox.treefence(&sandbox.main, &["remove", "x"]).ok();
    sandbox.sh(&sandbox.main, "git worktree add -q ../x");
    let restore = || sandbox.treefence(&sandbox.main, &["restore", "x"]);
    restore().fails_with("another worktree has taken");
    sandbox.sh(&sandbox.main, "git worktree remove ../x");
    restore().ok();
    assert_eq!(sandbox.head(&worktree.join("lib")), commit);
}
