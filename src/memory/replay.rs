//! Applying a worktree's changes, one after the other, to one note of the main checkout.

use std::collections::HashSet;

use super::index::INDEX;
use super::merge::{self, Deletions};
use super::notes::{Note, are_alike};
use crate::files;

const BOTH_CHANGED: &str = "was changed on both sides; it now has both versions";
const AGENT_DELETED: &str = "was deleted by the agent and changed in the main checkout; it stays";
const MAIN_DELETED: &str = "was deleted in the main checkout and changed by the agent; it is back";

pub(super) struct Replay {
    pub path: String,
    /// Main's note with the changes so far.
    pub note: Option<Note>,
    pub conflict: Option<String>,
    /// A version that cannot be merged by lines, with the path that it gets.
    pub beside: Option<(String, Note)>,
}

impl Replay {
    pub fn new(path: &str, note: Option<Note>) -> Self {
        Self {
            path: path.to_owned(),
            note,
            conflict: None,
            beside: None,
        }
    }

    /// Adds the lines that `theirs` gained outside a recorded edit. It is compared with the closest
    /// of `base` and the `committed` versions, so that lines from git do not count as new.
    pub fn add(&mut self, base: Option<&Note>, theirs: Option<&Note>, committed: &[Note]) {
        let Some(note) = theirs else {
            return;
        };
        if are_alike(base, theirs) || committed.iter().any(|known| are_alike(Some(known), theirs)) {
            return;
        }
        let note = &note.without_conflicts();
        let closest = [base]
            .into_iter()
            .chain(committed.iter().map(Some))
            .min_by_key(|known| lines_lacking(*known, note))
            .flatten();
        self.apply(closest, Some(note), Deletions::Ignore);
    }

    pub fn apply(&mut self, base: Option<&Note>, theirs: Option<&Note>, deletions: Deletions) {
        let ours = self.note.as_ref();
        if are_alike(base, theirs) || are_alike(ours, theirs) {
            return;
        }
        if deletions == Deletions::Apply && ours == base {
            self.note = theirs.cloned();
            return;
        }
        match (ours, theirs) {
            (_, None) if deletions == Deletions::Ignore => {}
            (_, None) if are_alike(ours, base) => self.note = None,
            (_, None) => self.conflict = Some(AGENT_DELETED.into()),
            (None, Some(_)) => {
                if base.is_some() {
                    self.conflict = Some(MAIN_DELETED.into());
                }
                self.note = theirs.cloned();
            }
            (Some(Note::Text(ours)), Some(Note::Text(theirs))) => {
                let base_text = base.and_then(Note::text).unwrap_or("");
                let merged = merge::merge(base_text, ours, theirs, deletions);
                // Two new indexes can simply be joined. Two new topic files with the same name may
                // be about different things, so a person should look.
                let is_clash = base.is_none()
                    && !self.path.ends_with(INDEX)
                    && ![ours, theirs].contains(&&merged.text);
                if merged.has_conflict || is_clash {
                    self.conflict = Some(BOTH_CHANGED.into());
                }
                self.note = Some(Note::Text(merged.text));
            }
            (Some(_), Some(theirs)) => {
                let beside = format!("{}.{}", self.path, files::name_for(theirs.bytes()));
                self.conflict = Some(format!(
                    "is not UTF-8 and cannot be merged; the other version is {beside}"
                ));
                self.beside = Some((beside, theirs.clone()));
            }
        }
    }
}

fn lines_lacking(known: Option<&Note>, note: &Note) -> usize {
    let known: HashSet<_> = known.into_iter().flat_map(Note::lines).collect();
    note.lines().filter(|line| !known.contains(line)).count()
}
