//! What git knows of one checkout's files: the index, and how the files differ from it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bstr::ByteSlice;

use crate::git::{self, Git};
use crate::lifecycle::tree::{self, Copier};
use crate::sys::file::path_from;

pub struct Entry {
    pub path: PathBuf,
    pub object: String,
    pub mode: Mode,
    /// Marked `assume-unchanged` or `skip-worktree`, so that `git status` does not look at it.
    pub is_unwatched: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    File,
    Executable,
    Link,
    Submodule,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Difference {
    Changed,
    Untracked,
    Ignored,
}

/// The entries of the index, less those outside a sparse checkout.
pub fn entries(folder: &Path, git_dir: &Path) -> Result<Vec<Entry>> {
    let listing = Git::in_tree(folder, git_dir)
        .args(["ls-files", "-z", "-v", "--stage"])
        .bytes()?;
    let mut entries = Vec::new();
    for record in git::records(&listing) {
        let (tag, entry) = parse(record).context("git listed a file in an unknown form")?;
        if tag != "S" || tree::may_exist(&folder.join(&entry.path)) {
            entries.push(entry);
        }
    }
    Ok(entries)
}

/// Reads `TAG MODE OBJECT STAGE\tPATH`.
fn parse(record: &[u8]) -> Option<(&str, Entry)> {
    let (details, path) = record.split_once_str("\t")?;
    let mut details = details.to_str().ok()?.split(' ');
    let tag = details.next()?;
    let mode = match details.next()? {
        "100755" => Mode::Executable,
        "120000" => Mode::Link,
        "160000" => Mode::Submodule,
        _ => Mode::File,
    };
    let entry = Entry {
        path: path_from(path),
        object: details.next()?.to_owned(),
        mode,
        is_unwatched: !matches!(tag, "H" | "M"),
    };
    Some((tag, entry))
}

/// `git status`, made to look at the `unwatched` files too by way of a scratch index. A folder
/// stands for all that is in it. Unless `only` is empty, git looks at no other paths.
pub fn differences(
    folder: &Path,
    git_dir: &Path,
    unwatched: &[&Path],
    only: &[PathBuf],
) -> Result<Vec<(PathBuf, Difference)>> {
    let mut status = Git::in_tree(folder, git_dir);
    let scratch;
    if !unwatched.is_empty() {
        scratch = tempfile::tempdir()?;
        let index = scratch.path().join("index");
        Copier::new(git_dir, scratch.path()).copy(Path::new("index"))?;
        for flag in ["--no-assume-unchanged", "--no-skip-worktree"] {
            Git::in_tree(folder, git_dir)
                .env("GIT_INDEX_FILE", &index)
                .args(["update-index", flag, "-z", "--stdin"])
                .stdin_paths(unwatched)?
                .run()?;
        }
        status = status.env("GIT_INDEX_FILE", &index);
    }
    let output = status
        // Under other values git could overlook an edit.
        .config("core.checkStat", "default")
        .config("core.trustctime", "true")
        .args(["status", "--porcelain", "-z", "--no-renames"])
        .args(["--untracked-files=normal", "--ignored=matching"])
        .arg("--ignore-submodules=dirty")
        .narrowed_to(only)
        .bytes()?;
    git::records(&output).map(parse_difference).collect()
}

fn parse_difference(record: &[u8]) -> Result<(PathBuf, Difference)> {
    let (code, path) = record
        .split_at_checked(3)
        .context("git printed a status in an unknown form")?;
    let difference = match code[0] {
        b'!' => Difference::Ignored,
        b'?' => Difference::Untracked,
        _ => Difference::Changed,
    };
    Ok((path_from(path).components().collect(), difference))
}

/// The staged paths, which are all that is left of a worktree's files once its folder is gone.
pub fn staged(git_dir: &Path) -> Result<Vec<PathBuf>> {
    if !tree::exists(&git_dir.join("index"))? {
        return Ok(Vec::new());
    }
    Git::in_git_dir(git_dir)
        .args(["diff", "--cached", "--name-only", "--no-renames", "-z"])
        .arg("--ignore-submodules=none")
        .paths()
}
