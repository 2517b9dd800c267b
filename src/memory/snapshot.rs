//! What is known of a worktree's notes: each as it was last merged, and the edits seen since.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::notes::Note;
use super::report::Report;
use crate::checkout::{Checkout, records};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Snapshot {
    pub notes: BTreeMap<String, Entry>,
    /// The notes that were reset for a git command, and are to be filled from main after it.
    #[serde(default)]
    pub set_aside: BTreeSet<String>,
    /// What was merged at a moment when nobody could be told. The next report includes it.
    #[serde(default)]
    pub unreported: Report,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Entry {
    /// The base of the merge. `None` if there was no such note.
    pub note: Option<Note>,
    /// Whether `note` is known to be what git checked out, and so cannot be in git's way.
    #[serde(default)]
    pub is_from_git: bool,
    /// Oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub running_call: Option<RunningCall>,
}

/// A change that the agent's own calls made. `None` stands for no file.
#[derive(Serialize, Deserialize)]
pub(super) struct Edit {
    pub before: Option<Note>,
    pub after: Option<Note>,
}

/// A call that names the note and has not ended yet.
#[derive(Serialize, Deserialize)]
pub(super) struct RunningCall {
    pub id: String,
    pub before: Option<Note>,
    /// Whether nothing else in the call can have changed the note.
    pub is_sole_writer: bool,
}

impl Snapshot {
    pub fn of(worktree: &Checkout) -> Result<Self> {
        Ok(records::read(&file(worktree)?)?.unwrap_or_default())
    }

    pub fn exists(worktree: &Checkout) -> Result<bool> {
        Ok(file(worktree)?.try_exists()?)
    }

    pub fn save(&self, worktree: &Checkout) -> Result<()> {
        records::write(&file(worktree)?, self)
    }

    /// Makes `note` the base of the next merge.
    pub fn record(&mut self, path: &str, note: Option<&Note>, is_from_git: bool) {
        let entry = self.notes.entry(path.to_owned()).or_default();
        entry.note = note.cloned();
        entry.is_from_git = is_from_git;
        entry.edits.clear();
    }
}

fn file(worktree: &Checkout) -> Result<PathBuf> {
    Ok(records::folder(worktree)?.join("memory.json"))
}
