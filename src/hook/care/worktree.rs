//! WorktreeCreate and WorktreeRemove.

use std::path::Path;

use anyhow::{Result, bail};

use crate::lifecycle::{self, Project, Removal, Rescue};
use crate::protocol::{Caller, Reply};
use crate::text;

pub fn worktree_create(caller: &Caller, name: &str) -> Result<Reply> {
    lifecycle::create(&Project::around(&caller.cwd)?, name, caller).map(Reply::Worktree)
}

pub fn worktree_remove(caller: &Caller, path: &Path) -> Result<Reply> {
    match lifecycle::remove_path(path, caller)? {
        None => Ok(Reply::Pass),
        Some(Removal::Kept { reason }) => bail!("{} stays: it {}", path.display(), text::inert(&reason)),
        Some(Removal::Removed { rescue, memory }) => {
            Ok(tell(rescue.as_deref().map(Rescue::announcement).into_iter().chain(memory.warnings())))
        }
    }
}

/// Shows `lines` to the person, if there are any.
pub(super) fn tell(lines: impl IntoIterator<Item = String>) -> Reply {
    let lines: Vec<_> = lines.into_iter().map(|line| format!("treefence: {}", text::inert(&line))).collect();
    if lines.is_empty() { Reply::Pass } else { Reply::TellUser(lines.join("\n")) }
}
