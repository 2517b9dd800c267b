//! The few small files through which git ties a checkout to its repository.

use std::io::ErrorKind::{InvalidFilename, PermissionDenied};
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::paths;
use crate::files;
use crate::git::{self, Git};
use crate::sys::file::path_from;

/// Where Claude Code puts worktrees, below the main checkout.
pub const AGENT_WORKTREES: &str = ".claude/worktrees";
const POINTER_LIMIT: u64 = 8 << 10;
const CONFIG_LIMIT: u64 = 4 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GitDirs {
    /// Holds this checkout's HEAD and index.
    pub own: PathBuf,
    /// Holds what all checkouts share. The same as `own` for a main checkout.
    pub common: PathBuf,
}

impl GitDirs {
    /// Follows `folder/.git`. It is an error if that is something which git would hang on or refuse
    /// to read.
    pub fn of(folder: &Path) -> io::Result<Option<Self>> {
        let dot_git = folder.join(".git");
        let name = |error: io::Error| {
            io::Error::new(error.kind(), format!("{}: {error}", dot_git.display()))
        };
        let metadata = match files::optional(fs::metadata(&dot_git)) {
            Ok(Some(metadata)) => metadata,
            Ok(None) => return Ok(None),
            // Git, too, searches on above a folder that it cannot enter or name.
            Err(error) if matches!(error.kind(), PermissionDenied | InvalidFilename) => {
                return Ok(None);
            }
            Err(error) => return Err(name(error)),
        };
        if metadata.is_dir() {
            return Ok(Some(Self::from_git_dir(paths::resolve(&dot_git))));
        }
        let pointer = files::read(&dot_git, POINTER_LIMIT).map_err(name)?;
        Ok(Self::named_by(&pointer).map(|target| Self::from_git_dir(target_of(folder, target))))
    }

    /// The path that the text of a `.git` file names. It may be relative to the file's folder.
    pub fn named_by(pointer: &[u8]) -> Option<&[u8]> {
        Some(pointer.strip_prefix(b"gitdir:")?.trim_ascii())
    }

    pub fn from_git_dir(own: PathBuf) -> Self {
        let common = match files::read(&own.join("commondir"), POINTER_LIMIT) {
            Ok(target) => target_of(&own, &target),
            // A pruned worktree still points at `<common>/worktrees/<name>`.
            Err(_) => match own
                .parent()
                .filter(|parent| parent.ends_with("worktrees") && !own.exists())
            {
                Some(worktrees) => worktrees.parent().unwrap_or(worktrees).to_path_buf(),
                None => own.clone(),
            },
        };
        Self { own, common }
    }

    pub fn is_linked(&self) -> bool {
        self.own != self.common
    }

    /// `None` on a detached HEAD.
    pub fn branch(&self) -> Result<Option<String>> {
        branch(&self.own)
    }

    /// The text of the worktree's `.git` file.
    pub fn pointer(&self) -> Vec<u8> {
        [b"gitdir: ", &*git::spelling(&self.own), b"\n"].concat()
    }

    /// The text of the file `gitdir`, by which a git dir names the worktree at `root`.
    pub fn back_pointer(root: &Path) -> Vec<u8> {
        [&*git::spelling(&root.join(".git")), b"\n"].concat()
    }

    /// Where git believes that this linked worktree is.
    pub fn registered_root(&self) -> Option<PathBuf> {
        let dot_git = files::read(&self.own.join("gitdir"), POINTER_LIMIT).ok()?;
        let dot_git = self.own.join(path_from(dot_git.trim_ascii()));
        Some(path_clean::clean(dot_git.parent()?))
    }

    pub fn is_bare(&self) -> bool {
        self.setting("[core]", "bare")
            .is_some_and(|value| value == "true")
    }

    pub fn uses_sha256(&self) -> bool {
        self.setting("[extensions]", "objectformat")
            .is_some_and(|value| value == "sha256")
    }

    /// The main checkout of the repository that the worktree at `root` is linked to.
    pub(super) fn main_checkout(&self, root: &Path) -> Option<PathBuf> {
        if self.common.ends_with(".git") {
            let parent = self.common.parent()?;
            // A stray `core.bare = true` must not lift the guard from a checkout that has an index.
            if self.common.join("index").exists() || !self.is_bare() {
                return Some(parent.to_path_buf());
            }
            return None;
        }
        if let Some(folder) = self.setting("[core]", "worktree") {
            return Some(paths::resolve(&self.common.join(folder)));
        }
        if self.is_bare() {
            return None;
        }
        // A separate git dir does not name its checkout, but a worktree often lies inside it.
        let is_main =
            |folder: &&Path| matches!(Self::of(folder), Ok(Some(git)) if git.own == self.common);
        root.ancestors()
            .skip(1)
            .find(is_main)
            .map(Path::to_path_buf)
    }

    /// One of the values that git itself writes.
    fn setting(&self, header: &str, key: &str) -> Option<String> {
        let config = files::read(&self.common.join("config"), CONFIG_LIMIT).ok()?;
        let config = String::from_utf8_lossy(&config);
        let section = config
            .lines()
            .map(str::trim)
            .skip_while(|line| *line != header)
            .skip(1);
        let mut pairs = section
            .take_while(|line| !line.starts_with('['))
            .filter_map(|line| line.split_once('='));
        let (_, value) = pairs.find(|(name, _)| name.trim().eq_ignore_ascii_case(key))?;
        Some(value.trim().trim_matches('"').to_owned())
    }
}

/// The branch that HEAD in `git_dir` is on. `None` if it is detached.
pub fn branch(git_dir: &Path) -> Result<Option<String>> {
    let file = git_dir.join("HEAD");
    let head = files::read(&file, POINTER_LIMIT)
        .with_context(|| format!("cannot read {}", file.display()))?;
    let mut head = String::from_utf8_lossy(&head).replace("ref: ", "");
    // The reftable format keeps HEAD in a binary table.
    if head.trim() == "refs/heads/.invalid" {
        let name = Git::in_git_dir(git_dir).args(["symbolic-ref", "--quiet", "HEAD"]);
        head = name.query_text()?.unwrap_or_default();
    }
    Ok(head.trim().strip_prefix("refs/heads/").map(str::to_owned))
}

/// The path in a pointer file, which may be relative to `base`.
fn target_of(base: &Path, text: &[u8]) -> PathBuf {
    paths::resolve_from(base, &path_from(text.trim_ascii()))
}
