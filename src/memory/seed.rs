//! Giving a worktree the main checkout's notes, and recording the base for their merge.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::collect::collect;
use super::notes::{self, Note, Notes};
use super::plan::main_of;
use super::scope::{CHECKOUT_FOLDERS, folder_name};
use super::snapshot::Snapshot;
use super::store::Store;
use super::{Scope, Workspace, committed, definition, hiding};
use crate::checkout::Checkout;
use crate::files::Durability;

/// Gives a new worktree the main checkout's memory as it is now, committed or not.
pub fn seed(worktree: &Checkout) -> Result<()> {
    // A snapshot is left over from a creation that was killed.
    if Snapshot::exists(worktree)? {
        return refresh(worktree);
    }
    if !either_has_notes(worktree)? {
        return Ok(());
    }
    let store = Store::of(worktree)?;
    let mut snapshot = Snapshot::default();
    copy_from_main(&store, worktree, &mut snapshot, |_| true)?;
    hide_copies(worktree, &snapshot)
}

/// Like [`seed`], for a worktree that is used again. Its own notes are merged first.
pub fn refresh(worktree: &Checkout) -> Result<()> {
    if !either_has_notes(worktree)? {
        return Ok(());
    }
    let store = Store::of(worktree)?;
    let (mut snapshot, left_behind) = collect(&store, worktree)?;
    let is_safe = |path: &str| left_behind.iter().all(|remark| remark.path != path);
    copy_from_main(&store, worktree, &mut snapshot, is_safe)?;
    hide_copies(worktree, &snapshot)
}

fn either_has_notes(worktree: &Checkout) -> Result<bool> {
    let Some(main) = main_of(worktree)? else {
        return Ok(false);
    };
    Ok(notes::may_exist(main) || notes::may_exist(&worktree.root))
}

/// Other tracked notes are hidden when their agent starts, or when a call names them.
fn hide_copies(worktree: &Checkout, snapshot: &Snapshot) -> Result<()> {
    let is_copy = |path: &str| {
        snapshot
            .notes
            .get(path)
            .is_some_and(|entry| !entry.is_from_git)
    };
    hiding::hide(worktree, &folders_in(worktree), is_copy)
}

fn folders_in(worktree: &Checkout) -> Vec<&'static str> {
    let folders = CHECKOUT_FOLDERS.into_iter();
    folders
        .filter(|folder| worktree.root.join(folder).is_dir())
        .collect()
}

/// Makes the `wanted` notes what they are in main. One that either side cannot read is left alone.
pub(super) fn copy_from_main(
    store: &Store,
    worktree: &Checkout,
    snapshot: &mut Snapshot,
    wanted: impl Fn(&str) -> bool,
) -> Result<()> {
    let main_notes = Notes::in_main(worktree.project());
    let present = Notes::in_worktree(&worktree.root);
    let paths: BTreeSet<_> = main_notes
        .readable
        .keys()
        .chain(present.readable.keys())
        .collect();
    let mut differing = Vec::new();
    for path in paths {
        if !wanted(path) {
            continue;
        }
        let note = present.readable.get(path);
        if !snapshot.notes.contains_key(path) {
            snapshot.record(path, note, true);
        }
        let is_known = main_notes.knows(path) && present.knows(path);
        if is_known
            && note != main_notes.readable.get(path)
            && notes::is_reached_without_links(&worktree.root, path)
        {
            differing.push(path.as_str());
        }
    }
    let ahead = newer_on_branch(worktree, &differing, &main_notes)?;
    differing.retain(|path| !ahead.contains(*path));
    for path in &differing {
        if let Some(entry) = snapshot.notes.get_mut(*path) {
            entry.is_from_git = false;
        }
    }
    // After a kill, the next try must not take a note that was copied for one that git checked out.
    if !differing.is_empty() {
        snapshot.save(worktree)?;
    }
    for path in differing {
        let note = main_notes.readable.get(path);
        store.put(&worktree.root.join(path), note, Durability::Cached)?;
        snapshot.record(path, note, false);
    }
    snapshot.save(worktree)
}

/// The notes that the branch has changed, as a pull request may, and to which main has nothing to
/// add.
fn newer_on_branch(
    worktree: &Checkout,
    paths: &[&str],
    main_notes: &Notes,
) -> Result<BTreeSet<String>> {
    let Some(git) = &worktree.git else {
        return Ok(BTreeSet::new());
    };
    if paths.is_empty() {
        return Ok(BTreeSet::new());
    }
    let mut carried = committed::carried_by_branch(&git.own)?;
    let in_main = committed::at_head(
        &git.common,
        &Vec::from_iter(carried.iter().map(String::as_str)),
    )?;
    carried.retain(|path| notes::are_alike(main_notes.readable.get(path), in_main.get(path)));
    Ok(carried)
}

/// Prepares the worktree in which an agent of `agent_type` starts, so that its notes can be merged
/// later.
///
/// Only that agent's folder is hidden, unless the worktree `is_its_own`: other edits of memory
/// there may be a person's.
pub fn begin(worktree: &Checkout, agent_type: Option<&str>, is_its_own: bool) -> Result<()> {
    let Some(main) = main_of(worktree)? else {
        return Ok(());
    };
    let own_folders = match agent_type {
        Some(name) => folders_of(worktree, name),
        None => Vec::new(),
    };
    let mut folders: Vec<_> = own_folders.iter().map(String::as_str).collect();
    if is_its_own {
        let present = folders_in(worktree).into_iter();
        folders.extend(present.filter(|folder| !hiding::is_hidden(worktree, folder)));
    }
    if folders.is_empty() {
        return Ok(());
    }
    let _store = Store::of(worktree)?;
    let mut snapshot = Snapshot::of(worktree)?;
    let mut new = Notes::in_worktree(&worktree.root).readable;
    new.retain(|path, _| !snapshot.notes.contains_key(path));
    let at_head = match &worktree.git {
        Some(git) => committed::at_head(&git.own, &Vec::from_iter(new.keys().map(String::as_str)))?,
        None => Default::default(),
    };
    for (path, note) in &new {
        let is_from_git = notes::are_alike(Some(note), at_head.get(path));
        // Any other note may be new to main, and gets no base.
        if is_from_git
            || Note::read(&main.join(path))
                .is_ok_and(|main_notes| main_notes.as_ref() == Some(note))
        {
            snapshot.record(path, Some(note), is_from_git);
        }
    }
    snapshot.save(worktree)?;
    hiding::hide(worktree, &folders, |_| true)
}

/// The folders in a checkout that the agent may write its notes to.
fn folders_of(worktree: &Checkout, agent_type: &str) -> Vec<String> {
    let scopes = match definition::find(&Workspace::new(&worktree.root, Some(worktree)), agent_type)
    {
        Some(agent) => Vec::from_iter(agent.memory.filter(|scope| *scope != Scope::User)),
        None if definition::is_built_in(agent_type) => Vec::new(),
        // Defined on the client's command line, where we cannot see its scope.
        None => vec![Scope::Project, Scope::Local],
    };
    let folders = scopes
        .into_iter()
        .filter_map(|scope| scope.folder(Path::new("")));
    folders
        .map(|folder| format!("{}/{}", folder.display(), folder_name(agent_type)))
        .collect()
}
