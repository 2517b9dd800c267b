//! The `[worktrees]` table.

use std::path::PathBuf;

use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Worktrees {
    /// The folder for new worktrees, in place of `.claude/worktrees`.
    pub location: Option<PathBuf>,
    /// Commands that run in each new worktree.
    pub setup: Vec<String>,
}

impl Worktrees {
    pub(super) fn add(&mut self, later: Self, is_project: bool) {
        self.location = later.location.or(self.location.take());
        if is_project {
            self.setup = later.setup;
        }
    }
}
