//! `treefence hook`: one small handler for each event.

mod care;

use std::io::{self, Read, Write};

use anyhow::Result;

use crate::checkout::{Checkout, paths};
use crate::protocol::{Event, Kind, Reply, Tool};

/// Answers the event on stdin and returns the exit code.
pub fn run() -> u8 {
    let mut payload = String::new();
    let read = io::stdin().read_to_string(&mut payload).map_err(Into::into);
    let event = match read.and_then(|_| Event::parse(&payload)) {
        Ok(Some(event)) => event,
        Ok(None) => return 0,
        Err(error) => {
            eprintln!("treefence: {error:#}");
            return 2;
        }
    };
    match answer(&event) {
        Ok(reply) => u8::from(io::stdout().write_all(&reply.render()).is_err()),
        Err(error) => {
            eprintln!("treefence: {error:#}");
            1
        }
    }
}

fn answer(Event { caller, kind }: &Event) -> Result<Reply> {
    match kind {
        Kind::SessionStart { .. } | Kind::SubagentStart => care::agent_start(caller).map(|()| Reply::Pass),
        Kind::SubagentStop => care::subagent_stop(caller),
        Kind::WorktreeCreate { name } => care::worktree_create(caller, name),
        Kind::WorktreeRemove { path } => care::worktree_remove(caller, path),
        Kind::PreToolUse(call) => {
            let Tool::Write { written, text, .. } = &call.tool else { return Ok(Reply::Pass) };
            let checkout = Checkout::around(&caller.cwd)?;
            let refuse = |path| {
                care::refuse_write(caller, checkout.as_ref(), &paths::resolve(path), true, &|| text.get())
            };
            Ok(written.iter().map(AsRef::as_ref).find_map(refuse).map_or(Reply::Pass, Reply::Deny))
        }
        Kind::PostToolUse(..) => Ok(Reply::Pass),
    }
}
