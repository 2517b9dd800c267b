//! `treefence hook`: reads one event from the client, and answers it.
//!
//! [`respond`] hands the event to its handler: `pre_tool`, `post_tool`, `start`, `worktree` or
//! `occupancy`. The handlers only wire the other modules together: `guard` gives the verdict,
//! `fence` watches a command as it runs, `lifecycle` makes, rescues and removes worktrees, and
//! `memory` merges notes. Steps that several events share have a file for each subject, such as
//! `notes` and `rescues`. The client shows the person only some events' messages, so `delivery`
//! keeps the others until one of those comes.

mod approval;
mod briefing;
mod changes;
mod delivery;
mod fencing;
mod logging;
mod notes;
mod occupancy;
mod other_hooks;
mod post_tool;
mod pre_tool;
mod rescues;
mod start;
mod worktree;

use std::io::{self, Read};

use anyhow::{Context, Result, ensure};
use delivery::send;

use crate::protocol::{Event, EventKind, Reply};
use crate::{limits, text};

/// The client takes this exit code as a refusal, and shows the agent our stderr.
const BLOCK: u8 = 2;

/// Answers the event on stdin and returns the exit code.
pub fn run() -> u8 {
    match read_payload() {
        Ok(payload) => respond(&payload),
        Err(error) => fail(&error, BLOCK),
    }
}

/// Answers one event on stdout and returns the exit code.
pub fn respond(payload: &str) -> u8 {
    let event = match Event::parse(payload) {
        Ok(Some(event)) => event,
        Ok(None) => return 0,
        // On any other event, blocking would keep the agent from going on or from stopping.
        Err(error) if Event::may_be_pre_tool_use(payload) => return fail(&error, BLOCK),
        Err(error) => return fail(&error, 1),
    };
    match answer(&event) {
        Ok(()) => 0,
        Err(error) => fail(&error, 1),
    }
}

fn fail(error: &anyhow::Error, code: u8) -> u8 {
    text::report(error);
    code
}

fn read_payload() -> Result<String> {
    let mut bytes = Vec::with_capacity(8 << 10);
    io::stdin()
        .take(limits::PAYLOAD_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .context("cannot read the event")?;
    ensure!(
        bytes.len() <= limits::PAYLOAD_BYTES,
        "the event is larger than the limit of {} MiB",
        limits::PAYLOAD_BYTES >> 20
    );
    String::from_utf8(bytes).context("the event is not valid JSON")
}

fn answer(Event { caller, kind }: &Event) -> Result<()> {
    if matches!(kind, EventKind::Stop | EventKind::SubagentStop) {
        fencing::at_stop(caller);
    }
    let mut messages = match kind {
        EventKind::SessionStart { source } => start::session(caller, source)?,
        EventKind::SubagentStart => start::subagent(caller)?,
        EventKind::SubagentStop => occupancy::subagent_stop(caller)?,
        EventKind::Stop => rescues::at_end_of_turn(caller),
        EventKind::WorktreeCreate { name } => return send(&worktree::create(caller, name)?),
        EventKind::WorktreeRemove { path } => worktree::remove(caller, path)?,
        // It answers before it logs, so that trouble with the log cannot change the verdict.
        EventKind::PreToolUse(call) => return pre_tool::answer(caller, call),
        EventKind::PostToolUse(call, ending) => post_tool::answer(caller, call, ending)?,
    };
    delivery::route(caller, kind, &mut messages);
    let event = kind.name();
    send(&Reply::Pass { event, messages })
}
