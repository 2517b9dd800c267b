//! treefence's settings, and the parts of Claude Code's that it follows.
//!
//! [`Settings::load`] reads the user's `treefence.toml` and then the main checkout's. A worktree's
//! own copy is never read, since its agent can edit it. Loading never fails: a file with a mistake
//! is skipped and listed in [`Settings::mistakes`]. `patterns` matches the path lists, and
//! `worktrees` is the `[worktrees]` table. `claude` reads the client's settings across their
//! scopes, and `plugins` finds its enabled plugins.

pub mod claude;
mod patterns;
pub mod plugins;
pub mod worktrees;

use std::fmt;
use std::path::{Path, PathBuf};

pub use patterns::Patterns;
use serde::Deserialize;
use toml::Spanned;

use crate::{dirs, files};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    Deny,
    Ask,
    Warn,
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
    /// A file with a mistake counts for nothing, so that half a file can never loosen the guard.
    pub mistakes: Vec<Located>,
}

/// Text that belongs to one line of a settings file.
#[derive(Clone, Debug)]
pub struct Located {
    pub file: PathBuf,
    pub line: usize,
    pub text: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    mode: Option<Mode>,
    allow: Vec<String>,
    protect: Vec<String>,
    private: Vec<String>,
    programs: Vec<Spanned<String>>,
    unfenced: Vec<String>,
    fence: Option<bool>,
    log: Option<bool>,
    worktrees: worktrees::Worktrees,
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
        let located = |line, text| Located {
            file: path.to_path_buf(),
            line,
            text,
        };
        let text = match files::optional(files::read_text(path)) {
            Ok(Some(text)) => text,
            Ok(None) => return,
            Err(error) => return self.mistakes.push(located(1, error.to_string())),
        };
        let line_at = |offset: usize| {
            1 + text
                .bytes()
                .take(offset)
                .filter(|byte| *byte == b'\n')
                .count()
        };
        let file: File = match toml::from_str(&text) {
            Ok(file) => file,
            Err(error) => {
                let line = line_at(error.span().map_or(0, |span| span.start));
                return self
                    .mistakes
                    .push(located(line, error.message().to_owned()));
            }
        };
        self.mode = file.mode.or(self.mode);
        self.fence = file.fence.or(self.fence);
        self.log = file.log.or(self.log);
        self.allow.extend(file.allow);
        self.protect.extend(file.protect);
        self.private.extend(file.private);
        self.unfenced.extend(file.unfenced);
        self.programs.extend(
            file.programs
                .into_iter()
                .map(|row| located(line_at(row.span().start), row.into_inner())),
        );
        self.worktrees.add(file.worktrees, is_project);
    }
}

impl fmt::Display for Located {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{}, line {}: {}",
            self.file.display(),
            self.line,
            self.text
        )
    }
}
