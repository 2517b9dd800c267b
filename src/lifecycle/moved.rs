//! Worktrees that are no longer where git has them, because they or the repository were renamed.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::tree;
use crate::checkout::{Checkout, GitDirs};
use crate::files;

/// Gives each of `worktrees` whose folder is gone its present path, if it can be found: in one of
/// the `places` for worktrees, or where it lay before within the `main` checkout.
pub fn follow(worktrees: &mut [Checkout], main: &Path, places: &[PathBuf]) -> Result<()> {
    let mut folders = Vec::new();
    for place in places {
        folders.extend(files::list_if_any(place)?.iter().map(|entry| entry.path()));
    }
    // Removal and restoring keep their unfinished folders under hidden names.
    folders.retain(|folder| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        !name.starts_with(".treefence-")
    });
    for worktree in worktrees {
        let Some(git) = &worktree.git else { continue };
        if tree::may_exist(&worktree.root) {
            continue;
        }
        let old = &worktree.root;
        let tails = old
            .ancestors()
            .skip(1)
            .flat_map(|top| old.strip_prefix(top));
        let mut candidates = tails.map(|tail| main.join(tail)).chain(folders.clone());
        if let Some(found) = candidates.find(|folder| points_to(folder, git)) {
            worktree.root = found;
        }
    }
    Ok(())
}

/// Mends both pointers between a worktree and its git dir, as `git worktree repair` does.
pub fn repair(worktree: &Checkout) -> Result<()> {
    let Some(git) = &worktree.git else {
        return Ok(());
    };
    let root = &worktree.root;
    let is_sound = git.registered_root().as_ref() == Some(root)
        && GitDirs::of(root)?.is_some_and(|found| found.own == git.own);
    if !is_sound && points_to(root, git) {
        files::replace(&root.join(".git"), &git.pointer())?;
        files::replace(&git.own.join("gitdir"), &GitDirs::back_pointer(root))?;
    }
    Ok(())
}

/// Whether the `.git` file in `folder` leads to `git`, or did before the repository moved.
fn points_to(folder: &Path, git: &GitDirs) -> bool {
    let Ok(Some(found)) = GitDirs::of(folder) else {
        return false;
    };
    let has_same_name = found.own.file_name() == git.own.file_name();
    !folder.is_symlink() && (found.own == git.own || has_same_name && !tree::may_exist(&found.own))
}
