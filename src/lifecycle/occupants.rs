//! Who is at work in a worktree.

use std::fs::{self, DirEntry};
use std::path::PathBuf;

use anyhow::Result;

use super::lock::{self, Lock};
use super::name::{is_for_workflow, name_of};
use crate::checkout::Checkout;
use crate::checkout::records::{self, RUNNING, STOPPED};
use crate::files;
use crate::processes::WorkingFolders;
use crate::state::subagent::Subagent;

/// The record that names the agent of a Workflow's worktree.
const OWNER: &str = "owner";

/// Whether `worktree` was made for this very subagent. A plain subagent stands in its parent's.
pub fn belongs_to(worktree: &Checkout, agent_id: &str) -> bool {
    let name = name_of(worktree);
    if !is_for_workflow(&name) {
        return name.strip_prefix("agent-") == Some(agent_id);
    }
    records::folder(worktree)
        .is_ok_and(|folder| fs::read(folder.join(OWNER)).is_ok_and(|id| id == agent_id.as_bytes()))
}

/// The name of a Workflow's worktree does not tell its agent, so it is the first to start there.
/// A Workflow that is run again hands the worktree to a new agent.
pub fn claim(worktree: &Checkout, agent_id: &str) -> Result<()> {
    if !is_for_workflow(&name_of(worktree)) {
        return Ok(());
    }
    let owner = records::folder(worktree)?.join(OWNER);
    if !owner.exists() || has_stopped(worktree) {
        files::replace(&owner, agent_id.as_bytes())?;
    }
    Ok(())
}

/// Notes that a subagent has started, or has been resumed, in one of treefence's worktrees.
pub fn arrive(worktree: &Checkout, agent_id: &str) -> Result<()> {
    files::replace(&presence(worktree, agent_id)?, b"")?;
    if belongs_to(worktree, agent_id) {
        files::optional(fs::remove_file(records::folder(worktree)?.join(STOPPED)))?;
        if Lock::of(worktree)?.is_none_or(|lock| lock.is_dead()) {
            lock::hand_to_client(worktree, &name_of(worktree))?;
        }
    }
    Ok(())
}

pub fn leave(worktree: &Checkout, agent_id: &str) -> Result<()> {
    files::optional(fs::remove_file(presence(worktree, agent_id)?))?;
    if belongs_to(worktree, agent_id) {
        files::replace(&records::folder(worktree)?.join(STOPPED), b"")?;
    }
    Ok(())
}

/// Whether no subagent and no process is left. A subagent is no process, so it takes both to tell.
pub fn have_all_left(worktree: &Checkout) -> Result<bool> {
    Ok(present_agents(worktree)?.is_empty()
        && WorkingFolders::now()?
            .without_this_hook()
            .first_in(&worktree.root)
            .is_none())
}

/// Gives up the lock that creation took, for this hook's client or for one that has ended.
pub fn unlock(worktree: &Checkout) -> Result<()> {
    match Lock::of(worktree)? {
        Some(Lock::Client(holder)) if holder.is_the_client() || !holder.is_alive() => {
            lock::release(worktree)
        }
        _ => Ok(()),
    }
}

/// Whether it was locked by a client that has ended.
pub fn has_lost_its_client(worktree: &Checkout) -> bool {
    matches!(Lock::of(worktree), Ok(Some(Lock::Client(holder))) if !holder.is_alive())
}

/// Whether its own subagent has stopped and has not been resumed.
pub fn has_stopped(worktree: &Checkout) -> bool {
    records::folder(worktree).is_ok_and(|folder| folder.join(STOPPED).exists())
}

/// Who has a claim on it, in words that complete "the worktree is ...".
pub fn holder(worktree: &Checkout) -> Result<Option<String>> {
    let subagent = Subagent::read(worktree)?;
    let lock = match (Lock::of(worktree)?.filter(|lock| !lock.is_dead()), subagent) {
        // No hook releases the lock of an agent that ends without SubagentStop.
        (Some(Lock::Client(_)), Some(subagent))
            if subagent.has_ended() && !has_agent_besides(worktree, subagent.id())? =>
        {
            None
        }
        (None, Some(subagent)) => subagent.resumer().map(Lock::Client),
        (lock, _) => lock,
    };
    Ok(lock.map(|lock| lock.describe()))
}

fn has_agent_besides(worktree: &Checkout, agent_id: &str) -> Result<bool> {
    let own = presence(worktree, agent_id)?;
    Ok(present_agents(worktree)?
        .iter()
        .any(|agent| agent.path() != own))
}

fn present_agents(worktree: &Checkout) -> Result<Vec<DirEntry>> {
    files::list_if_any(&records::folder(worktree)?.join(RUNNING))
}

/// What keeps `worktree` in use, in words that complete "the worktree is ...".
pub fn user_of(worktree: &Checkout, running: &WorkingFolders) -> Result<Option<String>> {
    Ok(holder(worktree)?.or_else(|| {
        running
            .first_in(&worktree.root)
            .map(|pid| format!("in use by process {pid}"))
    }))
}

fn presence(worktree: &Checkout, agent_id: &str) -> Result<PathBuf> {
    Ok(records::folder(worktree)?
        .join(RUNNING)
        .join(files::name_for(agent_id)))
}
