//! Keeping hidden notes out of the way of a git command that rewrites files.

use std::collections::BTreeSet;
use std::mem;

use anyhow::Result;

use super::collect::collect;
use super::hiding;
use super::notes::{self, Note};
use super::plan::main_of;
use super::scope::CHECKOUT_FOLDERS;
use super::seed::copy_from_main;
use super::snapshot::Snapshot;
use super::store::Store;
use crate::checkout::Checkout;

/// For before a git command that may rewrite files: merges the notes into main, and resets the
/// hidden ones. Git would refuse to replace a file with changes, even ones that `git status` does
/// not show.
pub fn before_git(worktree: &Checkout) -> Result<()> {
    if main_of(worktree)?.is_none() || !Snapshot::exists(worktree)? {
        return Ok(());
    }
    let store = Store::of(worktree)?;
    let (mut snapshot, left_behind) = collect(&store, worktree)?;
    if snapshot.notes.values().all(|entry| entry.is_from_git) {
        return Ok(());
    }
    let mut in_the_way = Vec::new();
    for file in hiding::tracked(worktree, &CHECKOUT_FOLDERS)? {
        let entry = snapshot.notes.get(&file.path);
        if file.is_hidden
            && entry.is_some_and(|entry| !entry.is_from_git)
            && is_merged(worktree, &file.path, &snapshot)
            && left_behind.iter().all(|remark| remark.path != file.path)
        {
            in_the_way.push(file.path);
        }
    }
    if in_the_way.is_empty() {
        return Ok(());
    }
    hiding::reset(worktree, &in_the_way)?;
    for path in in_the_way {
        let note = Note::read(&worktree.root.join(&path))?;
        snapshot.record(&path, note.as_ref(), true);
        snapshot.set_aside.insert(path);
    }
    snapshot.save(worktree)
}

/// Whether the file is missing or is the very note that was last merged, and not a link or too
/// large.
fn is_merged(worktree: &Checkout, path: &str, snapshot: &Snapshot) -> bool {
    let merged = snapshot
        .notes
        .get(path)
        .and_then(|entry| entry.note.as_ref());
    notes::is_reached_without_links(&worktree.root, path)
        && Note::read(&worktree.root.join(path))
            .is_ok_and(|note| note.is_none() || note.as_ref() == merged)
}

/// Gives back main's version of the notes that [`before_git`] has reset.
pub fn after_git(worktree: &Checkout) -> Result<()> {
    if main_of(worktree)?.is_none() || Snapshot::of(worktree)?.set_aside.is_empty() {
        return Ok(());
    }
    let store = Store::of(worktree)?;
    let (mut snapshot, left_behind) = collect(&store, worktree)?;
    let unmerged = hiding::unmerged(worktree, &CHECKOUT_FOLDERS)?;
    let is_busy = |path: &String| {
        unmerged.contains(path) || left_behind.iter().any(|remark| remark.path == *path)
    };
    let (busy, free): (BTreeSet<_>, _) = mem::take(&mut snapshot.set_aside)
        .into_iter()
        .partition(is_busy);
    snapshot.set_aside = busy;
    let tracked = hiding::tracked(worktree, &CHECKOUT_FOLDERS)?.into_iter();
    let to_hide = tracked
        .map(|file| file.path)
        .filter(|path| free.contains(path));
    hiding::mark(worktree, &Vec::from_iter(to_hide))?;
    copy_from_main(&store, worktree, &mut snapshot, |path| free.contains(path))
}
