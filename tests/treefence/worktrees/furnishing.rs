//! What WorktreeCreate adds to the tracked files.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::json;

use crate::support::fixture::read;
use crate::support::{Sandbox, write};

#[test]
fn included_files_are_those_both_listed_and_ignored() {
    let sandbox = Sandbox::new();
    write(
        sandbox.main.join(".git/info/exclude"),
        "*.key\nconf/\nlink\n",
    );
    write(
        sandbox.main.join(".worktreeinclude"),
        "# keys\n*.key\n!old.key\n/conf/**/a b\nlink\nplain.txt\nREADME.md\n.claude/\n",
    );
    let files = "mkdir -p conf/deep && touch :odd.key src/b.key old.key 'conf/deep/a b' conf/other plain.txt .env";
    sandbox.sh(
        &sandbox.main,
        &format!("{files} && chmod 600 src/b.key && ln -s src/b.key link && echo edit > README.md"),
    );
    write(sandbox.create("earlier").join("theirs.key"), "");
    let worktree = sandbox.create("x");
    let added = sandbox.git(&worktree, &["ls-files", "--others", "--modified"]);
    assert_eq!(added, ":odd.key\nconf/deep/a b\nlink\nsrc/b.key");
    assert_eq!(
        worktree
            .join("src/b.key")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );
    assert_eq!(
        fs::read_link(worktree.join("link")).unwrap(),
        Path::new("src/b.key")
    );
    write(worktree.join("src/b.key"), "edited");
    assert_eq!(read(sandbox.main.join("src/b.key")), "");
}

#[test]
fn the_include_list_may_be_saved_in_any_common_way() {
    let sandbox = Sandbox::new();
    write(sandbox.main.join(".env"), "A=1");
    let utf16: Vec<_> = "\u{feff}.env\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for (number, bytes) in [&b"\xef\xbb\xbf.env\r\n"[..], b".env", &utf16, b""]
        .into_iter()
        .enumerate()
    {
        write(sandbox.main.join(".worktreeinclude"), bytes);
        assert_eq!(
            sandbox.create(&format!("w{number}")).join(".env").exists(),
            !bytes.is_empty(),
            "{bytes:?}"
        );
    }
}

#[test]
fn linked_folders_stay_inside_and_are_never_copied_into() {
    let sandbox = Sandbox::new();
    sandbox.claude_settings(
        json!({"worktree": {"symlinkDirectories": ["node_modules", "absent", "../../tmp", "src"]}}),
    );
    write(sandbox.main.join("node_modules/pkg/.env"), "A=1");
    write(sandbox.main.join(".worktreeinclude"), ".env");
    let worktree = sandbox.create("x");
    assert_eq!(
        fs::read_link(worktree.join("node_modules")).unwrap(),
        sandbox.main.join("node_modules")
    );
    assert_eq!(
        sandbox.sh(&sandbox.main.join(".claude"), "find . -type l"),
        "./worktrees/x/node_modules"
    );
    assert_eq!(sandbox.try_remove(&worktree).ok(), "");
    assert_eq!(read(sandbox.main.join("node_modules/pkg/.env")), "A=1");
}

#[test]
fn sparse_paths_narrow_the_worktree_alone() {
    let sandbox = Sandbox::new();
    sandbox.sh(
        &sandbox.main,
        "mkdir docs && touch docs/a && git add . && git commit -qm docs",
    );
    sandbox.claude_settings(json!({"worktree": {"sparsePaths": ["docs"]}}));
    let worktree = sandbox.create("x");
    assert_eq!(sandbox.sh(&worktree, "ls"), "README.md\ndocs");
    assert_eq!(
        sandbox.sh(&sandbox.main, "git checkout -q . && ls"),
        "README.md\ndocs\nsrc"
    );
    assert_eq!(sandbox.list()["worktrees"][0]["state"], "clean");

    write(worktree.join("docs/a"), "edit");
    let before = sandbox.state_of(&worktree);
    sandbox.try_remove(&worktree).ok();
    sandbox.treefence(&sandbox.main, &["restore", "x"]).ok();
    assert_eq!(sandbox.state_of(&worktree), before);
}

#[test]
fn submodules_are_checked_out_without_their_remote_or_shared_config() {
    let sandbox = Sandbox::new();
    let remote = sandbox.add_submodule();
    sandbox.sh(
        &sandbox.main.join("lib"),
        "git submodule -q add ../lib inner && git commit -qm unpushed",
    );
    sandbox.sh(
        &sandbox.main,
        "git commit -qam newer && git config --global --unset protocol.file.allow",
    );
    fs::remove_dir_all(&remote).unwrap();
    let config = read(sandbox.main.join(".git/config"));
    let worktree = sandbox.create("x");
    assert_eq!(read(worktree.join("lib/inner/lib.c")), "1\n");
    assert_eq!(
        sandbox.git(&worktree.join("lib"), &["remote", "get-url", "origin"]),
        remote.to_str().unwrap()
    );
    assert_eq!(read(sandbox.main.join(".git/config")), config);
    assert_eq!(sandbox.list()["worktrees"][0]["state"], "clean");
    sandbox.commit(&worktree.join("lib/inner"), "deep");
    sandbox.sh(
        &worktree.join("lib"),
        "git -C inner switch -q --detach HEAD~",
    );
    assert_eq!(
        sandbox.list()["worktrees"][0]["state_detail"],
        "commits in the submodule lib/modules/inner"
    );
}

#[test]
fn setup_gets_the_name_and_path_and_its_products_are_no_work_until_edited() {
    let sandbox = Sandbox::new();
    sandbox.settings(
        "[worktrees]\nsetup = ['echo noise', 'echo \"$TREEFENCE_NAME $TREEFENCE_PATH $TREEFENCE_MAIN\" > .env']",
    );
    let worktree = sandbox.create("feat/a");
    assert_eq!(
        read(worktree.join(".env")),
        format!("feat+a {} {}\n", worktree.display(), sandbox.main.display())
    );
    assert_eq!(sandbox.list()["worktrees"][0]["state"], "clean");
    write(worktree.join(".env"), "edited");
    assert_eq!(sandbox.list()["worktrees"][0]["state"], "ignored");
}

#[test]
fn setup_comes_from_the_main_checkout_only() {
    let sandbox = Sandbox::new();
    let parent = sandbox.create("parent");
    for file in [
        parent.join(".claude/treefence.toml"),
        sandbox.root.join("config/treefence/treefence.toml"),
    ] {
        write(file, "[worktrees]\nsetup = ['false']");
    }
    sandbox
        .hook("WorktreeCreate", &parent, json!({"name": "child"}))
        .ok();
}

#[test]
fn a_failed_setup_is_reported_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    sandbox.settings("[worktrees]\nsetup = ['echo no such $(echo package) >&2; exit 3']");
    sandbox.try_create("x").fails_with("no such package");
    assert_eq!(
        sandbox.sh(
            &sandbox.main,
            "ls -A .claude/worktrees .git/worktrees | grep -v : || true"
        ),
        ""
    );
    assert!(!sandbox.has_branch("worktree-x"));
}
