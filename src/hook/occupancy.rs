//! Agents arriving in a worktree and leaving it: their memory, and the worktree's removal.

use anyhow::Result;

use super::{stop_hooks, tell};
use crate::checkout::Checkout;
use crate::lifecycle::{self, Project, Remover, Rescue, occupants};
use crate::memory::{self, Site, definition};
use crate::protocol::{Caller, Reply};

/// SessionStart and SubagentStart.
pub fn agent_start(caller: &Caller) -> Result<()> {
    let Some(checkout) = Checkout::around(&caller.cwd)? else {
        return Ok(());
    };
    if caller.agent_id.is_none()
        && let Err(error) = lifecycle::clear_leftovers(&checkout, caller)
    {
        tracing::warn!(%error, "cannot clear the worktrees of earlier sessions");
    }
    if !checkout.is_worktree() || !lifecycle::is_for_agents(&checkout) {
        return Ok(());
    }
    let is_ours = lifecycle::is_ours(&checkout);
    let agent_type = caller.agent_type.as_deref();
    match &caller.agent_id {
        Some(id) => {
            if is_ours {
                occupants::arrive(&checkout, id)?;
            }
            memory::begin(&checkout, agent_type, occupants::belongs_to(&checkout, id))
        }
        // No event tells of the end of a session in the client's own worktree, so its notes must stay in git's sight.
        None if is_ours => memory::begin(&checkout, agent_type, false),
        None => Ok(()),
    }
}

/// Brings the subagent's notes home, and removes the worktree that treefence made for it unless that is still needed.
pub fn subagent_stop(caller: &Caller) -> Result<Reply> {
    let worktree = Checkout::around(&caller.cwd)?;
    let worktree =
        worktree.filter(|checkout| checkout.is_worktree() && lifecycle::is_for_agents(checkout));
    let (Some(worktree), Some(id)) = (worktree, &caller.agent_id) else {
        return Ok(Reply::Pass);
    };
    let memory = memory::bring_home(&worktree)?;
    let mut news = memory.warnings();
    let is_its_own = occupants::belongs_to(&worktree, id);
    let is_custom = caller
        .agent_type
        .as_deref()
        .is_some_and(|name| !definition::is_built_in(name));
    if lifecycle::is_ours(&worktree) {
        occupants::leave(&worktree, id)?;
        let site = Site::new(&caller.cwd, Some(&worktree));
        if is_its_own
            && !stop_hooks::may_keep_running(caller, &site)
            && occupants::have_all_left(&worktree)?
        {
            occupants::unlock(&worktree)?;
            lifecycle::remove(
                &Project::around(&worktree.root)?,
                &worktree,
                Remover::Sweeper(Some(caller)),
            )?;
        }
    } else if !memory.left_behind.is_empty() && (is_its_own || is_custom) {
        // The client cannot see hidden notes, and will remove a worktree that looks clean to it.
        news.push(Rescue::take(&Project::around(&worktree.root)?, &worktree)?.announcement());
    }
    Ok(tell(news))
}
