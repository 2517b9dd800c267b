//! Linux and macOS.

pub mod failsafe;
pub mod file;
pub mod mounts;
pub mod path;
pub mod process;
pub mod users;

/// The folder of the Claude Code settings that an administrator controls.
pub const MANAGED_SETTINGS: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else {
    "/etc/claude-code"
};

/// What every run of git is given.
pub const GIT_SETTINGS: &[(&str, &str)] = &[];
