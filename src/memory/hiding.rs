//! Hiding a worktree's memory from git.
//!
//! Memory goes home as uncommitted changes. If `git add -A` put the same notes on the agent's branch, git would
//! refuse to merge that branch. Hidden notes are also safe from `git stash`, `git reset --hard` and `git clean -fd`.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::notes;
use crate::checkout::Checkout;
use crate::files;
use crate::git::Git;

const MARKER: &str =
    "# treefence merges this memory into the main checkout, so it stays out of this branch.\n*\n";

/// Hides what is and will be in `folder`, which is relative to the worktree.
pub(super) fn hide(worktree: &Checkout, folder: &str) -> Result<()> {
    let marker = format!("{folder}/.gitignore");
    let Some(git) = worktree.git.as_ref().filter(|_| notes::is_direct(&worktree.root, &marker)) else {
        return Ok(());
    };
    let marker = worktree.root.join(marker);
    if !is_marker(&marker) {
        let own_lines = files::optional(fs::read(&marker))?.map(|lines| [lines, b"\n".to_vec()].concat());
        files::replace(&marker, &[own_lines.unwrap_or_default(), MARKER.into()].concat())?;
    }
    let git = || Git::in_tree(&worktree.root, &git.own);
    let tracked = git().args(["ls-files", "-z", "--", folder]).paths()?;
    // A sparse checkout takes the second mark off any file that is present.
    for mark in ["--assume-unchanged", "--skip-worktree"].into_iter().filter(|_| !tracked.is_empty()) {
        git().args(["update-index", mark, "-z", "--stdin"]).stdin_paths(&tracked)?.run()?;
    }
    Ok(())
}

pub(super) fn is_marker(file: &Path) -> bool {
    file.ends_with(".gitignore") && files::read_text(file).is_ok_and(|text| text.ends_with(MARKER))
}

/// Whether `relative` is or lies in a hidden folder. `git clean -x` takes the marker along with the notes.
pub(super) fn is_hidden(worktree: &Checkout, relative: &str) -> bool {
    let mut markers =
        Path::new(relative).ancestors().map(|folder| worktree.root.join(folder).join(".gitignore"));
    worktree.git.is_none() || markers.any(|marker| is_marker(&marker))
}

/// Whether git leaves the tracked file alone, because we have hidden it or it is outside a sparse checkout.
pub(super) fn is_skipped(worktree: &Checkout, relative: &str) -> bool {
    worktree.git.as_ref().is_some_and(|git| {
        let listing = Git::in_tree(&worktree.root, &git.own).args([
            "--literal-pathspecs",
            "ls-files",
            "-t",
            "--",
            relative,
        ]);
        listing.bytes().is_ok_and(|line| line.starts_with(b"S"))
    })
}
