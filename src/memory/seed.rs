//! What a worktree's memory starts as.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::committed::{Committed, carried_by_branch};
use super::homecoming::{bring_home, main_of};
use super::notes::{self, Note};
use super::scope::{CHECKOUT_FOLDERS, folder_name};
use super::snapshot::{self, Snapshot};
use super::{Scope, Site, definition, hiding};
use crate::checkout::Checkout;
use crate::git;

/// Gives a new worktree the main checkout's memory as it is now, committed or not.
pub fn seed(worktree: &Checkout) -> Result<()> {
    // A creation that was killed has been here already.
    if Snapshot::of(worktree)?.notes.is_empty() {
        copy_from_main(worktree)
    } else {
        refresh(worktree)
    }
}

/// The same for a worktree that is used again, once its own notes are safe.
pub fn refresh(worktree: &Checkout) -> Result<()> {
    if bring_home(worktree)?.left_behind.is_empty() {
        copy_from_main(worktree)
    } else {
        Ok(())
    }
}

fn copy_from_main(worktree: &Checkout) -> Result<()> {
    let Some(main) = main_of(worktree) else {
        return Ok(());
    };
    let _turn = snapshot::take_turn(main)?;
    let (mains, present) = (
        notes::on_disk(main, true)?,
        notes::on_disk(&worktree.root, false)?,
    );
    let paths: BTreeSet<_> = mains
        .keys()
        .chain(present.keys())
        .filter(|path| notes::is_direct(&worktree.root, path))
        .collect();
    if paths.is_empty() {
        return Ok(());
    }
    let has_notes = |folder: &&str| paths.iter().any(|path| Path::new(path).starts_with(folder));
    CHECKOUT_FOLDERS
        .into_iter()
        .filter(has_notes)
        .try_for_each(|folder| hiding::hide(worktree, folder))?;
    let committed = Committed::of(worktree, paths.iter().copied())?;
    let committed_in_main = Committed::in_main(worktree, paths.iter().copied())?;
    let carried = carried_by_branch(worktree);
    let mut snapshot = Snapshot::default();
    for path in &paths {
        // The branch has the newer version, as a pull request may, and main has nothing to add to it.
        let is_ahead = carried.contains(*path)
            && notes::are_alike(mains.get(*path), committed_in_main.note(path));
        let note = if is_ahead {
            committed.note(path)
        } else {
            mains.get(*path)
        };
        if note != present.get(*path) {
            notes::put(&worktree.root.join(path), note)?;
        }
        snapshot.record(path, note, &committed);
    }
    hiding::let_git_replace(worktree, paths)?;
    snapshot.save(worktree)
}

/// Prepares the worktree in which an agent of `agent_type` starts, for its notes to be brought home later.
///
/// Only that agent's folder is hidden, unless the worktree `is_its_own`: other edits of memory there may be a person's.
pub fn begin(worktree: &Checkout, agent_type: Option<&str>, is_its_own: bool) -> Result<()> {
    let Some(main) = main_of(worktree) else {
        return Ok(());
    };
    let mut folders = agent_type
        .map(|name| folders_of(worktree, name))
        .unwrap_or_default();
    if is_its_own {
        let present = CHECKOUT_FOLDERS
            .into_iter()
            .filter(|folder| worktree.root.join(folder).is_dir());
        folders.extend(present.map(str::to_owned));
    }
    // A longer-lived worktree is gone over each time, since a rebase may have brought it tracked notes.
    if folders
        .iter()
        .all(|folder| is_its_own && hiding::is_hidden(worktree, folder))
    {
        return Ok(());
    }
    let _turn = snapshot::take_turn(main)?;
    let present = notes::on_disk(&worktree.root, false)?;
    let committed = Committed::of(worktree, present.keys())?;
    let mut snapshot = Snapshot::of(worktree)?;
    // What has changed out of hiding may be git's doing, and must not later pass for the agent's deletions.
    snapshot.notes.retain(|path, entry| {
        hiding::is_hidden(worktree, path) || entry.note.as_ref() == present.get(path)
    });
    for (path, note) in &present {
        let is_known = notes::are_alike(Some(note), committed.note(path))
            || Note::read(&main.join(path))?.as_ref() == Some(note);
        if is_known && !snapshot.notes.contains_key(path) {
            snapshot.record(path, Some(note), &committed);
        }
    }
    snapshot.save(worktree)?;
    folders
        .iter()
        .try_for_each(|folder| hiding::hide(worktree, folder))
}

/// The folders in a checkout that the agent may write its notes to.
fn folders_of(worktree: &Checkout, agent_type: &str) -> Vec<String> {
    let scopes = match definition::find(&Site::new(&worktree.root, Some(worktree)), agent_type) {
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

/// The lines to add to `.worktreeinclude` for the ignored memory of `main` that the client's own worktrees would lack.
///
/// `included` is what `.worktreeinclude` copies now.
pub fn missing_includes(main: &Path, included: &[PathBuf]) -> Result<Vec<String>> {
    let notes = notes::on_disk(main, true)?;
    let is_missed =
        |path: &str| !included.iter().any(|file| file == path) && git::ignores(main, path);
    let misses_any = |folder: &&str| {
        notes
            .keys()
            .any(|path| Path::new(path).starts_with(folder) && is_missed(path))
    };
    Ok(CHECKOUT_FOLDERS
        .into_iter()
        .filter(misses_any)
        .map(|folder| format!("{folder}/"))
        .collect())
}
