//! Users' home folders.

use std::env;
use std::path::PathBuf;

/// The profile folder, as for Claude Code, which ignores `HOME`.
pub fn home() -> Option<PathBuf> {
    env::home_dir()
}

/// Git Bash asks the domain's server for another user's home, which a hook cannot wait for.
pub fn home_of(_user: &str) -> Option<PathBuf> {
    None
}
