//! WorktreeCreate and WorktreeRemove.

use std::path::Path;

use anyhow::{Result, bail};

use super::tell;
use crate::lifecycle::{self, Project, Removal, Rescue};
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
        Some(Removal::Removed { rescue, memory }) => Ok(tell(
            rescue
                .as_deref()
                .map(Rescue::announcement)
                .into_iter()
                .chain(memory.warnings()),
        )),
    }
}
