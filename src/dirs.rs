//! The user's folders. macOS gets the XDG layout too, as most command-line tools give it.

use std::env;
use std::path::PathBuf;

use etcetera::BaseStrategy;
use etcetera::base_strategy::Xdg;

pub fn home() -> Option<PathBuf> {
    etcetera::home_dir().ok()
}

/// Where the log and the records live.
pub fn state() -> Option<PathBuf> {
    Some(Xdg::new().ok()?.state_dir()?.join("treefence"))
}

/// Where the user's `treefence.toml` lives.
pub fn config() -> Option<PathBuf> {
    Some(Xdg::new().ok()?.config_dir().join("treefence"))
}

/// Where Claude Code keeps the user's settings, agents and memory.
pub fn claude_config() -> Option<PathBuf> {
    let chosen = env::var_os("CLAUDE_CONFIG_DIR").filter(|folder| !folder.is_empty());
    chosen
        .map(PathBuf::from)
        .or_else(|| Some(home()?.join(".claude")))
}
