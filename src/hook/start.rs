//! SessionStart and SubagentStart.

use anyhow::Result;

use super::delivery::person_messages;
use super::{briefing, fencing, occupancy, rescues};
use crate::checkout::{Checkout, name_of};
use crate::guard::{Situation, Standing};
use crate::lifecycle;
use crate::protocol::{Caller, Messages};
use crate::setup::sources;
use crate::state::subagent::Subagent;
use crate::state::{assignments, store};

pub fn session(caller: &Caller, source: &str) -> Result<Messages> {
    store::sweep();
    let here = Checkout::meant_for(&caller.cwd)?;
    // A resumed session reports main as its `cwd`, and a compacted one wherever its shell stands.
    // So neither `cwd` may replace the worktree on record.
    let mut recorded = None;
    if matches!(source, "resume" | "compact") {
        recorded = assignments::of(caller);
    }
    match recorded {
        // It is left for `Situation::of`, which follows the move.
        Some(assignment) if source == "compact" && assignment.is_outdated(caller) => {}
        Some(assignment) => assignments::set(caller, assignment.worktree),
        None if source == "compact" => {}
        None => assignments::set(caller, here),
    }
    let situation = Situation::of(caller, lifecycle::is_hand_made)?;
    let mut news = Vec::new();
    if let Err(error) = fencing::arm(&situation) {
        news.push(format!("This session has no fence: {error:#}"));
    }
    if let Err(error) = occupancy::agent_start(caller) {
        news.push(format!("{error:#}"));
    }
    news.extend(sources::unguarded_tools(situation.project()));
    for mistake in &situation.settings().mistakes {
        news.push(format!(
            "A mistake in the settings is being ignored: {mistake}"
        ));
    }
    if let Some(isolation) = &situation.isolation
        && isolation.is_lost()
    {
        let root = isolation.worktree.root.display();
        let problem = match isolation.standing {
            Standing::Missing => "agent has `isolation: worktree`, but no worktree".to_owned(),
            _ => format!("worktree {root} is gone or has no .git"),
        };
        news.push(format!(
            "This session's {problem}, so it may not write in the main checkout. Ask it to enter \
             a new worktree, or start a new session."
        ));
    }
    if let Some(checkout) = &situation.checkout {
        news.extend(rescues::at_session_start(checkout));
    }
    Ok(Messages {
        for_agent: briefing::lines(&situation),
        ..person_messages(news)
    })
}

/// A subagent that is resumed after its worktree was removed starts again in main, and keeps its
/// first record.
pub fn subagent(caller: &Caller) -> Result<Messages> {
    if let Some(here) = Checkout::around(&caller.cwd)?.filter(Checkout::is_worktree) {
        let sessions = assignments::of_session(caller).and_then(|assignment| assignment.worktree);
        if assignments::of(caller).is_none() {
            match sessions {
                Some(worktree) if worktree.root == here.root => {}
                None if is_left_over(caller, &here) => assignments::set(caller, None),
                _ => assignments::set(caller, Some(here)),
            }
        }
    }
    occupancy::agent_start(caller)?;
    let situation = Situation::of(caller, lifecycle::is_hand_made)?;
    Ok(Messages {
        for_agent: briefing::lines(&situation),
        ..Messages::default()
    })
}

/// Whether a subagent starts `here` only because its parent has left its shell in the worktree of an
/// earlier child. A Workflow that runs again gives its worktrees to new agents.
fn is_left_over(caller: &Caller, here: &Checkout) -> bool {
    Subagent::of(here).is_some_and(|earlier| {
        name_of(here) == format!("agent-{}", earlier.id())
            && caller.agent_id.as_deref() != Some(earlier.id())
            && earlier.has_ended_in(&caller.session)
    })
}
