//! Creating, removing and restoring worktrees, and their memory.

use std::fs::{self, File};
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;

use serde_json::json;
use treefence::sys::path::literal;

use crate::scene::{Scene, ok, read, write};

fn assert_all_gone(scene: &Scene) {
    let left = fs::read_dir(scene.main.join(r".claude\worktrees")).unwrap();
    assert_eq!(left.flatten().map(|it| it.path()).next(), None);
    assert_eq!(
        scene
            .git(&scene.main, &["worktree", "list"])
            .lines()
            .count(),
        1
    );
}

fn remove_and_restore(scene: &Scene, worktree: &Path) {
    ok(scene.remove(worktree));
    assert_all_gone(scene);
    ok(scene.treefence(&["restore", "own"]));
}

#[test]
fn a_clean_worktree_comes_with_its_includes_and_goes_without_a_rescue() {
    let scene = Scene::new();
    write(&scene.main.join(".worktreeinclude"), ".env\n");
    scene.commit(&scene.main);
    write(&scene.main.join(r"src\.env"), "PORT=1\n");
    let own = scene.create("own");
    assert_eq!(own.as_os_str(), scene.main.join(r".claude\worktrees\own"));
    assert_eq!(read(&own.join(r"src\.env")), "PORT=1\n");
    assert!(ok(scene.treefence(&["list"])).contains("own"));
    ok(scene.treefence(&["remove", "own"]));
    assert_all_gone(&scene);
    assert!(!scene.treefence(&["restore", "own"]).status.success());
}

#[test]
fn commits_the_index_and_files_come_back() {
    let scene = Scene::new();
    let own = scene.create("own");
    write(&own.join(r"src\committed.txt"), "committed\n");
    scene.commit(&own);
    write(&own.join(r"src\a.txt"), "staged\n");
    scene.git(&own, &["add", "-A"]);
    write(&own.join(r"src\a.txt"), "edited\n");
    write(&own.join(r"new\設計.txt"), "untracked\n");
    write(&own.join(".env"), "ignored\n");
    treefence::sys::file::set_mode(&own.join(".env"), 0o400).unwrap();
    let state = || scene.git(&own, &["status", "--porcelain=2", "--branch", "--ignored"]);
    let before = state();
    remove_and_restore(&scene, &own);
    assert_eq!(state(), before);
    assert_eq!(read(&own.join(r"src\a.txt")), "edited\n");
    assert_eq!(read(&own.join(r"new\設計.txt")), "untracked\n");
    assert_eq!(read(&own.join(".env")), "ignored\n");
}

#[test]
fn a_long_path_is_rescued() {
    let scene = Scene::new();
    let own = scene.create("own");
    let deep = own
        .join(r"a-folder-with-a-long-name\".repeat(14))
        .join("deep.txt");
    write(&deep, "deep\n");
    remove_and_restore(&scene, &own);
    assert_eq!(read(&deep), "deep\n");
}

#[test]
fn names_that_only_git_bash_can_make_are_rescued() {
    let scene = Scene::new();
    let own = scene.create("own");
    for name in ["nul", "dot."] {
        write(&own.join(name), name);
    }
    remove_and_restore(&scene, &own);
    for name in ["nul", "dot."] {
        assert_eq!(read(&own.join(name)), name);
    }
}

#[test]
fn a_file_in_use_is_not_lost() {
    let scene = Scene::new();
    let own = scene.create("own");
    let file = own.join(r"src\open.txt");
    write(&file, "open\n");
    let held = File::options()
        .read(true)
        .share_mode(0)
        .open(literal(&file));
    let held = held.unwrap();
    // Windows refuses to rename the folder, and wine only to delete the file.
    scene.remove(&own);
    drop(held);
    if own.exists() {
        assert_eq!(read(&file), "open\n");
        ok(scene.remove(&own));
    }
    ok(scene.treefence(&["restore", "own"]));
    assert_eq!(read(&file), "open\n");
}

#[test]
fn a_junction_is_guarded_and_removal_does_not_follow_it() {
    let scene = Scene::new();
    let own = scene.create("own");
    for name in ["node_modules", "linked"] {
        let link = own.join(name);
        _ = junction::create(scene.main.join("src"), &link);
        if !link.is_symlink() {
            return eprintln!("skipped: this system has no junctions");
        }
        assert!(scene.refuses_write(&own, link.join("a.txt")));
    }
    remove_and_restore(&scene, &own);
    assert_eq!(read(&scene.main.join(r"src\a.txt")), "a\n");
    assert!(own.join("linked").is_symlink());
}

#[test]
fn memory_is_seeded_and_merged_into_main() {
    let scene = Scene::new();
    let note = r".claude\agent-memory\reviewer\MEMORY.md";
    write(&scene.main.join(note), "- first\n");
    let own = scene.create("own");
    assert_eq!(read(&own.join(note)), "- first\n");
    let input = json!({"file_path": own.join(note), "content": "- first\n- second\n"});
    assert!(!scene.refuses(&own, "Write", input.clone()));
    write(&own.join(note), "- first\n- second\n");
    scene.call(&own, "PostToolUse", "Write", &input);
    ok(scene.remove(&own));
    assert_all_gone(&scene);
    assert_eq!(read(&scene.main.join(note)), "- first\n- second\n");
    assert!(!scene.treefence(&["restore", "own"]).status.success());
}

#[test]
fn a_note_may_not_name_the_checkout_by_its_drive() {
    let scene = Scene::new();
    let own = scene.create("own");
    let note = own.join(r".claude\agent-memory\reviewer\MEMORY.md");
    let content = format!(r"- see {}\src\a.txt", own.display());
    let reply = scene.call(
        &own,
        "PreToolUse",
        "Write",
        &json!({"file_path": note, "content": content}),
    );
    assert!(reply.contains("write `src/a.txt` instead"), "{reply}");
}

#[test]
fn work_is_listed_shown_and_landed() {
    let scene = Scene::new();
    let own = scene.create("own");
    write(&own.join(r"src\committed.txt"), "committed\n");
    scene.commit(&own);
    write(&own.join(r"src\a.txt"), "an edit of another size\n");
    write(&own.join(r"new\設計.txt"), "untracked\n");
    let list: serde_json::Value =
        serde_json::from_str(&ok(scene.treefence(&["list", "--json"]))).unwrap();
    let files = json!(["new/設計.txt", "src/a.txt", "src/committed.txt"]);
    assert_eq!(list["worktrees"][0]["changes"]["files"], files);
    assert!(ok(scene.treefence(&["diff", "own"])).contains("+untracked"));
    ok(scene.treefence(&["land", "own", "--squash"]));
    assert_eq!(read(&scene.main.join(r"new\設計.txt")), "untracked\n");
    assert_all_gone(&scene);
}
