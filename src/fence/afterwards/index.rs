//! What is staged in the main checkout.
//!
//! Git replaces the index by a rename, so a hard link keeps the earlier one at no cost. A new
//! index is not yet a change: `git status` writes one too.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::change::{Change, Subject, git_command};
use super::files::change_time;
use crate::checkout::{GitDirs, records};
use crate::git::Git;
use crate::{sys, text};

/// Calls that run at once may each need their own.
const MOST_KEPT: usize = 3;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct KeptIndex {
    link: PathBuf,
    stamp: String,
}

impl KeptIndex {
    pub(super) fn keep(git: &GitDirs) -> Option<Self> {
        let index = git.common.join("index");
        let stamp = stamp(&index)?;
        let folder = git.own.join(records::IN_GIT_DIR).join("main-index");
        let link = folder.join(&stamp);
        if !link.exists() && git.own.exists() {
            _ = fs::create_dir_all(&folder);
            let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
            let mut older: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
            older.sort_by_cached_key(|path| change_time(path));
            for path in older.iter().rev().skip(MOST_KEPT - 1) {
                _ = fs::remove_file(path);
            }
            _ = fs::hard_link(&index, &link);
        }
        Some(Self { link, stamp })
    }
}

fn stamp(index: &Path) -> Option<String> {
    sys::file::stamp(index).ok()
}

pub(super) fn change(main: &Path, common: &Path, kept: &KeptIndex) -> Option<Change> {
    let index = common.join("index");
    if stamp(&index).as_ref() == Some(&kept.stamp) {
        return None;
    }
    let subject = Subject::Index(main.into());
    if stamp(&kept.link).as_ref() != Some(&kept.stamp) {
        // The link could not be made, or the index was overwritten in place.
        return Some(Change::new(Subject::File(index), None));
    }
    let git = |index: &Path| Git::in_tree(main, common).env("GIT_INDEX_FILE", index);
    let staged = |index: &Path| {
        let listing = git(index).args(["ls-files", "--stage", "-z"]);
        listing.env("LC_ALL", "C").bytes()
    };
    let is_corrupt = match (staged(&kept.link), staged(&index)) {
        (Ok(before), Ok(now)) if before == now => return None,
        (Ok(_), Ok(_)) => false,
        (Ok(_), Err(error)) if says_corrupt(&error) => true,
        // All that is known is that the file has changed.
        _ => return Some(Change::new(Subject::File(index), None)),
    };
    // A tree outlasts the link, which goes with the worktree.
    let undo = || -> Result<String> {
        let folder = tempfile::tempdir()?;
        let copy = folder.path().join("index");
        fs::copy(&kept.link, &copy)?;
        let tree = git(&copy).arg("write-tree").text()?;
        let reset = git_command(main, &["reset", "-q", &tree, "--", "."]);
        if is_corrupt {
            return Ok(format!("rm {} && {reset}", text::quoted(&index)));
        }
        Ok(reset)
    };
    Some(Change::new(subject, undo().ok()))
}

fn says_corrupt(error: &anyhow::Error) -> bool {
    let message = error.to_string();
    message.contains("index file corrupt") || message.contains("index file smaller than expected")
}
