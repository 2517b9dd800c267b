//! Telling treefence's own writes to the main checkout's notes from anyone else's.

use std::fs;
use std::time::SystemTime;

use super::store;
use crate::checkout::Checkout;

/// When treefence last wrote a note of the project. Each note is renamed into place from the
/// store's folder, which updates that folder's time too.
pub fn last_write(worktree: &Checkout) -> Option<SystemTime> {
    let folder = store::folder(Some(worktree), worktree.project()).ok()?;
    fs::metadata(folder).ok()?.modified().ok()
}
