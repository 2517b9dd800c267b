//! All that merging a worktree's memory into the main checkout would do. Nothing is written here.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::committed::Committed;
use super::merge::Deletions;
use super::notes::{self, Note, Notes, are_alike};
use super::replay::Replay;
use super::report::{Remark, Report};
use super::snapshot::{Entry, Snapshot};
use super::{Scope, flaws, hiding};
use crate::checkout::Checkout;
use crate::files;
use crate::sys::path::slashed;

const WAITS_FOR_BRANCH: &str =
    "also has changes committed on the branch; merge that, then run `treefence memory collect`";
const HAS_MARKERS: &str = "has conflict markers";

pub struct MergePlan {
    root: PathBuf,
    /// Every note that is or was in the worktree.
    paths: BTreeSet<String>,
    pub(super) snapshot: Snapshot,
    pub(super) changes: Vec<Change>,
    /// Holds only `left_behind` until the changes are made.
    pub(super) report: Report,
}

/// A note that has changed in the worktree since it was last merged.
pub(super) struct Change {
    pub in_main: Option<Note>,
    pub in_worktree: Option<Note>,
    pub merged: Replay,
}

impl Change {
    pub fn alters_main(&self) -> bool {
        self.merged.note != self.in_main || self.merged.beside.is_some()
    }
}

/// The checkout that the worktree's memory goes to. What is left of a deleted worktree has none.
pub(super) fn main_of(worktree: &Checkout) -> Result<Option<&Path>> {
    let marker = match worktree.git {
        Some(_) => worktree.root.join(".git"),
        None => worktree.root.clone(),
    };
    if !worktree.is_worktree() || files::optional(marker.metadata())?.is_none() {
        return Ok(None);
    }
    Ok(worktree.main.as_deref())
}

/// Whether there is anything to merge, and somewhere to send it.
pub(super) fn has_memory(worktree: &Checkout) -> Result<bool> {
    Ok(main_of(worktree)?.is_some()
        && (notes::may_exist(&worktree.root) || Snapshot::exists(worktree)?))
}

impl MergePlan {
    /// `None` if the worktree has no memory, or nowhere to send it.
    pub fn plan(worktree: &Checkout) -> Result<Option<Self>> {
        if !has_memory(worktree)? {
            return Ok(None);
        }
        let snapshot = Snapshot::of(worktree)?;
        let present = Notes::in_worktree(&worktree.root);
        let mut paths: BTreeSet<_> = present.readable.keys().cloned().collect();
        for path in snapshot.notes.keys() {
            // A note that was replaced by something else, such as a link, is not merged.
            if !paths.contains(path) && notes::is_absent(&worktree.root.join(path)) {
                paths.insert(path.clone());
            }
        }
        let unknown = Entry::default();
        let entry = |path: &str| snapshot.notes.get(path).unwrap_or(&unknown);
        let mut changed = Vec::new();
        let mut unexplained = Vec::new();
        for path in &paths {
            let (entry, note) = (entry(path), present.readable.get(path));
            if !entry.edits.is_empty() || (note.is_some() && note != entry.note.as_ref()) {
                changed.push(path.as_str());
                let versions = unseen_versions(entry, note).into_iter();
                unexplained.extend(versions.map(|version| (path.as_str(), version)));
            }
        }
        let committed = Committed::of(worktree, &changed, &unexplained)?;

        let mut report = Report {
            left_behind: present.unreadable.clone(),
            ..Report::default()
        };
        let mut changes = Vec::new();
        for path in changed {
            let note = present.readable.get(path);
            match change(worktree, path, entry(path), note, &committed) {
                Ok(change) => changes.push(change),
                Err(obstacle) => report.left_behind.push(Remark::new(path, obstacle)),
            }
        }
        Ok(Some(Self {
            root: worktree.root.clone(),
            paths,
            snapshot,
            changes,
            report,
        }))
    }

    /// Whether the file at `relative` is in the main checkout already or will be, and so does not
    /// count as work.
    pub fn covers(&self, relative: &Path) -> bool {
        match slashed(relative).to_str() {
            Some(path) if self.paths.contains(path) => !self.report.leaves_behind(path),
            _ => hiding::is_marker(&self.root.join(relative)),
        }
    }

    pub fn left_behind(&self) -> impl Iterator<Item = &str> {
        let remarks = self.report.left_behind.iter();
        remarks.map(|remark| remark.path.as_str())
    }
}

/// The versions of a note that came about between the recorded edits, or after them.
fn unseen_versions<'a>(entry: &'a Entry, present: Option<&'a Note>) -> Vec<&'a Note> {
    let mut versions = Vec::new();
    let mut last = entry.note.as_ref();
    for edit in &entry.edits {
        versions.extend(edit.before.as_ref().filter(|note| Some(*note) != last));
        last = edit.after.as_ref();
    }
    versions.extend(present.filter(|note| Some(*note) != last));
    versions
}

/// The error says why the note stays behind.
fn change(
    worktree: &Checkout,
    path: &str,
    entry: &Entry,
    present: Option<&Note>,
    committed: &Committed,
) -> Result<Change, String> {
    let in_main = Note::read(&worktree.project().join(path))
        .map_err(|error| format!("cannot be read in the main checkout: {error}"))?;
    let mut merged = Replay::new(path, in_main.clone());
    let versions = committed.versions(path);
    let mut last = entry.note.as_ref();
    for edit in &entry.edits {
        merged.add(last, edit.before.as_ref(), versions);
        merged.apply(edit.before.as_ref(), edit.after.as_ref(), Deletions::Apply);
        last = edit.after.as_ref();
    }
    merged.add(last, present, versions);

    let has_markers = |note: Option<&Note>| note.is_some_and(Note::has_conflict_markers);
    if present != last && has_markers(present) && !are_alike(present, committed.at_head(path)) {
        return Err(HAS_MARKERS.into());
    }
    // An uncommitted copy in main would make git refuse to merge the branch.
    let goes_with_branch =
        committed.is_carried_by_branch(path) && (in_main.is_none() || entry.note.is_none());
    if goes_with_branch && merged.note != in_main {
        let is_committed = |note| are_alike(note, committed.at_head(path));
        if !is_committed(present) || (!entry.edits.is_empty() && !is_committed(last)) {
            return Err(WAITS_FOR_BRANCH.into());
        }
        merged = Replay::new(path, in_main.clone());
    }
    let change = Change {
        in_main,
        in_worktree: present.cloned(),
        merged,
    };
    if change.alters_main() {
        let known = [
            entry.note.as_ref(),
            change.in_main.as_ref(),
            committed.at_head(path),
        ];
        for note in [present, change.merged.note.as_ref()] {
            if let Some(flaw) = flaw_added(worktree, path, &known, note) {
                return Err(flaw);
            }
        }
    }
    Ok(change)
}

/// The first secret or machine's path in `note` that none of the `known` versions has.
pub(super) fn flaw_added(
    worktree: &Checkout,
    path: &str,
    known: &[Option<&Note>],
    note: Option<&Note>,
) -> Option<String> {
    let text = |note: &Note| encoding_rs::UTF_8.decode(note.bytes()).0.into_owned();
    let known: Vec<_> = known.iter().copied().flatten().map(text).collect();
    let roots = [&worktree.root, worktree.project()];
    let scope = Scope::of(path.as_ref())?;
    let flaw = flaws::first_added(&known.join("\n"), &text(note?), scope, &roots)?;
    Some(format!("holds on line {} {}", flaw.line, flaw.kind))
}
