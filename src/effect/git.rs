//! What git does to a repository.

use std::path::PathBuf;

/// A change to a repository. Whether it is the agent's to make is for the policy to say.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GitChange {
    /// Changes a checkout's files, index or HEAD.
    Checkout {
        root: PathBuf,
        git_dir: PathBuf,
        leaves: TreeAfter,
    },
    /// Moves, renames or deletes a branch, or takes it over. `None` for every branch.
    Branch(Option<String>),
    Stash(StashChange),
    /// Sets or removes a key of the shared config.
    Config(String),
    /// Makes a remote under a name that is free.
    AddRemote(String),
    /// Makes a complete repository shallow or partial.
    Truncate,
    /// git could not tell what the command means, and gave this error.
    Unknown(String),
    InstallHooks,
    AddWorktree(PathBuf),
    PruneWorktrees,
}

/// Whether a checkout has something to stash after a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TreeAfter {
    Same,
    Clean,
    Changed,
    /// Files that were untracked may now be in the index, so a stash would take them too.
    Staged,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StashChange {
    Push {
        root: PathBuf,
        untracked: bool,
        paths: Vec<String>,
    },
    /// Applies and removes the entry with this number; `None` if the number is unknown.
    Pop(Option<usize>),
    Drop(Option<usize>),
    Apply(usize),
    Clear,
}
