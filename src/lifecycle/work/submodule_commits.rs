//! Commits in a worktree's submodules, whose repositories go with the worktree.

use std::path::Path;

use anyhow::Result;

use crate::checkout::GitDirs;
use crate::files;
use crate::git::Git;
use crate::lifecycle::tree;

/// The names of the submodules with commits that neither a remote nor the main checkout's
/// submodule has.
pub fn with_own_commits(git: &GitDirs) -> Result<Vec<String>> {
    let mut names = Vec::new();
    search(git, Path::new(""), &mut names)?;
    Ok(names)
}

/// `name` counts from the `modules` folder. A submodule's name may hold slashes.
fn search(git: &GitDirs, name: &Path, names: &mut Vec<String>) -> Result<()> {
    let folder = git.own.join("modules").join(name);
    if !tree::exists(&folder)? {
        return Ok(());
    }
    if tree::exists(&folder.join("HEAD"))? && tree::exists(&folder.join("objects"))? {
        if has_own_commits(&folder, &git.common.join("modules").join(name))? {
            names.push(name.display().to_string());
        }
        return search(git, &name.join("modules"), names);
    }
    for entry in files::list(&folder)? {
        if entry.file_type()?.is_dir() {
            search(git, &name.join(entry.file_name()), names)?;
        }
    }
    Ok(())
}

fn has_own_commits(git_dir: &Path, original: &Path) -> Result<bool> {
    // With the reflog, since `submodule update` silently moves a detached HEAD off new commits.
    let unpushed = Git::in_git_dir(git_dir)
        .args(["rev-list", "--all", "--reflog", "--not", "--remotes"])
        .bytes()?;
    if unpushed.is_empty() {
        return Ok(false);
    }
    let unknown = Git::in_git_dir(original)
        .args(["rev-list", "--stdin", "--not", "--all"])
        .stdin(&unpushed)?
        .bytes();
    // Git fails if the original lacks one of the commits, or does not exist.
    Ok(!unknown.is_ok_and(|unknown| unknown.is_empty()))
}
