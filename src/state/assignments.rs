//! The worktree that each session and subagent was given, for when `cwd` no longer shows it.

use serde::{Deserialize, Serialize};

use super::store::AGENTS;
use crate::checkout::Checkout;
use crate::protocol::Caller;

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Assignment {
    /// `None` for a session that started in main, or has returned there.
    pub worktree: Option<Checkout>,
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
    AGENTS.get([&caller.session, "/"].concat())
}

pub fn set(caller: &Caller, worktree: Option<Checkout>) {
    AGENTS.put(key(caller), &Assignment { worktree });
}
