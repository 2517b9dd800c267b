//! Which shell calls get the fence, and what it saw of each.

use super::afterwards::{Baseline, Scope};
use super::calls::{Mark, Refusal, SessionDir, Ticket, agent_key};
use super::namespace;
use crate::analysis::Analysis;
use crate::checkout::paths;
use crate::guard::Situation;
use crate::programs::CommandPattern;
use crate::protocol::{Call, Shell, Tool};
use crate::settings::{Mode, Settings};
use crate::state::call_start::CallStart;

/// What is known of a shell call that has ended.
#[derive(Default)]
pub struct Aftermath {
    /// This call's refusals.
    pub refusals: Vec<Refusal>,
    /// The refusals of earlier calls that run in the background.
    pub earlier_refusals: Vec<Refusal>,
    pub was_in_namespace: bool,
    /// What the check afterwards must cover, if the fence has not seen everything.
    pub unseen: Option<Scope>,
}

/// Leaves a ticket for a shell call that may run, unless it is to run outside the fence. Returns
/// the baseline for the check afterwards if the fence may miss something.
pub fn before_call(
    situation: &Situation,
    call: &Call,
    analysis: &Analysis,
    may_fence: bool,
) -> Option<Baseline> {
    let Tool::Shell {
        shell,
        command,
        background,
    } = &call.tool
    else {
        return None;
    };
    let caller = situation.caller;
    let folder = SessionDir::of(&caller.session);
    let cwd = situation.cwd();
    let mut is_fenced = false;
    if let (Some(folder), Some(isolation)) = (&folder, &situation.isolation)
        && may_fence
        // The client runs no launcher for PowerShell.
        && *shell != Shell::PowerShell
        && is_wanted(situation.settings(), analysis)
    {
        let ticket = Ticket {
            call_id: call.id.clone(),
            agent_id: caller.agent_id.clone().unwrap_or_default(),
            worktree: isolation.worktree.clone(),
            is_lost: isolation.is_lost(),
            is_background: *background,
            needs_namespace: namespace::is_needed(analysis),
        };
        is_fenced = folder.issue(cwd, command, &ticket);
    } else if let Some(folder) = &folder {
        // Another agent's call with the same text may have been declined.
        folder.withdraw(cwd, command);
    }
    let expects_fence = || is_fenced && !folder.is_some_and(|folder| folder.was_missed());
    if analysis.is_complete() || expects_fence() {
        return None;
    }
    Some(Baseline::take(&situation.isolation.as_ref()?.worktree))
}

/// A call gets the fence during a pause too, since the pause may end while it runs.
fn is_wanted(settings: &Settings, analysis: &Analysis) -> bool {
    if !settings.fence() || settings.mode == Some(Mode::Warn) {
        return false;
    }
    let is_unfenced = |argv| {
        let mut rows = settings.unfenced.iter();
        rows.any(|row| CommandPattern(row).is_anywhere_in(argv))
    };
    !analysis.commands().any(is_unfenced)
}

/// `start` is what PreToolUse noted.
pub fn after_call(
    situation: &Situation,
    call: &Call,
    analysis: &Analysis,
    start: Option<CallStart>,
) -> Aftermath {
    let Tool::Shell {
        command,
        background,
        ..
    } = &call.tool
    else {
        return Aftermath::default();
    };
    if situation.isolation.is_none() {
        return Aftermath::default();
    }
    let (refusals, earlier_refusals) = take_refusals(situation)
        .into_iter()
        .partition(|refusal| refusal.call_id == call.id);
    let mut aftermath = Aftermath {
        refusals,
        earlier_refusals,
        ..Aftermath::default()
    };
    // A background command has only just started.
    if *background {
        return aftermath;
    }
    let mut found = folders(situation).map(|folder| folder.take_marks(&call.id));
    let marks = found.find(|marks| !marks.is_empty()).unwrap_or_default();
    update_missed(situation, command, start.as_ref(), &marks);
    aftermath.was_in_namespace = marks
        .iter()
        .any(|mark| matches!(mark, Mark::Namespace { .. }));
    aftermath.unseen = unseen_scope(marks, analysis, start);
    aftermath
}

/// Withdraws the call's ticket, and notes whether the launcher failed to pick it up.
fn update_missed(situation: &Situation, command: &str, start: Option<&CallStart>, marks: &[Mark]) {
    let Some(folder) = SessionDir::of(&situation.caller.session) else {
        return;
    };
    let cwd = start.map(|start| paths::resolve(&start.cwd));
    // In the client's sandbox the launcher cannot withdraw the ticket itself.
    let was_waiting = folder.withdraw(cwd.as_deref().unwrap_or(situation.cwd()), command);
    let was_fenced = !marks.is_empty();
    if was_waiting && !was_fenced {
        folder.set_missed(true);
    } else if was_fenced && start.is_some() {
        folder.set_missed(false);
    }
}

/// What the check afterwards must cover. A call without marks ran outside the fence.
fn unseen_scope(marks: Vec<Mark>, analysis: &Analysis, start: Option<CallStart>) -> Option<Scope> {
    if marks.is_empty() && !analysis.is_complete() {
        return Some(Scope {
            started: start.as_ref().map(|start| start.time),
            baseline: start.and_then(|start| serde_json::from_slice(&start.baseline).ok()),
            files: true,
        });
    }
    let mut files = true;
    for mark in marks {
        match mark {
            Mark::Fenced => {}
            Mark::Namespace { closes_main } => files = !closes_main,
            Mark::Unseen { time, baseline } => {
                return Some(Scope {
                    started: Some(time),
                    baseline: Some(*baseline),
                    files,
                });
            }
        }
    }
    None
}

fn folders<'a>(situation: &'a Situation) -> impl Iterator<Item = SessionDir> + 'a {
    let in_git_dir = situation.home().and_then(SessionDir::in_git_dir);
    SessionDir::of(&situation.caller.session)
        .into_iter()
        .chain(in_git_dir)
}

pub fn take_refusals(situation: &Situation) -> Vec<Refusal> {
    let caller = situation.caller;
    let agent = agent_key(&caller.session, caller.agent_id.as_deref().unwrap_or(""));
    folders(situation)
        .flat_map(|folder| folder.take_refusals(&agent))
        .collect()
}
