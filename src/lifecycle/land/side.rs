//! One side of a landing: the worktree, or the target.

use anyhow::{Context, Result, bail, ensure};

use crate::checkout::{Checkout, GitDirs, name_of};
use crate::git::Git;
use crate::lifecycle::loose_work::git_dirs;
use crate::lifecycle::work::unfinished_operation;

pub struct Side<'a> {
    pub checkout: &'a Checkout,
    pub dirs: &'a GitDirs,
    pub name: String,
}

impl<'a> Side<'a> {
    /// Fails for a checkout that is in the middle of a git operation.
    pub fn settled(checkout: &'a Checkout) -> Result<Self> {
        let (dirs, name) = (git_dirs(checkout)?, name_of(checkout));
        let root = checkout.root.display();
        if let Some(operation) = unfinished_operation(&dirs.own)? {
            bail!("{root} has an unfinished {operation}; finish or abort it first");
        }
        let side = Self {
            checkout,
            dirs,
            name,
        };
        let unmerged = side.git().args(["ls-files", "--unmerged"]).bytes()?;
        ensure!(
            unmerged.is_empty(),
            "{root} has conflicts; resolve them first"
        );
        Ok(side)
    }

    pub fn git(&self) -> Git {
        Git::in_tree(&self.checkout.root, &self.dirs.own)
    }

    pub fn head(&self) -> Result<String> {
        let head = self.git().resolve("HEAD")?;
        head.with_context(|| format!("{} has no commit yet", self.name))
    }

    /// Its branch or else its commit, as one word of a command.
    pub fn revision(&self) -> Result<String> {
        let name = self
            .git()
            .args(["rev-parse", "--abbrev-ref=strict", "HEAD"])
            .text()?;
        if name == "HEAD" {
            return self.head();
        }
        Ok(shell_words::quote(&name).into_owned())
    }

    pub fn tree_of(&self, commit: &str) -> Result<String> {
        self.git()
            .args(["rev-parse", &format!("{commit}^{{tree}}")])
            .text()
    }
}
