//! Agents arriving in a worktree and leaving it: their memory, and the worktree's removal.

use anyhow::Result;

use super::delivery::{person_messages, tell_later};
use super::other_hooks;
use super::rescues::Rescued;
use crate::checkout::Checkout;
use crate::lifecycle::{self, Project, Removal, Remover, occupants, standby};
use crate::memory::{self, Workspace, definition};
use crate::protocol::{Caller, Messages};
use crate::state::assignments;
use crate::state::subagent::Subagent;
use crate::text;

/// SessionStart and SubagentStart.
pub fn agent_start(caller: &Caller) -> Result<()> {
    let Some(checkout) = Checkout::around(&caller.cwd)? else {
        return Ok(());
    };
    if caller.agent_id.is_none() {
        tell_later(caller, lifecycle::clear_leftovers(&checkout, caller));
    }
    if !checkout.is_worktree() || !lifecycle::is_for_agents(&checkout) {
        return Ok(());
    }
    let is_ours = lifecycle::is_ours(&checkout);
    let agent_type = caller.agent_type.as_deref();
    match &caller.agent_id {
        Some(id) => {
            if is_subagents_own(caller, &checkout) {
                occupants::claim(&checkout, id)?;
            }
            if occupants::belongs_to(&checkout, id) {
                Subagent::start(&checkout, caller, id)?;
            }
            if is_ours {
                occupants::arrive(&checkout, id)?;
            } else if is_subagents_own(caller, &checkout) && has_turn_limit(caller, &checkout) {
                standby::want_after_each_call(&checkout)?;
            }
            memory::begin(&checkout, agent_type, occupants::belongs_to(&checkout, id))
        }
        // No event marks the end of a session in a worktree that the client made. So its notes are
        // not hidden from git, and the client sees that there is work to keep.
        None if is_ours => memory::begin(&checkout, agent_type, false),
        None => Ok(()),
    }
}

/// Merges the subagent's notes into main, and removes the worktree that treefence made for it
/// unless that is still needed.
pub fn subagent_stop(caller: &Caller) -> Result<Messages> {
    let worktree = Checkout::around(&caller.cwd)?;
    let worktree =
        worktree.filter(|checkout| checkout.is_worktree() && lifecycle::is_for_agents(checkout));
    let (Some(worktree), Some(id)) = (worktree, &caller.agent_id) else {
        return Ok(Messages::default());
    };
    let mut news = match memory::merge_into_main(&worktree) {
        Ok(report) => report.warnings(),
        Err(error) => vec![format!("cannot merge the agent's memory: {error:#}")],
    };
    let has_ended = occupants::belongs_to(&worktree, id)
        && !other_hooks::may_keep_running(caller, &Workspace::new(&caller.cwd, Some(&worktree)));
    if has_ended && let Err(error) = Subagent::stop(&worktree, id) {
        news.push(format!("{error:#}"));
    }
    if lifecycle::is_ours(&worktree) {
        match leave(caller, &worktree, id, has_ended) {
            Ok(Some(Removal::Removed(removed))) => news.extend(removed.news()),
            Ok(_) => {}
            Err(error) => news.push(format!("{} stays: {error:#}", worktree.root.display())),
        }
    } else if is_subagents_own(caller, &worktree) {
        let mut rescued = Rescued::default();
        rescued.add_unless_kept(&worktree);
        news.extend(rescued.news.into_iter().chain(rescued.failures));
    }
    Ok(person_messages(news))
}

/// Tells a parent where its subagent's work is. The client names the branch only of a worktree
/// that it made itself.
pub fn branch_of_child(caller: &Caller, id: &str) -> Option<String> {
    let worktrees = Checkout::around(&caller.cwd).ok()??.worktrees().ok()?;
    let worktree = worktrees
        .iter()
        .find(|worktree| occupants::belongs_to(worktree, id) && lifecycle::is_ours(worktree))?;
    let line = format!(
        "treefence: The agent's worktree {} is on the branch {}.",
        worktree.root.display(),
        worktree.branch()?
    );
    Some(text::inert(&line).into_owned())
}

/// Notes that the agent `id` has left, and removes the worktree if it was the last one there.
/// `has_ended` says that it is the worktree's own agent, and will not go on.
fn leave(
    caller: &Caller,
    worktree: &Checkout,
    id: &str,
    has_ended: bool,
) -> Result<Option<Removal>> {
    occupants::leave(worktree, id)?;
    if !has_ended || !occupants::have_all_left(worktree)? {
        return Ok(None);
    }
    occupants::unlock(worktree)?;
    let project = Project::around(&worktree.root)?;
    lifecycle::remove(&project, worktree, Remover::AgentsEnd(caller)).map(Some)
}

/// Whether the client made `worktree` for this subagent, and not for its session.
fn is_subagents_own(caller: &Caller, worktree: &Checkout) -> bool {
    let is_its_own = |id: &str| occupants::belongs_to(worktree, id);
    let is_given =
        || assignments::of(caller).is_some_and(|given| given.worktree.as_ref() == Some(worktree));
    caller.agent_id.as_deref().is_some_and(is_its_own) || is_given()
}

fn has_turn_limit(caller: &Caller, worktree: &Checkout) -> bool {
    let workspace = Workspace::new(&caller.cwd, Some(worktree));
    match caller.agent_type.as_deref() {
        // An agent from the client's command line has no file that we could read.
        Some(name) if !definition::is_built_in(name) => {
            definition::find(&workspace, name).is_none_or(|agent| agent.has_turn_limit)
        }
        _ => false,
    }
}
