//! Giving a worktree the main checkout's notes, and keeping them out of git's way.

use std::collections::BTreeSet;
use std::mem;
use std::path::{Path, PathBuf};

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
use crate::git::{self, Git};
use crate::sys::file::path_from;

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
fn copy_from_main(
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

/// The lines to add to `.worktreeinclude` for the ignored memory of `main` that the client's own
/// worktrees would lack.
///
/// `included` is what `.worktreeinclude` copies now.
pub fn missing_includes(main: &Path, included: &[PathBuf]) -> Result<Vec<String>> {
    let notes = Notes::in_main(main).readable;
    let not_included = notes
        .keys()
        .filter(|path| !included.iter().any(|file| file == *path));
    let ignored = Git::at(main)
        .args(["check-ignore", "-z", "--stdin"])
        .stdin_paths(not_included.filter(|path| notes::is_reached_without_links(main, path)))?
        .query()?
        .unwrap_or_default();
    let misses_any =
        |folder: &&str| git::records(&ignored).any(|path| path_from(path).starts_with(folder));
    Ok(CHECKOUT_FOLDERS
        .into_iter()
        .filter(misses_any)
        .map(|folder| format!("{folder}/"))
        .collect())
}
