//! Rescuing a worktree before the client or a command removes it.

use anyhow::{Context, Result};

use super::delivery::tell;
use crate::analysis::Analysis;
use crate::checkout::Checkout;
use crate::guard::Situation;
use crate::lifecycle::{self, Project, name_of, occupants, precaution, standby, threatened};
use crate::memory::{self, Report};
use crate::protocol::{Caller, Messages, Tool};
use crate::sys::failsafe;

/// Rescues the worktrees that a call would remove. Returns what the person should hear.
pub fn before_call(situation: &Situation, tool: &Tool, analysis: &Analysis) -> Result<Vec<String>> {
    let Some(checkout) = situation.home() else {
        return Ok(Vec::new());
    };
    let mut news = Vec::new();
    match tool {
        // For a worktree that treefence made, the WorktreeRemove event follows and rescues it.
        Tool::ExitWorktree { removes: true }
            if checkout.is_worktree() && !lifecycle::is_ours(checkout) =>
        {
            news = rescue(checkout)?;
        }
        Tool::TaskStop { task_id } => {
            for worktree in checkout.worktrees() {
                if occupants::belongs_to(&worktree, task_id) && !lifecycle::is_ours(&worktree) {
                    news.extend(before_client_removes(&worktree)?);
                }
            }
        }
        _ => {
            for worktree in threatened::removed_by(analysis, checkout) {
                news.extend(rescue(&worktree)?);
            }
        }
    }
    Ok(news)
}

/// For the client's own worktree of a subagent that is ending. The client removes it unless git
/// shows a change, and so with its ignored files.
pub fn before_client_removes(worktree: &Checkout) -> Result<Vec<String>> {
    match precaution::client_will_keep(worktree) {
        Ok(true) => Ok(Vec::new()),
        Ok(false) | Err(_) => rescue(worktree),
    }
}

/// The person may leave the session now, and the client then removes its worktree without an event.
pub fn at_end_of_turn(caller: &Caller) -> Messages {
    if let Ok(Some(worktree)) = Checkout::around(&caller.cwd)
        && is_the_clients(&worktree)
        && let Err(error) = standby::refresh(&Project::for_rescue(&worktree), &worktree)
    {
        let name = name_of(&worktree);
        return tell([format!("cannot keep a standby copy of {name}: {error:#}")]);
    }
    Messages::default()
}

/// The client sends no event when a subagent runs out of turns, so any call may be its last.
pub fn after_call(situation: &Situation) -> Result<()> {
    if situation.caller.agent_id.is_some()
        && let Some(worktree) = situation.worktree_here()
        && standby::is_wanted_after_each_call(worktree)
    {
        standby::refresh(&Project::for_rescue(worktree), worktree)?;
    }
    Ok(())
}

/// The rescues of worktrees that the client has removed since the last look.
pub fn at_session_start(checkout: &Checkout) -> Vec<String> {
    if checkout.git.is_none() {
        return Vec::new();
    }
    match standby::publish_orphans(&Project::for_rescue(checkout)) {
        Ok(rescues) => rescues
            .iter()
            .map(|rescue| format!("{} is gone: {}", rescue.name, rescue.announcement()))
            .collect(),
        Err(error) => vec![format!("cannot look for rescues: {error:#}")],
    }
}

fn is_the_clients(checkout: &Checkout) -> bool {
    checkout.is_worktree() && lifecycle::is_for_agents(checkout) && !lifecycle::is_ours(checkout)
}

fn rescue(worktree: &Checkout) -> Result<Vec<String>> {
    if worktree.git.is_none() {
        return Ok(Vec::new());
    }
    failsafe::lift_time_limits();
    let name = name_of(worktree);
    let failure = || format!("cannot rescue the work in {name}");
    let (merge, mut news) = match memory::merge_into_main(worktree) {
        Ok(merge) => (merge, Vec::new()),
        Err(error) => (
            Report::default(),
            vec![format!("cannot merge the memory of {name}: {error:#}")],
        ),
    };
    news.extend(merge.warnings());
    let project = Project::for_rescue(worktree);
    if let Some(rescue) = precaution::rescue(&project, worktree, &merge).with_context(failure)? {
        news.push(format!("{name}: {}", rescue.announcement()));
    }
    Ok(news)
}
