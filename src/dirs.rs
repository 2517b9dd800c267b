//! The user's folders. Every system gets the XDG layout, as most command-line tools give it.

use std::env;
use std::path::PathBuf;

pub use crate::sys::users::home;

/// Where the log and the records live.
pub fn state() -> Option<PathBuf> {
    Some(base("XDG_STATE_HOME", ".local/state")?.join("treefence"))
}

/// Where the user's `treefence.toml` lives.
pub fn config() -> Option<PathBuf> {
    Some(base("XDG_CONFIG_HOME", ".config")?.join("treefence"))
}

/// Where Claude Code keeps the user's settings, agents and memory.
pub fn claude_config() -> Option<PathBuf> {
    match env::var_os("CLAUDE_CONFIG_DIR") {
        Some(folder) if !folder.is_empty() => Some(folder.into()),
        _ => Some(home()?.join(".claude")),
    }
}

fn base(variable: &str, default: &str) -> Option<PathBuf> {
    match env::var_os(variable).map(PathBuf::from) {
        Some(folder) if folder.is_absolute() => Some(folder),
        _ => Some(home()?.join(default)),
    }
}
