//! Rescues of worktrees that somebody else is about to remove: the client, or a command.
//!
//! The removal may not happen after all, so the files are copied and the worktree stays as it is.

use anyhow::Result;

use super::project::Project;
use super::remove::unrescued_work;
use super::rescue::{Draft, Rescue, standby};
use super::tree::{self, Linking};
use super::work::Work;
use crate::checkout::Checkout;
use crate::files;
use crate::git::Git;
use crate::memory::Report;

/// Rescues the worktree's work, with the notes that `merge` left behind. `None` if it has none.
pub fn rescue(project: &Project, worktree: &Checkout, merge: &Report) -> Result<Option<Rescue>> {
    let _lock = project.lock_worktree(&worktree.root)?;
    standby::publish_if_orphaned(project, &worktree.root)?;
    let mut work = unrescued_work(project, worktree)?;
    work.add_unmerged_notes(worktree, merge);
    let rescue = rescue_if_any(project, worktree, &work)?;
    standby::discard(project, &worktree.root)?;
    Ok(rescue)
}

/// The caller holds the lock on the worktree.
pub(super) fn rescue_if_any(
    project: &Project,
    worktree: &Checkout,
    work: &Work,
) -> Result<Option<Rescue>> {
    if work.is_empty() {
        return Ok(None);
    }
    if let Some(latest) = Rescue::latest_of(project, worktree)?
        && latest.is_current(worktree, work)?
    {
        return Ok(Some(latest));
    }
    let draft = Draft::build(project, worktree, work, Linking::Never)?;
    draft.publish(project).map(Some)
}

/// Whether the client is sure to keep a subagent's worktree when the agent ends. It does if
/// `git status` shows a change, or if there are commits since the worktree's start.
pub fn client_will_keep(worktree: &Checkout) -> Result<bool> {
    let Some(git) = &worktree.git else {
        return Ok(true);
    };
    let here = || Git::in_tree(&worktree.root, &git.own);
    if !here().args(["status", "--porcelain"]).bytes()?.is_empty() {
        return Ok(true);
    }
    let record = git.own.join("CLAUDE_BASE");
    if !tree::exists(&record)? {
        return Ok(false);
    }
    let base = files::read_text(&record)?;
    let since_base = ["rev-list", "-1", &format!("^{}", base.trim()), "HEAD", "--"];
    Ok(!here().args(since_base).bytes()?.is_empty())
}
