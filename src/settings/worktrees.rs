//! The `[worktrees]` table.

use std::path::PathBuf;

use serde::Deserialize;

use super::Patterns;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Worktrees {
    /// The folder for new worktrees, in place of `.claude/worktrees`.
    pub location: Option<PathBuf>,
    /// Commands that run in each new worktree.
    pub setup: Vec<String>,
    rebuildable: Vec<String>,
    pub commands: Option<Commands>,
}

/// How to work with version control other than git.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Commands {
    pub create: String,
    pub status: String,
    pub remove: String,
    /// The user's own commands apply only outside git. A project's apply even in a git repository.
    #[serde(skip)]
    pub are_from_project: bool,
}

impl Worktrees {
    /// What the settings declare rebuildable or, after `!`, not rebuildable.
    pub fn rebuildable(&self) -> Patterns {
        let mut patterns = Patterns::default();
        patterns.extend(&self.rebuildable);
        patterns
    }

    pub(super) fn add(&mut self, later: Self, is_project: bool) {
        self.location = later.location.or(self.location.take());
        self.rebuildable.extend(later.rebuildable);
        if let Some(commands) = later.commands {
            self.commands = Some(Commands {
                are_from_project: is_project,
                ..commands
            });
        }
        if is_project {
            self.setup = later.setup;
        }
    }
}
