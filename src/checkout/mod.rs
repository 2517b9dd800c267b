//! The worktree, the main checkout and the siblings, read from git's files.
//!
//! A linked worktree has a `.git` file that names its own git dir. That folder names the shared git
//! dir in `commondir`, and the worktree in `gitdir`. A [`Checkout`] is found by following these
//! from a folder upwards, and a [`Territory`] says whose any path is. Starting git would cost more
//! than the whole hook may, and git's answers depend on variables that an agent sets.

pub mod copies;
mod git_files;
mod moved;
pub mod names;
pub mod paths;
pub mod records;
mod territory;

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
pub use git_files::{AGENT_WORKTREES, GitDirs, branch};
pub use names::{folder_for, name_of};
use serde::{Deserialize, Serialize};
pub use territory::{Place, Territory};

use crate::files;

/// A folder of working files: a main checkout, a linked worktree, or a copy made with other version
/// control.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkout {
    pub root: PathBuf,
    /// The repository's main checkout. A bare repository has none, and with a separate git dir it
    /// may be unknown.
    pub main: Option<PathBuf>,
    /// `None` for a copy.
    pub git: Option<GitDirs>,
}

impl Checkout {
    /// The checkout that an agent standing in `cwd` works in.
    ///
    /// A worktree wins over the submodules and repositories inside it: they are no way out.
    pub fn around(cwd: &Path) -> io::Result<Option<Self>> {
        Self::around_resolved(&paths::resolve(cwd))
    }

    pub fn around_resolved(cwd: &Path) -> io::Result<Option<Self>> {
        let mut innermost = None;
        for folder in cwd.ancestors() {
            match Self::at(folder)? {
                Some(checkout) if checkout.is_worktree() => return Ok(Some(checkout)),
                found => innermost = innermost.or(found),
            }
        }
        let mut copies = copies::all().into_iter().map(Self::from);
        Ok(copies
            .find(|copy| paths::below(cwd, &copy.root).is_some())
            .or(innermost))
    }

    /// The git checkout whose top is exactly `folder`, which must be resolved.
    pub fn at(folder: &Path) -> io::Result<Option<Self>> {
        let Some(git) = GitDirs::of(folder)? else {
            return Ok(None);
        };
        let git = moved::follow(git, folder);
        let main = if git.is_linked() {
            git.main_checkout(folder)
        } else {
            Some(folder.to_path_buf())
        };
        Ok(Some(Self {
            root: folder.to_path_buf(),
            main,
            git: Some(git),
        }))
    }

    /// The worktree that `cwd` was part of, if this is its main checkout and only its folder is
    /// left.
    pub fn vanished_worktree(&self, cwd: &Path) -> Option<Self> {
        let folder = self.root.join(AGENT_WORKTREES);
        let name = cwd.strip_prefix(&folder).ok()?.iter().next()?;
        let common = self.git.as_ref()?.common.clone();
        let git = GitDirs {
            own: common.join("worktrees").join(name),
            common,
        };
        Some(Self {
            root: folder.join(name),
            main: self.main.clone(),
            git: Some(git),
        })
    }

    /// The worktree that an agent who starts in `cwd` is meant to have, even if it is only a folder.
    pub fn meant_for(cwd: &Path) -> io::Result<Option<Self>> {
        let cwd = paths::resolve(cwd);
        Ok(match Self::around_resolved(&cwd)? {
            Some(checkout) if !checkout.is_worktree() => checkout.vanished_worktree(&cwd),
            worktree => worktree,
        })
    }

    /// Whether the checkout is still there. A folder without its `.git` is not.
    pub fn exists(&self) -> bool {
        self.git.as_ref().map_or_else(
            || self.root.exists(),
            |git| git.own.exists() && self.root.join(".git").exists(),
        )
    }

    /// Whether this is a linked worktree or a copy, as opposed to a main checkout.
    pub fn is_worktree(&self) -> bool {
        self.git.as_ref().is_none_or(GitDirs::is_linked)
    }

    /// The same path for every checkout of one repository: the shared git dir, or a copy's
    /// original.
    pub fn repository(&self) -> &Path {
        self.git
            .as_ref()
            .map(|git| git.common.as_path())
            .or(self.main.as_deref())
            .unwrap_or(&self.root)
    }

    /// The folder whose `.claude` holds the repository's settings: the main checkout, or else the
    /// one above the git dir.
    pub fn project(&self) -> &Path {
        self.main
            .as_deref()
            .or(self.repository().parent())
            .unwrap_or(&self.root)
    }

    /// `None` on a detached HEAD, and if HEAD cannot be read.
    pub fn branch(&self) -> Option<String> {
        self.git.as_ref()?.branch().ok()?
    }

    /// The branch of the main checkout.
    pub fn main_branch(&self) -> Option<String> {
        git_files::branch(&self.git.as_ref()?.common).ok()?
    }

    /// Every worktree of this repository, this one included, and those whose folder is gone too.
    pub fn worktrees(&self) -> Result<Vec<Self>> {
        let Some(git) = &self.git else {
            let copies = copies::all().into_iter().map(Self::from);
            return Ok(copies.filter(|copy| copy.main == self.main).collect());
        };
        let mut worktrees = Vec::new();
        for entry in files::list_if_any(&git.common.join("worktrees"))? {
            let git = GitDirs {
                own: entry.path(),
                common: git.common.clone(),
            };
            if let Some(root) = git.registered_root() {
                worktrees.push(self.sibling(root, git));
            }
        }
        Ok(worktrees)
    }

    /// Another worktree of the same repository.
    fn sibling(&self, root: PathBuf, git: GitDirs) -> Self {
        Self {
            root,
            main: self.main.clone(),
            git: Some(git),
        }
    }
}

impl From<copies::Entry> for Checkout {
    fn from(copy: copies::Entry) -> Self {
        Self {
            root: copy.root,
            main: Some(copy.main),
            git: None,
        }
    }
}
