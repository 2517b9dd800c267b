//! Where a worktree's own work begins.

use anyhow::{Context, Result};

use super::base;
use super::loose_work::git_dirs;
use super::project::Project;
use crate::checkout::{Checkout, name_of};
use crate::git::Git;

/// The last commit that the worktree shares with this checkout, the main one or the remote's default
/// branch.
pub fn of(project: &Project, worktree: &Checkout) -> Result<String> {
    let mut others = Vec::from_iter(project.git().resolve("HEAD")?);
    others.extend(base::default_tip(project)?);
    if let Some(here) = &project.here.git
        && project.here.root != worktree.root
    {
        others.extend(Git::in_git_dir(&here.own).resolve("HEAD")?);
    }
    let (git_dir, name) = (&git_dirs(worktree)?.own, name_of(worktree));
    let git = || Git::in_git_dir(git_dir);
    let head = git()
        .resolve("HEAD")?
        .with_context(|| format!("{name} has no commit yet"))?;
    let base = git()
        .args(["merge-base", &head])
        .args(others)
        .query_text()?;
    base.with_context(|| format!("{name} shares no history with this checkout"))
}
