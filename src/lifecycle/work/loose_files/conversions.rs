//! Tracked files that git calls unchanged, although a checkout would not bring them back.
//!
//! Git converts a file as it stores it: a clean filter strips a notebook's outputs, and `autocrlf`
//! drops carriage returns. `git status` compares only the converted form.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::index::{Entry, Mode};
use crate::git::Git;
use crate::lifecycle::tree;
use crate::sys::file::path_from;

/// Those of the `unchanged` files whose bytes differ from what git would check out.
pub fn lossy(folder: &Path, git_dir: &Path, unchanged: &[&Entry]) -> Result<Vec<PathBuf>> {
    let converted = converted(folder, git_dir, unchanged)?;
    if converted.is_empty() {
        return Ok(converted);
    }
    let scratch = tempfile::tempdir()?;
    let checkout = Git::in_tree(folder, git_dir)
        .args(["checkout-index", "-z", "--stdin", "--prefix"])
        .arg(scratch.path().join(""))
        .stdin_paths(&converted)?;
    if let Err(error) = checkout.run() {
        tracing::warn!(%error, "what git cannot check out is rescued as it is");
        return Ok(converted);
    }
    let comes_back =
        |path: &PathBuf| tree::have_same_bytes(&folder.join(path), &scratch.path().join(path));
    Ok(converted
        .into_iter()
        .filter(|path| !comes_back(path))
        .collect())
}

/// The files that may differ from their objects. Line ends and encodings change the size, so only
/// a filter can hide a change of the same size.
fn converted(folder: &Path, git_dir: &Path, unchanged: &[&Entry]) -> Result<Vec<PathBuf>> {
    let mut files = unchanged.to_vec();
    files.retain(|entry| matches!(entry.mode, Mode::File | Mode::Executable));
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let objects: String = files.iter().flat_map(|file| [&file.object, "\n"]).collect();
    let sizes = Git::in_tree(folder, git_dir)
        .args(["cat-file", "--batch-check=%(objectsize)", "--buffer"])
        .stdin(objects.as_bytes())?
        .text()?;
    ensure!(
        sizes.lines().count() == files.len(),
        "git did not give the size of every file"
    );
    let attributes = Git::in_tree(folder, git_dir)
        .args(["check-attr", "-z", "--stdin", "filter"])
        .stdin_paths(files.iter().map(|file| &file.path))?
        .bytes()?;
    let fields: Vec<_> = attributes.split(|byte| *byte == 0).collect();
    let filters: HashMap<_, _> = fields
        .chunks_exact(3)
        .map(|fields| (path_from(fields[0]), fields[2]))
        .collect();

    let mut converted = Vec::new();
    for (file, stored_size) in files.iter().zip(sizes.lines()) {
        let size = fs::symlink_metadata(folder.join(&file.path)).map(|found| found.len());
        let may_differ = match filters.get(&file.path).copied() {
            // Git LFS stores the whole file, and checking it out again could mean a download.
            Some(b"lfs") => false,
            Some(b"unspecified" | b"unset") => {
                !size.is_ok_and(|size| stored_size.parse() == Ok(size))
            }
            _ => true,
        };
        if may_differ {
            converted.push(file.path.clone());
        }
    }
    Ok(converted)
}
