//! WorktreeCreate and WorktreeRemove.

use std::path::Path;

use anyhow::{Result, bail};

use super::delivery::{person_messages, tell_later};
use crate::checkout::Checkout;
use crate::lifecycle::{self, Project, Removal};
use crate::protocol::{Caller, Messages, Reply};
use crate::state::news::{self, Audience};
use crate::text;

pub fn create(caller: &Caller, name: &str) -> Result<Reply> {
    // The client takes this event's output for the path, so news waits for the next event.
    let tell = |line| tell_later(caller, [line]);
    lifecycle::create(&Project::around(&caller.cwd)?, name, caller, &tell).map(Reply::Worktree)
}

pub fn remove(caller: &Caller, path: &Path) -> Result<Messages> {
    let checkout = Checkout::around(path).ok().flatten();
    match lifecycle::remove_path(path, caller)? {
        None => Ok(Messages::default()),
        Some(Removal::Kept { reason }) => {
            bail!("{} stays: it {}", path.display(), text::inert(&reason))
        }
        Some(Removal::Removed(removed)) => {
            let messages =
                person_messages(removed.news().into_iter().chain(removed.memory.warnings()));
            // The session may be ending, and the client drops this event's message.
            if let Some(checkout) = checkout {
                news::post(
                    Audience::Repository(checkout.repository()),
                    &messages.for_person,
                );
            }
            Ok(messages)
        }
    }
}
