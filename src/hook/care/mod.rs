//! The events at which treefence looks after worktrees and agents' memory.

mod agent;
mod stop_hooks;
mod worktree;

use std::path::Path;

pub use agent::{agent_start, subagent_stop};
pub use worktree::{worktree_create, worktree_remove};

use crate::checkout::Checkout;
use crate::memory;
use crate::protocol::Caller;

/// Why the memory rules refuse a write of `text` to the resolved `path`, if they do.
pub fn refuse_write(
    caller: &Caller,
    checkout: Option<&Checkout>,
    path: &Path,
    by_file_tool: bool,
    text: &dyn Fn() -> Option<String>,
) -> Option<String> {
    memory::refusal(caller.agent_type.as_deref().filter(|_| by_file_tool), &caller.cwd, checkout, path, text)
}
