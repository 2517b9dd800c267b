//! The worktree that each session and subagent was given, for when `cwd` no longer shows it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::store::AGENTS;
use crate::checkout::Checkout;
use crate::protocol::Caller;

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Assignment {
    /// `None` for a session that started in main, or has returned there.
    pub worktree: Option<Checkout>,
    /// Where the session's transcript was at the time.
    transcript: Option<PathBuf>,
}

impl Assignment {
    /// Whether the session has been moved since. The person's `/cd` sends no event, but it takes
    /// the transcript along, which a `cd` in the agent's shell never does.
    pub fn is_outdated(&self, caller: &Caller) -> bool {
        matches!((&self.transcript, &caller.transcript), (Some(then), Some(now)) if then != now)
    }
}

/// Names one agent: a session, or one of its subagents.
pub(super) fn key(caller: &Caller) -> String {
    [
        &caller.session,
        "/",
        caller.agent_id.as_deref().unwrap_or(""),
    ]
    .concat()
}

pub fn of(caller: &Caller) -> Option<Assignment> {
    AGENTS.get(key(caller))
}

pub fn of_session(caller: &Caller) -> Option<Assignment> {
    recorded_for(&caller.session).filter(|assignment| !assignment.is_outdated(caller))
}

/// The worktree that `session` was last known to be in.
pub fn worktree_of(session: &str) -> Option<Checkout> {
    recorded_for(session)?.worktree
}

fn recorded_for(session: &str) -> Option<Assignment> {
    AGENTS.get([session, "/"].concat())
}

pub fn set(caller: &Caller, worktree: Option<Checkout>) {
    // The client itself moves a session that is resumed without its worktree, so there the
    // transcript would not show the person's choice.
    let mut transcript = None;
    if worktree.as_ref().is_none_or(Checkout::exists) {
        transcript.clone_from(&caller.transcript);
    }
    AGENTS.put(
        key(caller),
        &Assignment {
            worktree,
            transcript,
        },
    );
}
