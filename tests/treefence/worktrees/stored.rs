//! A repository in which treefence 0.1.0 stored a rescue and an origin record.
//!
//! `tests/stored/README.md` says how the sample was made.

use std::path::{Path, PathBuf};

use crate::support::Sandbox;
use crate::support::fixture::{column, read};

fn unpack(sandbox: &Sandbox) -> PathBuf {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/repository.tar.gz");
    sandbox.sh(
        &sandbox.tmp,
        &format!("tar -xzf '{}' --no-same-owner", sample.display()),
    );
    sandbox.tmp.join("repo")
}

#[test]
fn a_rescue_of_format_1_comes_back_whole() {
    let sandbox = Sandbox::new();
    let main = unpack(&sandbox);
    sandbox.git(&main, &["gc", "-q", "--prune=now"]);
    let list = sandbox.treefence(&main, &["list", "--json"]).json();
    assert_eq!(column(&list["rescues"], "id"), ["feat+a@1"]);
    sandbox.treefence(&main, &["restore", "feat/a"]).ok();
    let worktree = main.join(".claude/worktrees/feat+a");
    assert_eq!(
        sandbox.sh(
            &worktree,
            "git status -sb --ignored; git show :a; git log --walk-reflogs -2 --format=%s"
        ),
        "## worktree-feat+a\n D README\nAM a\n?? link\n!! .env\nstaged\namended\nfirst"
    );
    assert_eq!(read(worktree.join("link")), "edited\n");
    sandbox.treefence(&main, &["drop", "feat/a"]).ok();
    assert_eq!(sandbox.git(&main, &["for-each-ref", "refs/treefence"]), "");
}

#[test]
fn an_origin_record_of_format_1_still_tells_what_setup_made() {
    let sandbox = Sandbox::new();
    let main = unpack(&sandbox);
    assert!(
        main.join(".claude/worktrees/furnished/made-by-setup")
            .exists()
    );
    let list = sandbox.treefence(&main, &["list", "--json"]).json();
    assert_eq!(column(&list["worktrees"], "state"), ["clean"]);
}
