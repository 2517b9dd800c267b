//! PreToolUse.

use anyhow::Result;

use super::guard::{self, Objection, Verdict};
use super::situation::Situation;
use super::{failsafe, logging, notes, rescues, send, tell};
use crate::analysis::Analysis;
use crate::fence::{exempt, launcher};
use crate::journal::{Outcome, call_start, scratch};
use crate::protocol::{Call, Caller, Reply, Tool};
use crate::settings::Mode;

pub fn answer(caller: &Caller, call: &Call) -> Result<()> {
    let situation = match Situation::of(caller) {
        Ok(situation) => situation,
        Err(error) => {
            return send(&Reply::Deny(format!(
                "treefence: Cannot tell which checkout this is: {error}"
            )));
        }
    };
    if !guard::is_watched(&situation, &call.tool) {
        prepare(&situation, call, &Analysis::default(), &Verdict::default());
        let mut analysis = Analysis::default();
        if matches!(call.tool, Tool::Shell { .. }) && rescues::has_worktrees(&situation) {
            analysis = guard::analyze(&situation, &call.tool, &caller.cwd, false);
        }
        return send(&tell(rescues::before_call(
            &situation, &call.tool, &analysis,
        )));
    }
    if situation.isolation.is_some() {
        failsafe::arm();
    }
    let analysis = guard::analyze(&situation, &call.tool, &caller.cwd, false);
    let verdict = guard::judge(&situation, &call.tool, &analysis);
    let (reply, outcome) = match &verdict.objection {
        None => (Reply::Pass, None),
        Some(Objection {
            mode: Mode::Deny,
            message,
            ..
        }) => (Reply::Deny(message.clone()), Some(Outcome::Denied)),
        Some(Objection {
            mode: Mode::Ask,
            message,
            ..
        }) => (Reply::Ask(message.clone()), Some(Outcome::Asked)),
        Some(Objection {
            mode: Mode::Warn,
            message,
            ..
        }) => (Reply::TellUser(message.clone()), Some(Outcome::Warned)),
    };
    if outcome.is_some() {
        send(&reply)?;
    }
    failsafe::stand_down();
    if outcome != Some(Outcome::Denied) {
        let news = rescues::before_call(&situation, &call.tool, &analysis);
        if outcome.is_none() {
            send(&tell(news))?;
        }
    }
    if outcome != Some(Outcome::Denied) {
        prepare(&situation, call, &analysis, &verdict);
        notes::before_call(&situation, call, &analysis);
    }
    if let (Some(outcome), Some(objection)) = (outcome, &verdict.objection) {
        logging::log_call(&situation, call, &analysis, outcome, |record| {
            record.cause = Some(objection.code.into())
        });
    }
    Ok(())
}

/// Leaves the notes that the launcher and PostToolUse need about a shell call that may run.
fn prepare(situation: &Situation, call: &Call, analysis: &Analysis, verdict: &Verdict) {
    let (Tool::Shell { command, .. }, caller) = (&call.tool, situation.caller) else {
        return;
    };
    let mut needs_start = super::post_tool::may_move_shell(caller, command);
    if let Some(isolation) = &situation.isolation {
        verdict
            .added_worktrees
            .iter()
            .for_each(|root| scratch::claim(&isolation.worktree, root));
        // The launcher goes by `cwd` alone, and would fence a strayed agent out of its own worktree.
        let here = situation.worktree_here();
        let runs_outside = here.is_some_and(|here| {
            let is_exempt = verdict.objection.is_some()
                || here.root != isolation.worktree.root
                || analysis
                    .commands()
                    .any(|argv| exempt::needs_more(argv, situation.settings()));
            if is_exempt {
                exempt::issue_ticket(&here.root, command);
            }
            is_exempt
        });
        needs_start |= !analysis.is_complete()
            && (runs_outside || here.is_none() || !launcher::has_fenced(&caller.session));
    }
    if needs_start {
        call_start::note(caller, &call.id);
    }
}
