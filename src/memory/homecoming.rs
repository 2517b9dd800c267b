//! Bringing what an agent has learned in a worktree back into the main checkout, as uncommitted changes.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::committed::{Committed, carried_by_branch};
use super::index::INDEX;
use super::merge::merge;
use super::notes::{self, Note};
use super::scope::CHECKOUT_FOLDERS;
use super::snapshot::{self, Snapshot};
use super::{Scope, flaws, hiding};
use crate::checkout::Checkout;
use crate::files;

const WAITS_FOR_BRANCH: &str =
    "also has changes committed on the branch; merge that, then run `treefence memory collect`";
const BOTH_CHANGED: &str = "was changed on both sides; it now has both versions";
const AGENT_DELETED: &str = "was deleted by the agent and changed in the main checkout; it stays";
const MAIN_DELETED: &str = "was deleted in the main checkout and changed by the agent; it is back";

/// Paths are relative to the checkouts.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    /// The notes that change in the main checkout.
    pub merged: Vec<String>,
    pub conflicts: Vec<Remark>,
    /// The notes that stay in the worktree, as work.
    pub left_behind: Vec<Remark>,
}

#[derive(Debug, Serialize)]
pub struct Remark {
    pub path: String,
    /// Completes a sentence that starts with the path.
    pub text: String,
}

/// All that a merge would do, worked out without writing anything.
pub struct Homecoming {
    root: PathBuf,
    /// Every note that is or was in the worktree.
    paths: BTreeSet<String>,
    writes: Vec<(String, Option<Note>)>,
    /// As it is to be afterwards, if it changes.
    snapshot: Option<Snapshot>,
    pub(super) report: Report,
}

/// Merges the uncommitted changes to the worktree's memory into the main checkout. Doing it twice changes nothing.
pub fn bring_home(worktree: &Checkout) -> Result<Report> {
    let Some(main) = main_of(worktree) else {
        return Ok(Report::default());
    };
    let _turn = snapshot::take_turn(main)?;
    let Some(homecoming) = Homecoming::plan(worktree)? else {
        return Ok(Report::default());
    };
    for (path, note) in &homecoming.writes {
        notes::put(&main.join(path), note.as_ref())?;
    }
    if let Some(snapshot) = &homecoming.snapshot {
        snapshot.save(worktree)?;
        let is_home = |path: &&String| {
            homecoming.takes_care_of(path.as_ref()) && hiding::is_hidden(worktree, path)
        };
        hiding::let_git_replace(worktree, homecoming.paths.iter().filter(is_home))?;
    }
    Ok(homecoming.report)
}

/// The checkout that the worktree's memory goes home to. What is left of a deleted worktree says nothing of its notes.
pub(super) fn main_of(worktree: &Checkout) -> Option<&Path> {
    let is_whole = if worktree.git.is_some() {
        worktree.root.join(".git").exists()
    } else {
        worktree.root.exists()
    };
    worktree
        .main
        .as_deref()
        .filter(|_| worktree.is_worktree() && is_whole)
}

impl Homecoming {
    /// `None` if the worktree has no memory, or nowhere to send it.
    pub fn plan(worktree: &Checkout) -> Result<Option<Self>> {
        let Some(main) = main_of(worktree) else {
            return Ok(None);
        };
        let mut snapshot = Snapshot::of(worktree)?;
        if snapshot.notes.is_empty()
            && !CHECKOUT_FOLDERS
                .iter()
                .any(|folder| worktree.root.join(folder).exists())
        {
            return Ok(None);
        }
        let present = notes::on_disk(&worktree.root, false)?;
        // Something that has taken a note's place, such as a link, is not that note's deletion.
        let gone = snapshot
            .notes
            .keys()
            .filter(|path| worktree.root.join(path).symlink_metadata().is_err());
        let paths: BTreeSet<_> = present.keys().chain(gone).cloned().collect();
        let has_changed = |path: &&String| {
            snapshot
                .notes
                .get(*path)
                .is_none_or(|entry| entry.note.as_ref() != present.get(*path))
        };
        let changed: Vec<_> = paths.iter().filter(has_changed).cloned().collect();
        let mut plan = Self {
            root: worktree.root.clone(),
            paths,
            writes: Vec::new(),
            snapshot: None,
            report: Report::default(),
        };
        if changed.is_empty() {
            return Ok(Some(plan));
        }

        let committed = Committed::of(worktree, &changed)?;
        let carried = LazyCell::new(|| carried_by_branch(worktree));
        for path in &changed {
            let (theirs, at_head) = (present.get(path), committed.note(path));
            let entry = snapshot.current(path, &committed);
            let base = entry.map_or(at_head, |entry| entry.note.as_ref());
            if is_the_agents_change(worktree, path, base, theirs, at_head) {
                let ours = Note::read(&main.join(path))?;
                let obstacle = if entry.is_none() && carried.contains(path) {
                    Some(WAITS_FOR_BRANCH.into())
                } else {
                    flaw_added(path, [base, ours.as_ref()], theirs, &[&worktree.root, main])
                };
                if let Some(text) = obstacle {
                    plan.report.left_behind.push(Remark {
                        path: path.clone(),
                        text,
                    });
                    continue;
                }
                // Out of hiding, an untracked note may have been wiped and begun anew: take only what it adds.
                let base = base.filter(|_| at_head.is_some() || hiding::is_hidden(worktree, path));
                plan.merge(path, base, ours.as_ref(), theirs);
            }
            snapshot.record(path, theirs, &committed);
        }
        Ok(Some(Self {
            snapshot: Some(snapshot),
            ..plan
        }))
    }

