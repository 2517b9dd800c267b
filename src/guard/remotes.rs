//! The remotes that a worktree's agent has added, and so may change and remove.

use std::fs;
use std::path::PathBuf;

use crate::checkout::{Checkout, records};
use crate::files;

/// One empty file for each remote.
fn record(worktree: &Checkout, remote: &str) -> Option<PathBuf> {
    let folder = records::folder(worktree).ok()?;
    Some(folder.join(format!("remote-{}", files::name_for(remote))))
}

/// If this fails, the remote counts as somebody else's.
pub fn claim(worktree: &Checkout, remote: &str) {
    if let Some(record) = record(worktree, remote) {
        _ = files::replace(&record, b"");
    }
}

/// Whether `key` is the config section of such a remote, or a key in it.
pub(super) fn owns_key(worktree: &Checkout, key: &str) -> bool {
    let Some(rest) = key.strip_prefix("remote.") else {
        return false;
    };
    let section = rest.rsplit_once('.').map_or(rest, |(name, _)| name);
    let mut records = [rest, section]
        .into_iter()
        .filter_map(|name| record(worktree, name));
    records.any(|record| fs::metadata(record).is_ok())
}
