//! PreToolUse.

use std::slice;

use anyhow::Result;

use super::delivery::{person_messages, send, tell_later};
use super::{approval, logging, notes, post_tool, rescues};
use crate::analysis::Analysis;
use crate::fence::tickets;
use crate::guard::{self, Objection, Situation, Verdict};
use crate::lifecycle::{self, threatened};
use crate::log::Outcome;
use crate::protocol::{Call, Caller, Messages, Reply, Tool};
use crate::settings::Mode;
use crate::state::news::{self, Audience};
use crate::state::{call_start, scratch};
use crate::sys::failsafe;

pub fn answer(caller: &Caller, call: &Call) -> Result<()> {
    let situation = match Situation::of(caller, lifecycle::is_hand_made) {
        Ok(situation) => situation,
        Err(error) => {
            return send(&Reply::Deny(format!(
                "treefence: Cannot tell which checkout this is: {error}"
            )));
        }
    };
    let (analysis, mut verdict) = if guard::is_watched(&situation, &call.tool) {
        failsafe::arm();
        let analysis = guard::analyze(&situation, &call.tool, &caller.cwd, false);
        let verdict = guard::judge(&situation, &call.tool, &analysis);
        (analysis, verdict)
    } else {
        (look_for_removals(&situation, call), Verdict::default())
    };
    if let Some(objection) = &mut verdict.objection {
        approval::offer(caller, call, objection);
    }
    if !verdict.denies() {
        rescue_first(&situation, call, &analysis, &mut verdict);
    }
    if let Some(objection) = &verdict.objection {
        send(&reply_to(objection))?;
    }
    failsafe::stand_down();
    if !verdict.denies() {
        prepare(&situation, call, &analysis, &verdict);
        notes::before_call(&situation, call, &analysis);
    }
    if let Some(objection) = &verdict.objection {
        let outcome = match objection.mode {
            Mode::Deny => Outcome::Denied,
            Mode::Ask => Outcome::Asked,
            Mode::Warn => Outcome::Warned,
        };
        if outcome == Outcome::Asked {
            approval::note_question(caller, call);
        }
        if outcome == Outcome::Warned && caller.agent_id.is_some() {
            news::post(
                Audience::Session(&caller.session),
                slice::from_ref(&objection.message),
            );
        }
        logging::log_call(&situation, call, &analysis, outcome, |record| {
            record.cause = Some(objection.code.into())
        });
    }
    Ok(())
}

/// No rule applies to this call, but it may still remove a worktree that needs a rescue.
fn look_for_removals(situation: &Situation, call: &Call) -> Analysis {
    if matches!(call.tool, Tool::Shell { .. })
        && situation.home().is_some_and(threatened::has_worktrees)
    {
        return guard::analyze(situation, &call.tool, &situation.caller.cwd, false);
    }
    Analysis::default()
}

/// Rescues the worktrees that the call would remove. If that fails, the person decides.
fn rescue_first(situation: &Situation, call: &Call, analysis: &Analysis, verdict: &mut Verdict) {
    let rescued = rescues::before_call(situation, &call.tool, analysis);
    tell_later(situation.caller, rescued.news);
    if rescued.failures.is_empty() {
        return;
    }
    let mut lines: Vec<_> = verdict
        .objection
        .take()
        .into_iter()
        .map(|it| it.message)
        .collect();
    lines.push("treefence: This would remove work for good.".into());
    lines.extend(person_messages(rescued.failures).for_person);
    verdict.objection = Some(Objection {
        mode: Mode::Ask,
        code: "no-rescue",
        question: None,
        message: lines.join("\n"),
    });
}

fn reply_to(objection: &Objection) -> Reply {
    let message = objection.message.clone();
    match objection.mode {
        Mode::Deny => Reply::Deny(message),
        Mode::Ask => Reply::Ask(message),
        Mode::Warn => Reply::Pass {
            event: "PreToolUse",
            messages: Messages {
                for_person: vec![message],
                ..Messages::default()
            },
        },
    }
}

/// Leaves the notes that the launcher and PostToolUse need about a shell call that may run.
fn prepare(situation: &Situation, call: &Call, analysis: &Analysis, verdict: &Verdict) {
    let (Tool::Shell { command, .. }, caller) = (&call.tool, situation.caller) else {
        return;
    };
    if let Some(isolation) = &situation.isolation {
        for remote in &verdict.added_remotes {
            guard::remotes::claim(&isolation.worktree, remote);
        }
        for root in &verdict.added_worktrees {
            scratch::claim(&isolation.worktree, analysis.real_path(root));
        }
    }
    let may_fence = verdict.objection.is_none() && !verdict.needs_other_checkouts;
    let baseline = tickets::before_call(situation, call, analysis, may_fence);
    if baseline.is_some() || post_tool::may_move_shell(caller, command) {
        let baseline = serde_json::to_vec(&baseline).unwrap_or_default();
        call_start::note(caller, &call.id, &baseline);
    }
}