    /// Whether the file at `relative` is in the main checkout already or will be, and so is no work.
    pub fn takes_care_of(&self, relative: &Path) -> bool {
        match relative.to_str().filter(|path| self.paths.contains(*path)) {
            Some(path) => self.left_behind().all(|left| left != path),
            None => hiding::is_marker(&self.root.join(relative)),
        }
    }

    pub fn left_behind(&self) -> impl Iterator<Item = &str> {
        self.report
            .left_behind
            .iter()
            .map(|remark| remark.path.as_str())
    }

    fn merge(
        &mut self,
        path: &str,
        base: Option<&Note>,
        ours: Option<&Note>,
        theirs: Option<&Note>,
    ) {
        let base_text = match base {
            Some(Note::Text(text)) => text,
            _ => "",
        };
        let (merged, conflict) = match (ours, theirs) {
            _ if notes::are_alike(ours, theirs) => return,
            _ if ours == base => (theirs.cloned(), None),
            (Some(Note::Text(ours)), Some(Note::Text(theirs))) => {
                let merged = merge(base_text, ours, theirs);
                // Indexes are lists and add up. Two topics that took one name need a reader.
                let is_clash = base.is_none()
                    && !path.ends_with(INDEX)
                    && ![ours, theirs].contains(&&merged.text);
                (
                    Some(Note::Text(merged.text)),
                    (merged.has_conflict || is_clash).then(|| BOTH_CHANGED.into()),
                )
            }
            (_, None) if notes::are_alike(ours, base) => (None, None),
            (_, None) => (ours.cloned(), Some(AGENT_DELETED.into())),
            (None, _) => (theirs.cloned(), Some(MAIN_DELETED.into())),
            (Some(_), Some(theirs)) => {
                let beside = format!("{path}.{}", files::name_for(theirs.bytes()));
                self.write(&beside, Some(theirs.clone()));
                let remark = format!(
                    "was changed on both sides and is not UTF-8; the agent's version is {beside}"
                );
                (ours.cloned(), Some(remark))
            }
        };
        self.report.conflicts.extend(conflict.map(|text| Remark {
            path: path.to_owned(),
            text,
        }));
        if merged.as_ref() != ours {
            self.write(path, merged);
        }
    }

    fn write(&mut self, path: &str, note: Option<Note>) {
        self.report.merged.push(path.to_owned());
        self.writes.push((path.to_owned(), note));
    }
}

/// Tells an agent's edit from what git does to a note when it commits, resets, cleans or narrows a checkout.
fn is_the_agents_change(
    worktree: &Checkout,
    path: &str,
    base: Option<&Note>,
    theirs: Option<&Note>,
    committed: Option<&Note>,
) -> bool {
    if notes::are_alike(theirs, base) {
        false
    } else if notes::are_alike(theirs, committed) {
        // It undoes main's uncommitted notes, which nothing could bring back. Believe it only if git cannot have done
        // it.
        hiding::is_hidden(worktree, path)
            && (committed.is_none() || hiding::is_skipped(worktree, path))
    } else {
        theirs.is_some() || hiding::is_hidden(worktree, path) || !hiding::is_skipped(worktree, path)
    }
}

fn flaw_added(
    path: &str,
    known: [Option<&Note>; 2],
    theirs: Option<&Note>,
    roots: &[&Path],
) -> Option<String> {
    let text = |note: &Note| encoding_rs::UTF_8.decode(note.bytes()).0.into_owned();
    let known = known
        .map(|note| note.map(text).unwrap_or_default())
        .join("\n");
    let flaw = flaws::first_added(&known, &text(theirs?), Scope::of(path.as_ref())?, roots)?;
    Some(format!("holds on line {} {}", flaw.line, flaw.kind))
}

impl Report {
    /// What a person should hear of, one line each.
    pub fn warnings(&self) -> Vec<String> {
        let conflicts = self
            .conflicts
            .iter()
            .map(|Remark { path, text }| format!("conflict: {path} {text}"));
        let left = self
            .left_behind
            .iter()
            .map(|Remark { path, text }| format!("not merged: {path} {text}"));
        conflicts.chain(left).collect()
    }
}
