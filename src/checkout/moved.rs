//! A worktree whose `.git` file points nowhere, because the repository was moved, or is mounted at
//! another path in a container.

use std::fs;
use std::path::Path;

use super::git_files::{AGENT_WORKTREES, GitDirs};

/// `git`, or the git dirs that the worktree at `root` has in the repository's new place.
pub fn follow(git: GitDirs, root: &Path) -> GitDirs {
    if !git.is_linked() || git.common.exists() {
        return git;
    }
    find(&git, root).unwrap_or(git)
}

fn find(old: &GitDirs, root: &Path) -> Option<GitDirs> {
    let name = old.own.file_name()?;
    let in_repository = |common: &Path| GitDirs {
        own: common.join("worktrees").join(name),
        common: common.to_path_buf(),
    };
    // What moved together kept its layout, so some end of the old path fits on to the new one.
    for folder in root.ancestors().skip(1) {
        for old_top in old.common.ancestors().skip(1) {
            let git = in_repository(&folder.join(old.common.strip_prefix(old_top).ok()?));
            let is_nested = root.starts_with(folder.join(AGENT_WORKTREES));
            if git.own.is_dir() || (is_nested && git.common.is_dir()) {
                return Some(git);
            }
        }
    }
    // The main checkout alone was renamed, and still knows where the worktree is.
    let beside = fs::read_dir(old.common.parent()?.parent()?).ok()?.flatten();
    beside
        .map(|entry| in_repository(&entry.path().join(".git")))
        .find(|git| git.registered_root().as_deref() == Some(root))
}
