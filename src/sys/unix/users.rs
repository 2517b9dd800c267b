//! Users' home folders.

use std::env;
use std::path::PathBuf;

pub fn home() -> Option<PathBuf> {
    match env::var_os("HOME") {
        Some(home) if !home.is_empty() => Some(home.into()),
        _ => listed_home(2, &rustix::process::getuid().as_raw().to_string()),
    }
}

pub fn home_of(user: &str) -> Option<PathBuf> {
    listed_home(0, user)
}

/// The home folder in the line of `/etc/passwd` that has `value` in this column.
///
/// The C library's own lookup loads plugins, which crashes a statically linked program.
fn listed_home(column: usize, value: &str) -> Option<PathBuf> {
    let users = std::fs::read_to_string("/etc/passwd").ok()?;
    let line = users
        .lines()
        .find(|line| line.split(':').nth(column) == Some(value))?;
    line.split(':').nth(5).map(PathBuf::from)
}
