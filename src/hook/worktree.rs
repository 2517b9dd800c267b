//! WorktreeCreate and WorktreeRemove.

use std::path::Path;

use anyhow::{Result, bail};

use super::tell;
use crate::lifecycle::{self, Project, Removal};
use crate::protocol::{Caller, Reply};
use crate::text;

pub fn create(caller: &Caller, name: &str) -> Result<Reply> {
    lifecycle::create(&Project::around(&caller.cwd)?, name, caller).map(Reply::Worktree)
}

pub fn remove(caller: &Caller, path: &Path) -> Result<Reply> {
    match lifecycle::remove_path(path, caller)? {
        None => Ok(Reply::Pass),
        Some(Removal::Kept { reason }) => {
            bail!("{} stays: it {}", path.display(), text::inert(&reason))
        }
        Some(Removal::Removed(removed)) => Ok(tell(
            removed.news().into_iter().chain(removed.memory.warnings()),
        )),
    }
}
