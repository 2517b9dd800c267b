//! PostToolUse and PostToolUseFailure.

use anyhow::Result;

use super::situation::Situation;
use super::{changes, guard, logging, notes, rescues, tell};
use crate::analysis::Analysis;
use crate::fence::{exempt, launcher};
use crate::journal::{Outcome, assignments, call_start};
use crate::protocol::{Call, Caller, Ending, Messages, Tool};

pub fn answer(caller: &Caller, call: &Call, ending: &Ending) -> Result<Messages> {
    let situation = Situation::of(caller)?;
    if let Err(error) = rescues::after_call(&situation) {
        tracing::warn!(%error, "cannot refresh the standby copy");
    }
    let outcome = if ending.error.is_some() {
        Outcome::Failed
    } else {
        Outcome::Ok
    };
    match &call.tool {
        Tool::Shell {
            command,
            background,
        } => {
            let analysis = analyze_shell(&situation, call, command);
            let mut messages =
                after_shell(&situation, call, command, *background, &analysis, ending);
            match notes::after_call(&situation, call, &analysis) {
                Ok(more) => messages.add(more),
                Err(error) => messages.add(tell([format!("cannot bring memory home: {error:#}")])),
            }
            return Ok(messages);
        }
        Tool::Write { .. } => {
            let analysis = guard::analyze(&situation, &call.tool, &caller.cwd, true);
            logging::log_call(&situation, call, &analysis, outcome, |record| {
                record.duration_ms = ending.duration_ms
            });
            return notes::after_call(&situation, call, &analysis);
        }
        // Both tools report from the place that they have moved the agent to.
        Tool::EnterWorktree if outcome == Outcome::Ok => {
            assignments::set(caller, situation.worktree_here().cloned())
        }
        Tool::ExitWorktree { .. } if outcome == Outcome::Ok => assignments::set(caller, None),
        _ => {}
    }
    Ok(Messages::default())
}

/// A cheap guess that errs towards yes. A subagent's shell always starts afresh.
pub fn may_move_shell(caller: &Caller, command: &str) -> bool {
    let has = |word| memchr::memmem::find(command.as_bytes(), word).is_some();
    caller.agent_id.is_none() && (has(b"cd".as_slice()) || has(b"pushd"))
}

fn analyze_shell(situation: &Situation, call: &Call, command: &str) -> Analysis {
    let caller = situation.caller;
    let started_in = may_move_shell(caller, command)
        .then(|| call_start::of(caller, &call.id))
        .flatten()
        .map(|start| start.cwd);
    guard::analyze(
        situation,
        &call.tool,
        started_in.as_ref().unwrap_or(&caller.cwd),
        true,
    )
}

fn after_shell(
    situation: &Situation,
    call: &Call,
    command: &str,
    background: bool,
    analysis: &Analysis,
    ending: &Ending,
) -> Messages {
    let error = ending.error.as_deref();
    // A background command has only just started.
    let may_need_more = situation.isolation.is_some()
        && !background
        && (error.is_some() || !analysis.is_complete());
    let was_fenced = may_need_more && was_fenced(situation, command);
    let advice = error
        .filter(|_| was_fenced)
        .and_then(|error| advice(situation, error));
    let outcome = match error {
        Some(_) if advice.is_some() => Outcome::Fenced,
        Some(_) => Outcome::Failed,
        None => Outcome::Ok,
    };
    logging::log_call(situation, call, analysis, outcome, |record| {
        record.duration_ms = ending.duration_ms;
        record.cause = advice.as_ref().map(|_| "fence".into());
    });
    match advice {
        Some(text) => Messages {
            for_agent: vec![text],
            ..Messages::default()
        },
        None if may_need_more && !was_fenced && !analysis.is_complete() => {
            let start = call_start::of(situation.caller, &call.id);
            let scope = changes::Scope {
                started: start.as_ref().map(|start| start.time),
                baseline: start.and_then(|start| serde_json::from_slice(&start.baseline).ok()),
                files: true,
            };
            changes::check(situation, call, analysis, ending, scope)
        }
        None => Messages::default(),
    }
}

/// Whether the fence kept the command out of the main checkout.
fn was_fenced(situation: &Situation, command: &str) -> bool {
    let Some(here) = situation.worktree_here() else {
        return false;
    };
    let settings = situation.settings();
    let leaves_main_open =
        || !settings.allow.is_empty() && !launcher::layout(here, settings).closes(here.project());
    launcher::has_fenced(&situation.caller.session)
        && !exempt::return_ticket(&here.root, command)
        && launcher::lifted_by(here, settings).is_none()
        && !leaves_main_open()
}

/// What to tell an agent whose command failed in a way that the fence causes.
fn advice(situation: &Situation, error: &str) -> Option<String> {
    let own = situation.home()?.root.display();
    let error = error.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| error.contains(phrase));
    if says(&["read-only file system", "erofs"]) {
        Some(format!(
            "treefence: This command tried to write outside your worktree. The main checkout, the other worktrees and \
             the shared git hooks are read-only for your commands. Make it write inside {own} or in a temporary \
             folder; do not look for a way round."
        ))
    } else if says(&[
        "cross-device link",
        "exdev",
        "must be owned by uid 0",
        "no new privileges",
        "newuidmap",
    ]) {
        Some(format!(
            "treefence: Your commands run in a fence, where a program cannot gain privileges, nor hard-link or \
             rename(2) across the edge of {own}. Copy instead, keep temporary files inside it, run `sudo` or `ln` \
             directly and not from another program, or ask the user to add this program to `unfenced` in \
             treefence.toml."
        ))
    } else {
        None
    }
}
