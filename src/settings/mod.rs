//! treefence's settings, and the parts of Claude Code's that it follows.
//!
//! [`Settings::load`] reads the user's `treefence.toml` and then the main checkout's. A worktree's
//! own copy is never read, since its agent can edit it. Loading never fails: `file` skips each
//! mistake, and it is listed in [`Settings::mistakes`]. `patterns` matches the path lists, and
//! `worktrees` is the `[worktrees]` table. `claude` reads the client's settings across their
//! scopes, and `plugins` finds its enabled plugins.

pub mod claude;
mod file;
mod patterns;
pub mod plugins;
pub mod worktrees;

use std::path::{Path, PathBuf};

use file::File;
pub use file::{Located, Mode};
pub use patterns::Patterns;

use crate::dirs;

pub const PROJECT_FILE: &str = ".claude/treefence.toml";

/// Where treefence keeps its settings and its state. No isolated agent may change these.
pub fn own_files(project: &Path) -> impl Iterator<Item = PathBuf> {
    let files = [
        Some(project.join(PROJECT_FILE)),
        dirs::state(),
        dirs::config(),
    ];
    files.into_iter().flatten()
}

/// Both files together: lists add up, and for a single value the project's wins.
#[derive(Debug, Default)]
pub struct Settings {
    pub mode: Option<Mode>,
    pub allow: Patterns,
    pub protect: Patterns,
    pub private: Patterns,
    pub programs: Vec<Located>,
    pub unfenced: Vec<String>,
    fence: Option<bool>,
    log: Option<bool>,
    pub worktrees: worktrees::Worktrees,
    pub mistakes: Vec<Located>,
    /// A mistake that may have voided a part of `[worktrees]`.
    pub worktrees_mistake: Option<Located>,
}

pub fn user_file() -> Option<PathBuf> {
    Some(dirs::config()?.join("treefence.toml"))
}

impl Settings {
    /// Wildcard patterns for the names of protected and private files.
    pub fn guarded_names(&self) -> Vec<String> {
        self.protect
            .last_names()
            .chain(self.private.last_names())
            .collect()
    }

    /// `project` is the main checkout, where there is one.
    pub fn load(project: Option<&Path>) -> Self {
        let mut settings = Self::default();
        if let Some(file) = user_file() {
            settings.add(&file, false);
        }
        if let Some(project) = project {
            settings.add(&project.join(PROJECT_FILE), true);
        }
        settings
    }

    pub fn fence(&self) -> bool {
        self.fence.unwrap_or(true)
    }

    pub fn log(&self) -> bool {
        self.log.unwrap_or(true)
    }

    fn add(&mut self, path: &Path, is_project: bool) {
        let file = File::read(path);
        let values = file.values;
        self.mode = values.mode.or(self.mode);
        self.fence = values.fence.or(self.fence);
        self.log = values.log.or(self.log);
        self.allow.extend(values.allow);
        self.protect.extend(values.protect);
        self.private.extend(values.private);
        self.unfenced.extend(values.unfenced);
        self.worktrees.add(values.worktrees, is_project);
        self.programs.extend(file.programs);
        self.mistakes.extend(file.mistakes);
        self.worktrees_mistake = file.worktrees_mistake.or(self.worktrees_mistake.take());
    }
}
