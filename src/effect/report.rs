//! Effects other than touching a path.

use std::path::PathBuf;

use super::git::GitChange;
use super::implied::Implied;
use super::target::Target;

/// A recursive search, which reads only the files that it finds something in.
#[derive(Clone, Debug, Default)]
pub struct Search {
    pub patterns: Vec<String>,
    /// File names to take or, after `!`, to leave out.
    pub globs: Vec<String>,
}

/// What a program does besides touching paths.
#[derive(Clone, Debug)]
pub enum Report {
    /// Runs code that may write anywhere.
    UnseenCode,
    /// `repository` is the shared git dir.
    Git {
        repository: PathBuf,
        change: GitChange,
    },
    /// Git may change any file of a checkout, without naming it.
    GitRewrites(Rewrite),
    /// `git worktree remove`, of a worktree that the command does not spell out.
    RemovesUnknownWorktree,
    /// Reads everything below a resolved folder.
    Search(PathBuf, Search),
    /// Changes a path that the command does not name as a file to write.
    Implied(Implied, Target),
    /// `treefence land` or `remove`. `path` is where the name leads if it is taken for a path.
    TakesWorktree { name: String, path: PathBuf },
    /// Signals the processes that `pgrep` lists with these arguments.
    Signals(Vec<String>),
    /// Switches treefence off, or removes worktrees through it.
    Administers,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rewrite {
    /// The top of the checkout. `None` if the command does not show which it is.
    pub root: Option<PathBuf>,
    /// `git clean` that is forced twice also deletes the checkouts inside this one.
    pub removes_checkouts: bool,
}
