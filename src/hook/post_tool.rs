//! PostToolUse and PostToolUseFailure.

use anyhow::Result;

use super::delivery::person_messages;
use super::{briefing, changes, fencing, logging, notes, occupancy, rescues};
use crate::checkout::Checkout;
use crate::fence::{namespace, tickets};
use crate::guard::Situation;
use crate::log::Outcome;
use crate::protocol::{Call, Caller, Ending, Messages, Tool};
use crate::state::subagent::Subagent;
use crate::state::{assignments, call_start};
use crate::{guard, lifecycle};

pub fn answer(caller: &Caller, call: &Call, ending: &Ending) -> Result<Messages> {
    let situation = Situation::of(caller, lifecycle::is_hand_made)?;
    if let Err(error) = rescues::after_call(&situation) {
        tracing::warn!(%error, "cannot refresh the standby copy");
    }
    let outcome = if ending.error.is_some() {
        Outcome::Failed
    } else {
        Outcome::Ok
    };
    match &call.tool {
        Tool::Shell { .. } => return Ok(after_shell(&situation, call, ending)),
        Tool::Write { .. } => {
            let analysis = guard::analyze(&situation, &call.tool, &caller.cwd, true);
            logging::log_call(&situation, call, &analysis, outcome, |record| {
                record.duration_ms = ending.duration_ms
            });
            return notes::after_call(&situation, call, &analysis);
        }
        // Both tools report from the place that they have moved the agent to.
        Tool::EnterWorktree if outcome == Outcome::Ok => {
            assignments::set(caller, Checkout::meant_for(&caller.cwd)?);
            let entered = Situation::of(caller, lifecycle::is_hand_made)?;
            return Ok(Messages {
                for_agent: briefing::lines(&entered),
                ..Messages::default()
            });
        }
        // The client sends no SubagentStop for an agent that is stopped.
        Tool::TaskStop { task_id } if outcome == Outcome::Ok => {
            let worktrees = situation.home().map(Checkout::worktrees).transpose()?;
            for worktree in worktrees.unwrap_or_default() {
                Subagent::stop(&worktree, task_id)?;
            }
        }
        Tool::ExitWorktree { .. } if outcome == Outcome::Ok => assignments::set(caller, None),
        Tool::Other if call.tool_name == "Agent" => {
            let branch = ending
                .agent_id()
                .and_then(|id| occupancy::branch_of_child(caller, &id));
            return Ok(Messages {
                for_agent: Vec::from_iter(branch),
                ..Messages::default()
            });
        }
        _ => {}
    }
    Ok(Messages::default())
}

/// Whether the command may change the directory of the session's shell. A wrong "yes" is harmless.
/// A subagent's shell keeps no directory between calls.
pub fn may_move_shell(caller: &Caller, command: &str) -> bool {
    let has = |word| memchr::memmem::find(command.as_bytes(), word).is_some();
    caller.agent_id.is_none() && (has(b"cd".as_slice()) || has(b"pushd"))
}

fn after_shell(situation: &Situation, call: &Call, ending: &Ending) -> Messages {
    let start = call_start::of(situation.caller, &call.id);
    let cwd = start
        .as_ref()
        .map_or(&situation.caller.cwd, |start| &start.cwd);
    let analysis = guard::analyze(situation, &call.tool, cwd, true);
    let aftermath = tickets::after_call(situation, call, &analysis, start);
    let mut messages = Messages {
        for_agent: fencing::report_background(situation, aftermath.earlier_refusals),
        ..Messages::default()
    };

    let mut refusals = aftermath.refusals;
    match &ending.error {
        Some(error) if aftermath.was_in_namespace && refusals.is_empty() => {
            refusals.extend(namespace::refusal_in(situation, call, error));
        }
        Some(_) => {}
        None => refusals.retain(|refusal| !refusal.is_optional),
    }
    let outcome = match &ending.error {
        _ if !refusals.is_empty() => Outcome::Fenced,
        Some(_) => Outcome::Failed,
        None => Outcome::Ok,
    };
    logging::log_call(situation, call, &analysis, outcome, |record| {
        record.duration_ms = ending.duration_ms;
        fencing::describe(record, &refusals);
    });
    messages.for_agent.extend(fencing::messages(&refusals));
    if let Some(scope) = aftermath.unseen {
        messages.add(changes::check(situation, call, &analysis, ending, scope));
    }
    match notes::after_call(situation, call, &analysis) {
        Ok(more) => messages.add(more),
        Err(error) => messages.add(person_messages([format!(
            "cannot bring memory home: {error:#}"
        )])),
    }
    messages
}
