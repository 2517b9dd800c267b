//! Getting each message to where it is read.

use std::io::{self, Write};

use anyhow::Result;

use crate::checkout::Checkout;
use crate::protocol::{Caller, EventKind, Messages, Reply, Tool};
use crate::state::news::{self, Audience};
use crate::text;

pub fn send(reply: &Reply) -> Result<()> {
    Ok(io::stdout().write_all(&reply.render())?)
}

/// Lines for the person, made safe to show.
pub fn person_messages(lines: impl IntoIterator<Item = String>) -> Messages {
    let label = |line: String| format!("treefence: {}", text::inert(&line));
    Messages {
        for_person: lines.into_iter().map(label).collect(),
        for_agent: Vec::new(),
    }
}

/// Keeps lines for the person until the session's next event that can show them.
pub fn tell_later(caller: &Caller, lines: impl IntoIterator<Item = String>) {
    news::post(
        Audience::Session(&caller.session),
        &person_messages(lines).for_person,
    );
}

/// Keeps the lines that the person would not see now, or adds those that have waited.
pub fn route(caller: &Caller, kind: &EventKind, messages: &mut Messages) {
    let session = Audience::Session(&caller.session);
    let lines = &mut messages.for_person;
    let repository = || {
        let checkout = Checkout::around(&caller.cwd).ok()??;
        Some(checkout.repository().to_path_buf())
    };
    if caller.agent_id.is_some() {
        return news::post(session, lines);
    }
    let is_pause_in_work = match kind {
        EventKind::SessionStart { .. } | EventKind::Stop => true,
        EventKind::PostToolUse(call, _) => matches!(call.tool, Tool::ExitWorktree { .. }),
        _ => return,
    };
    lines.extend(news::take(session));
    if is_pause_in_work && let Some(repository) = repository() {
        lines.extend(news::take(Audience::Repository(&repository)));
    }
}
