//! Recording what a call does to the notes that it names. Only such an edit can remove from main.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::hiding;
use super::notes::{self, Note};
use super::plan::{flaw_added, main_of};
use super::scope::CHECKOUT_FOLDERS;
use super::snapshot::{Edit, RunningCall, Snapshot};
use super::store::Store;
use crate::checkout::{Checkout, paths};

/// A file that a call is about to write or delete.
pub struct Named<'a> {
    /// With links resolved.
    pub file: &'a Path,
    /// Whether nothing else in the call can change it.
    pub is_sole_writer: bool,
}

/// Remembers the notes among `named` as they are before the call runs.
pub fn call_starts(worktree: &Checkout, call_id: &str, named: &[Named]) -> Result<()> {
    if main_of(worktree)?.is_none() {
        return Ok(());
    }
    let _store = Store::of(worktree)?;
    let mut snapshot = Snapshot::of(worktree)?;
    let mut to_hide = BTreeSet::new();
    for named in named {
        let path = paths::below(named.file, &worktree.root).and_then(Path::to_str);
        let Some(path) = path.filter(|path| notes::is_note_path(path)) else {
            continue;
        };
        // Without a record the merge only adds lines, so nothing is lost.
        let Ok(before) = Note::read(named.file) else {
            continue;
        };
        let entry = snapshot.notes.entry(path.to_owned()).or_default();
        if hiding::is_hidden(worktree, path) {
            to_hide.insert(path);
        }
        entry.running_call = Some(RunningCall {
            id: call_id.to_owned(),
            before,
            is_sole_writer: named.is_sole_writer,
        });
    }
    snapshot.save(worktree)?;
    if to_hide.is_empty() {
        return Ok(());
    }
    hiding::mark_in(worktree, &CHECKOUT_FOLDERS, |path| to_hide.contains(path))
}

/// Records what the call has changed. The record is also a copy that `git clean` cannot reach.
pub fn call_ends(worktree: &Checkout, call_id: &str) -> Result<()> {
    if main_of(worktree)?.is_none() || !Snapshot::exists(worktree)? {
        return Ok(());
    }
    let _store = Store::of(worktree)?;
    let mut snapshot = Snapshot::of(worktree)?;
    for (path, entry) in &mut snapshot.notes {
        let Some(call) = entry.running_call.take_if(|call| call.id == call_id) else {
            continue;
        };
        if !notes::is_reached_without_links(&worktree.root, path) {
            continue;
        }
        // An unreadable or flawed note is not recorded; the merge reports it.
        let Ok(after) = Note::read(&worktree.root.join(path)) else {
            continue;
        };
        let is_unfit = flaw_added(worktree, path, &[entry.note.as_ref()], after.as_ref()).is_some();
        if after == call.before || is_unfit {
            continue;
        }
        // If something else in the call may have changed the note, keep its text but record no
        // difference, so that the merge deletes nothing.
        let before = if call.is_sole_writer {
            call.before
        } else {
            after.clone()
        };
        match entry.edits.last_mut() {
            Some(last) if last.after == before => last.after = after,
            _ => entry.edits.push(Edit { before, after }),
        }
    }
    snapshot.save(worktree)
}
