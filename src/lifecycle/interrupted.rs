//! What a git that was killed during a creation leaves in the way of the next try.

use std::fs;

use anyhow::Result;
use walkdir::WalkDir;

use super::lock::Lock;
use super::project::Project;
use super::tree;
use crate::checkout::{Checkout, GitDirs};
use crate::files;

/// Deletes the git dirs that `git worktree add` did not finish for us.
pub fn clear_registrations(project: &Project) -> Result<()> {
    let _lock = project.lock_repository()?;
    let common = project.here.repository();
    for entry in files::list_if_any(&common.join("worktrees"))? {
        let git = GitDirs {
            own: entry.path(),
            common: common.to_path_buf(),
        };
        let lock = files::read_text(&git.own.join("locked")).map(|text| Lock::parse(text.trim()));
        if !matches!(lock, Ok(Lock::Creating(holder)) if !holder.is_alive()) {
            continue;
        }
        // Git writes `commondir` last, and while it is empty no other worktree can be added.
        let commondir = files::optional(fs::metadata(git.own.join("commondir")))?;
        if commondir.is_none_or(|file| file.len() == 0) {
            if let Some(root) = git.registered_root()
                && !root.join(".git").is_dir()
            {
                tree::delete(&root.join(".git"))?;
            }
            tree::delete(&git.own)?;
        }
    }
    Ok(())
}

/// Deletes git's lock files in the git dir of a worktree that was never handed out.
pub fn clear_lock_files(worktree: &Checkout) -> Result<()> {
    let Some(git) = &worktree.git else {
        return Ok(());
    };
    for entry in WalkDir::new(&git.own) {
        let entry = entry?;
        if entry.file_type().is_file() && entry.path().extension() == Some("lock".as_ref()) {
            tree::delete(entry.path())?;
        }
    }
    Ok(())
}
