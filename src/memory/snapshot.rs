//! The last version of each of a worktree's notes that the main checkout is known to have: the base of the merge.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::committed::Committed;
use super::notes::Note;
use crate::checkout::{Checkout, records};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Snapshot {
    pub notes: BTreeMap<String, Entry>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    /// `None` for a note that is absent on purpose.
    pub note: Option<Note>,
    /// Its [`Committed::lineage`] at the time.
    lineage: String,
}

impl Snapshot {
    pub fn of(worktree: &Checkout) -> Result<Self> {
        Ok(records::read(&file(worktree)?)?.unwrap_or_default())
    }

    pub fn save(&self, worktree: &Checkout) -> Result<()> {
        records::write(&file(worktree)?, self)
    }

    pub fn record(&mut self, path: &str, note: Option<&Note>, committed: &Committed) {
        self.notes.insert(
            path.to_owned(),
            Entry {
                note: note.cloned(),
                lineage: committed.lineage(path).to_owned(),
            },
        );
    }

    /// The entry for `path`, unless a commit, a rebase or a switch has given the note another version since.
    pub fn current(&self, path: &str, committed: &Committed) -> Option<&Entry> {
        self.notes
            .get(path)
            .filter(|entry| entry.lineage == committed.lineage(path))
    }
}

/// Holds off other treefence processes from main's memory and every snapshot until the result is dropped.
pub(super) fn take_turn(main: &Path) -> Result<File> {
    let turn = File::open(main).and_then(|folder| folder.lock().map(|()| folder));
    turn.with_context(|| format!("cannot lock {}", main.display()))
}

fn file(worktree: &Checkout) -> Result<PathBuf> {
    Ok(records::folder(worktree)?.join("memory.json"))
}
