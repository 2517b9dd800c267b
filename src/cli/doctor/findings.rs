//! What `doctor` has found.

use serde::Serialize;

/// What a finding is about. `docs/install.md` describes each.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    Client,
    ClientSettings,
    Installed,
    DoubleInstall,
    Disabled,
    Uncommitted,
    Matcher,
    Private,
    Events,
    ProjectDir,
    Guard,
    StaleBinary,
    Fence,
    Settings,
    Pause,
    Mode,
    Ignored,
    Worktreeinclude,
    Secrets,
    Memory,
    Borrowed,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Ok,
    Warning,
    /// Agents are not kept in their worktrees.
    Problem,
}

#[derive(Serialize)]
pub struct Finding {
    pub level: Level,
    pub check: Check,
    pub message: String,
    pub fix: Option<String>,
}

#[derive(Default)]
pub struct Findings(pub Vec<Finding>);

impl Findings {
    pub fn ok(&mut self, check: Check, message: impl Into<String>) {
        self.0.push(Finding {
            level: Level::Ok,
            check,
            message: message.into(),
            fix: None,
        });
    }

    pub fn warning(&mut self, check: Check, message: impl Into<String>, fix: impl Into<String>) {
        self.add(Level::Warning, check, message, fix);
    }

    pub fn problem(&mut self, check: Check, message: impl Into<String>, fix: impl Into<String>) {
        self.add(Level::Problem, check, message, fix);
    }

    pub fn add(
        &mut self,
        level: Level,
        check: Check,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) {
        self.0.push(Finding {
            level,
            check,
            message: message.into(),
            fix: Some(fix.into()),
        });
    }

    pub fn count(&self, level: Level) -> usize {
        self.0
            .iter()
            .filter(|finding| finding.level == level)
            .count()
    }
}
