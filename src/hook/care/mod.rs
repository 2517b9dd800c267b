//! The events at which treefence looks after worktrees and agents' memory.

use std::path::Path;

use anyhow::{Result, bail};

use crate::protocol::{Caller, Reply};

pub fn worktree_create(_caller: &Caller, _name: &str) -> Result<Reply> {
    bail!("this build cannot create worktrees")
}

pub fn worktree_remove(_caller: &Caller, _path: &Path) -> Result<Reply> {
    bail!("this build cannot remove worktrees")
}

/// SessionStart and SubagentStart.
pub fn agent_start(_caller: &Caller) -> Result<()> {
    Ok(())
}

pub fn subagent_stop(_caller: &Caller) -> Result<Reply> {
    Ok(Reply::Pass)
}

/// Why the memory rules refuse a write of `text` to the resolved `path`, if they do.
pub fn refuse_write(
    _caller: &Caller,
    _checkout: Option<&crate::checkout::Checkout>,
    _path: &Path,
    _by_file_tool: bool,
    _text: &dyn Fn() -> Option<String>,
) -> Option<String> {
    None
}
