//! Hiding a worktree's memory from git.
//!
//! Memory goes home as uncommitted changes. If `git add -A` put the same notes on the agent's branch, git would
//! refuse to merge that branch. Hidden notes are also safe from `git stash`, `git reset --hard` and `git clean -fd`.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use bstr::ByteSlice;
use tempfile::NamedTempFile;

use super::notes;
use crate::checkout::Checkout;
use crate::files;
use crate::git::{self, Git};

const MARKER: &str =
    "# treefence merges this memory into the main checkout, so it stays out of this branch.\n*\n";

/// Hides what is and will be in `folder`, which is relative to the worktree.
pub(super) fn hide(worktree: &Checkout, folder: &str) -> Result<()> {
    let marker = format!("{folder}/.gitignore");
    let Some(git) = worktree
        .git
        .as_ref()
        .filter(|_| notes::is_direct(&worktree.root, &marker))
    else {
        return Ok(());
    };
    let marker = worktree.root.join(marker);
    if !is_marker(&marker) {
        let own_lines =
            files::optional(fs::read(&marker))?.map(|lines| [lines, b"\n".to_vec()].concat());
        files::replace(
            &marker,
            &[own_lines.unwrap_or_default(), MARKER.into()].concat(),
        )?;
    }
    let tracked = Git::in_tree(&worktree.root, &git.own)
        .args(["ls-files", "-z", "--", folder])
        .paths()?;
    mark(&worktree.root, &git.own, &tracked)
}

fn mark(root: &Path, git_dir: &Path, tracked: &[PathBuf]) -> Result<()> {
    // A sparse checkout takes the second mark off any file that is present.
    for mark in ["--assume-unchanged", "--skip-worktree"]
        .into_iter()
        .filter(|_| !tracked.is_empty())
    {
        Git::in_tree(root, git_dir)
            .args(["update-index", mark, "-z", "--stdin"])
            .stdin_paths(tracked)?
            .run()?;
    }
    Ok(())
}

/// Lets a merge or a rebase overwrite hidden notes that the main checkout has, until they are next edited.
///
/// Git would refuse over changes that `git status` does not show. It goes by the size and time in its index, so the
/// files are added again through a filter that yields the very contents which the index already has.
pub(super) fn let_git_replace<'a>(
    worktree: &Checkout,
    notes: impl IntoIterator<Item = &'a String>,
) -> Result<()> {
    let notes: Vec<_> = notes
        .into_iter()
        .filter(|path| worktree.root.join(path).is_file())
        .collect();
    let Some(dirs) = worktree.git.as_ref().filter(|_| !notes.is_empty()) else {
        return Ok(());
    };
    let git = || Git::in_tree(&worktree.root, &dirs.own).arg("--literal-pathspecs");
    let entries = || {
        git()
            .args(["ls-files", "-z", "--stage", "--"])
            .args(&notes)
            .bytes()
    };
    let before = entries()?;
    let tracked: Option<Vec<_>> = git::records(&before)
        .map(|entry| Some(git::path_from(entry.split_once_str(" 0\t")?.1)))
        .collect();
    // Any stage but 0 is a conflict, and the agent's to resolve.
    let Some(tracked) = tracked.filter(|tracked| !tracked.is_empty()) else {
        return Ok(());
    };
    for path in &tracked {
        // Git distrusts the time of a file that is as young as the index.
        File::open(worktree.root.join(path))?
            .set_modified(SystemTime::now() - Duration::from_secs(2))?;
    }
    let enter_unmarked = || {
        git()
            .args(["update-index", "-z", "--index-info"])
            .stdin(&before)?
            .run()
    };
    enter_unmarked()?;
    let mut attributes = NamedTempFile::new()?;
    attributes.write_all(b"* filter=treefence")?;
    let add = git().args(["-c", "filter.treefence.clean=git cat-file blob :%f", "-c"]);
    let add = add.arg(format!(
        "core.attributesFile={}",
        attributes.path().display()
    ));
    let is_added = add
        .args(["update-index", "-z", "--stdin"])
        .stdin_paths(&tracked)?
        .succeeds();
    // A filter of the repository's own wins over ours, and then the notes have been staged.
    if !is_added || entries()? != before {
        enter_unmarked()?;
    }
    mark(&worktree.root, &dirs.own, &tracked)
}

pub(super) fn is_marker(file: &Path) -> bool {
    file.ends_with(".gitignore") && files::read_text(file).is_ok_and(|text| text.ends_with(MARKER))
}

/// Whether `relative` is or lies in a hidden folder. `git clean -x` takes the marker along with the notes.
pub(super) fn is_hidden(worktree: &Checkout, relative: &str) -> bool {
    let mut markers = Path::new(relative)
        .ancestors()
        .map(|folder| worktree.root.join(folder).join(".gitignore"));
    worktree.git.is_none() || markers.any(|marker| is_marker(&marker))
}

/// Whether git leaves the tracked file alone, because we have hidden it or it is outside a sparse checkout.
pub(super) fn is_skipped(worktree: &Checkout, relative: &str) -> bool {
    worktree.git.as_ref().is_some_and(|git| {
        let git = Git::in_tree(&worktree.root, &git.own).arg("--literal-pathspecs");
        git.args(["ls-files", "-t", "--", relative])
            .bytes()
            .is_ok_and(|line| line.starts_with(b"S"))
    })
}
