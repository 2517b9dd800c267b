//! Who wants a worktree removed, and what stands in their way.

use std::fs;

use anyhow::Result;

use super::lock::Lock;
use super::project::Project;
use super::tree;
use super::work::{State, Work};
use crate::checkout::{Checkout, GitDirs};
use crate::files;
use crate::protocol::Caller;
use crate::sys::mounts;

/// Who wants the worktree gone, which decides what may stand in the way.
#[derive(Clone, Copy)]
pub enum Remover<'a> {
    /// Claude Code, which may override its own lock.
    Client(&'a Caller),
    /// A worktree that takes over the place and the branch of one whose folder is gone.
    Successor(Option<&'a Caller>),
    /// A person, who has been told of any lock.
    Person,
    /// `treefence prune`, which leaves a worktree alone if it holds more than ignored files.
    Prune,
    /// The end of the subagent that it was made for, which leaves any work where it is.
    AgentsEnd(&'a Caller),
}

impl<'a> Remover<'a> {
    pub(super) fn caller(self) -> Option<&'a Caller> {
        match self {
            Self::Client(caller) | Self::AgentsEnd(caller) => Some(caller),
            Self::Successor(caller) => caller,
            Self::Person | Self::Prune => None,
        }
    }

    /// Whether a worktree with this work may go.
    pub(super) fn may_take(self, worktree: &Checkout, work: &Work) -> bool {
        match self {
            _ if work.is_empty() => true,
            // A copy has no rescue.
            _ if worktree.git.is_none() => false,
            Self::Client(_) | Self::Successor(_) | Self::Person => true,
            Self::Prune => work.state() == State::Ignored,
            Self::AgentsEnd(_) => false,
        }
    }

    fn overrides(self, lock: &Lock) -> bool {
        match (self, lock) {
            (Self::Person, _) | (Self::Successor(_), Lock::Client(_)) => true,
            (Self::Client(_), Lock::Client(holder)) if holder.is_the_client() => true,
            _ => lock.is_dead(),
        }
    }
}

/// Why `worktree` must stay whatever it holds.
pub(super) fn obstacle(
    project: &Project,
    worktree: &Checkout,
    remover: Remover,
) -> Result<Option<String>> {
    if let Some(lock) = Lock::of(worktree)?
        && !remover.overrides(&lock)
    {
        return Ok(Some(format!("is {}", lock.describe())));
    }
    let root = &worktree.root;
    if !tree::exists(root)? {
        let is_sweep = matches!(remover, Remover::Prune | Remover::AgentsEnd(_));
        let folder = root.parent().unwrap_or(root);
        if is_sweep && !folder.starts_with(&project.root) && !tree::exists(folder)? {
            let folder = folder.display();
            return Ok(Some(format!("may have moved, since {folder} is gone too")));
        }
        return Ok(None);
    }
    if is_replaced(worktree)? {
        return Ok(Some("has been replaced by something else".into()));
    }
    if let Some(point) = mounts::first_in(root)? {
        return Ok(Some(format!("has a mount at {}", point.display())));
    }
    let others = project.worktrees()?.into_iter().map(|other| other.root);
    for other in others.chain([project.root.clone()]) {
        if other != *root && other.starts_with(root) && tree::exists(&other)? {
            let other = other.display();
            return Ok(Some(format!("has the checkout {other} inside it")));
        }
    }
    Ok(None)
}

/// Whether a link or another checkout has taken the worktree's place.
pub(super) fn is_replaced(worktree: &Checkout) -> Result<bool> {
    if worktree.root.is_symlink() {
        return Ok(true);
    }
    // `GitDirs::of` takes a `.git` that it may not look at for a missing one.
    files::optional(fs::symlink_metadata(worktree.root.join(".git")))?;
    match (&worktree.git, GitDirs::of(&worktree.root)?) {
        (Some(git), Some(found)) => Ok(git.own != found.own && tree::exists(&found.own)?),
        _ => Ok(false),
    }
}
