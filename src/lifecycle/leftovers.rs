//! What SubagentStop could not see to. The client does not send it for an agent that is stopped or
//! runs out of turns.

use anyhow::Result;

use super::occupants;
use super::origin::{is_for_agents, is_ours};
use super::project::Project;
use super::remove::remove;
use super::remover::Remover;
use crate::checkout::Checkout;
use crate::memory::{self, Report};
use crate::processes::WorkingFolders;
use crate::protocol::Caller;
use crate::state::subagent::Subagent;

/// Brings home the notes in the worktrees of sessions that have ended, and removes those whose
/// removal was put off. Returns what the person should hear.
pub fn clear_leftovers(checkout: &Checkout, caller: &Caller) -> Vec<String> {
    let worktrees = match checkout.worktrees() {
        Ok(worktrees) => worktrees,
        Err(error) => return vec![format!("{error:#}")],
    };
    let mut news = Vec::new();
    for worktree in worktrees {
        if let Err(error) = Subagent::stop_if_orphaned(&worktree) {
            tracing::warn!(%error, "the subagent of {} counts as running", worktree.root.display());
        }
        if occupants::has_lost_its_client(&worktree)
            && is_ours(&worktree)
            && let Err(error) = clear(checkout, &worktree, caller, &mut news)
        {
            tracing::warn!(%error, "{} stays", worktree.root.display());
        }
    }
    news
}

fn clear(
    checkout: &Checkout,
    worktree: &Checkout,
    caller: &Caller,
    news: &mut Vec<String>,
) -> Result<()> {
    news.extend(memory::merge_into_main(worktree)?.warnings());
    if occupants::has_stopped(worktree)
        && occupants::user_of(worktree, &WorkingFolders::now()?)?.is_none()
    {
        // One that holds work stays, and without its lock is not looked at again.
        occupants::unlock(worktree)?;
        remove(
            &Project::around(&checkout.root)?,
            worktree,
            Remover::AgentsEnd(caller),
        )?;
    }
    Ok(())
}

/// For after each write to memory: in a worktree that the client has made, and may remove
/// unannounced, notes cannot wait.
pub fn secure_notes(checkout: &Checkout) -> Result<Report> {
    let is_at_risk = checkout.is_worktree() && !is_ours(checkout) && is_for_agents(checkout);
    if is_at_risk {
        memory::merge_into_main(checkout)
    } else {
        Ok(Report::default())
    }
}
