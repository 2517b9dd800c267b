//! Windows.

pub mod failsafe;
pub mod file;
pub mod mounts;
pub mod path;
pub mod process;
pub mod users;

/// The folder of the Claude Code settings that an administrator controls.
pub const MANAGED_SETTINGS: &str = r"C:\Program Files\ClaudeCode";

/// What every run of git is given. Without it, git cannot see paths of over 260 characters.
pub const GIT_SETTINGS: &[(&str, &str)] = &[("core.longpaths", "true")];
