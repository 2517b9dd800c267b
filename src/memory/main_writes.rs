//! Writing merged notes to the main checkout, and telling those writes from anyone else's.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;

use super::notes::Note;
use super::replay::Replay;
use super::report::{Remark, Report};
use super::store::{self, Store};
use crate::checkout::Checkout;
use crate::files::Durability;

/// A file in the store that is rewritten after each note.
const STAMP: &str = "last-write";

/// When treefence last wrote or deleted a note in the main checkout.
pub fn last_write(worktree: &Checkout) -> Option<SystemTime> {
    let folder = store::folder(Some(worktree), worktree.project()).ok()?;
    fs::metadata(folder.join(STAMP)).ok()?.modified().ok()
}

pub(super) fn write(
    store: &Store,
    main: &Path,
    merged: &Replay,
    has_changed: bool,
    report: &mut Report,
) -> Result<()> {
    if let Some((path, note)) = &merged.beside {
        put(store, &main.join(path), Some(note))?;
        report.merged.push(path.clone());
    }
    if has_changed {
        put(store, &main.join(&merged.path), merged.note.as_ref())?;
        if !report.merged.contains(&merged.path) {
            report.merged.push(merged.path.clone());
        }
    }
    if let Some(text) = &merged.conflict {
        report.conflicts.push(Remark::new(&merged.path, text));
    }
    Ok(())
}

/// Synced, because the worktree that has the only other copy may be removed next.
fn put(store: &Store, file: &Path, note: Option<&Note>) -> Result<()> {
    store.put(file, note, Durability::Synced)?;
    // Without the stamp, the check afterwards merely reports the note as changed.
    _ = fs::write(store.folder.join(STAMP), "\n");
    Ok(())
}
