//! Hashes that tell whether a worktree has changed since a rescue was taken.

use std::fs;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::checkout::{Checkout, records};
use crate::files;
use crate::git::Git;
use crate::lifecycle::tree;
use crate::lifecycle::work::LooseFiles;

/// A hash of HEAD, the staged files, and the rest of the worktree's git dir.
pub fn git_state(worktree: &Checkout) -> Result<String> {
    let git_dir = &worktree.git.as_ref().context("a copy has no git dir")?.own;
    let git = || Git::in_git_dir(git_dir);
    let mut state = git().args(["ls-files", "-z", "--stage"]).bytes()?;
    state.extend(git().resolve("HEAD")?.unwrap_or_default().bytes());
    // Git rewrites an index even when nothing in it changes.
    let is_left_out = |name: &str| ["index", "locked", records::IN_GIT_DIR].contains(&name);
    let walk = WalkDir::new(git_dir).min_depth(1).sort_by_file_name();
    let walk = walk.into_iter();
    for entry in walk.filter_entry(|entry| !is_left_out(&entry.file_name().to_string_lossy())) {
        let entry = entry?;
        if entry.file_type().is_file() {
            let relative = entry.path().strip_prefix(git_dir)?;
            state.extend(tree::fingerprint(relative, &fs::symlink_metadata(entry.path())?).bytes());
        }
    }
    Ok(files::name_for(state))
}

pub fn files_state(loose: &LooseFiles) -> String {
    let mut state = String::new();
    for path in loose.to_rescue() {
        match loose.fingerprints.get(path) {
            Some(fingerprint) => state += fingerprint,
            None => state += &tree::key(path),
        }
    }
    files::name_for(state)
}
