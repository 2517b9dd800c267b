//! Hiding a worktree's memory from git.
//!
//! Memory is merged into main as uncommitted changes. If `git add -A` put the same notes on the
//! agent's branch, git would refuse to merge that branch. Hidden notes are also safe from `git
//! stash`, `git reset --hard` and `git clean -fd`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::Result;
use bstr::ByteSlice;

use super::notes;
use crate::checkout::Checkout;
use crate::files;
use crate::git::{self, Git};

const MARKER: &str =
    "# treefence merges this memory into the main checkout, so it stays out of this branch.\n*\n";

/// Hides the untracked files in `folders`, which are relative to the worktree, and the `wanted`
/// tracked ones. Marking is costly: to write a new index, git reads every file again.
pub(super) fn hide(
    worktree: &Checkout,
    folders: &[&str],
    wanted: impl Fn(&str) -> bool,
) -> Result<()> {
    if worktree.git.is_none() || folders.is_empty() {
        return Ok(());
    }
    for folder in folders {
        let marker = format!("{folder}/.gitignore");
        let file = worktree.root.join(&marker);
        if is_marker(&file) || !notes::is_reached_without_links(&worktree.root, &marker) {
            continue;
        }
        let contents = match files::optional(fs::read(&file))? {
            Some(own_lines) => [&own_lines, b"\n".as_slice(), MARKER.as_bytes()].concat(),
            None => MARKER.into(),
        };
        files::replace(&file, &contents)?;
    }
    mark_in(worktree, folders, |path| {
        wanted(path) || path.ends_with("/.gitignore")
    })
}

/// Marks the `wanted` tracked files in `folders` that are not hidden yet.
pub(super) fn mark_in(
    worktree: &Checkout,
    folders: &[&str],
    wanted: impl Fn(&str) -> bool,
) -> Result<()> {
    let mut files = tracked(worktree, folders)?;
    files.retain(|file| !file.is_hidden && wanted(&file.path));
    mark(
        worktree,
        &Vec::from_iter(files.into_iter().map(|file| file.path)),
    )
}

/// Keeps changes to these tracked files out of `git status` and `git add`.
pub(super) fn mark(worktree: &Checkout, paths: &[String]) -> Result<()> {
    // A sparse checkout takes the second mark off any file that is present.
    run_on(worktree, &["update-index", "--assume-unchanged"], paths)?;
    run_on(worktree, &["update-index", "--skip-worktree"], paths)
}

/// Gives hidden files the contents that the index has, so that git is free to replace them.
pub(super) fn reset(worktree: &Checkout, paths: &[String]) -> Result<()> {
    run_on(worktree, &["update-index", "--no-skip-worktree"], paths)?;
    run_on(worktree, &["checkout-index", "--force", "--index"], paths)
}

fn run_on(worktree: &Checkout, command: &[&str], paths: &[String]) -> Result<()> {
    match &worktree.git {
        Some(git) if !paths.is_empty() => Git::in_tree(&worktree.root, &git.own)
            .args(command)
            .args(["-z", "--stdin"])
            .stdin_paths(paths)?
            .run(),
        _ => Ok(()),
    }
}

pub(super) struct Tracked {
    pub path: String,
    pub is_hidden: bool,
}

/// The tracked files in `folders`, except those with a conflict, which are the agent's to resolve.
pub(super) fn tracked(worktree: &Checkout, folders: &[&str]) -> Result<Vec<Tracked>> {
    let mut files = Vec::new();
    for (tag, path) in list(worktree, folders)? {
        if !tag.eq_ignore_ascii_case(&b'M') {
            let is_hidden = tag == b'S' || tag.is_ascii_lowercase();
            files.push(Tracked { path, is_hidden });
        }
    }
    Ok(files)
}

/// The files in `folders` that have a conflict.
pub(super) fn unmerged(worktree: &Checkout, folders: &[&str]) -> Result<BTreeSet<String>> {
    let files = list(worktree, folders)?.into_iter();
    let unmerged = files.filter(|(tag, _)| tag.eq_ignore_ascii_case(&b'M'));
    Ok(unmerged.map(|(_, path)| path).collect())
}

/// The tag is `M` for a conflict, `S` for a skipped file, and in lower case if assumed unchanged.
fn list(worktree: &Checkout, folders: &[&str]) -> Result<Vec<(u8, String)>> {
    let Some(git) = &worktree.git else {
        return Ok(Vec::new());
    };
    let output = Git::in_tree(&worktree.root, &git.own)
        .args(["ls-files", "-z", "-v", "--"])
        .args(folders)
        .bytes()?;
    // A file whose name is not UTF-8 is not treated as a note.
    let parse = |record: &[u8]| Some((record[0], record.get(2..)?.to_str().ok()?.to_owned()));
    Ok(git::records(&output).filter_map(parse).collect())
}

/// A file that cannot be read is not taken for ours.
pub(super) fn is_marker(file: &Path) -> bool {
    file.ends_with(".gitignore") && files::read_text(file).is_ok_and(|text| text.ends_with(MARKER))
}

/// Whether `relative` is or lies in a hidden folder.
pub(super) fn is_hidden(worktree: &Checkout, relative: &str) -> bool {
    let mut markers = Path::new(relative)
        .ancestors()
        .map(|folder| worktree.root.join(folder).join(".gitignore"));
    worktree.git.is_none() || markers.any(|marker| is_marker(&marker))
}
