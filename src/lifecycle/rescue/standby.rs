//! Standby copies, for worktrees that the client may delete without telling any hook.
//!
//! A standby copy is a rescue that stays out of the list while its worktree exists, and that the
//! next one replaces. Once the worktree is gone it joins the list.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Draft, FILES, Rescue, move_folder, publish_damaged, set_refs};
use crate::checkout::{Checkout, records};
use crate::files;
use crate::lifecycle::project::Project;
use crate::lifecycle::tree::{self, Linking};
use crate::lifecycle::work::Work;

pub fn want_after_each_call(worktree: &Checkout) -> Result<()> {
    Ok(files::replace(
        &records::folder(worktree)?.join(records::STANDBY_AFTER_EACH_CALL),
        b"",
    )?)
}

pub fn is_wanted_after_each_call(worktree: &Checkout) -> bool {
    records::folder(worktree)
        .is_ok_and(|folder| folder.join(records::STANDBY_AFTER_EACH_CALL).exists())
}

/// Brings the worktree's standby copy up to date.
pub fn refresh(project: &Project, worktree: &Checkout) -> Result<()> {
    let _lock = project.lock_worktree(&worktree.root)?;
    let folder = folder_for(project, &worktree.root)?;
    publish_if_orphaned(project, &worktree.root)?;
    let work = Work::of(project, worktree)?;
    if work.is_empty() {
        return discard(project, &worktree.root);
    }
    if let Ok(present) = Rescue::read(&folder)
        && present.is_current(worktree, &work)?
    {
        return Ok(());
    }
    let earlier_files = folder.join(FILES);
    let linking = Linking::ToEarlierCopy(&earlier_files);
    let draft = Draft::build(project, worktree, &work, linking)?;
    files::replace(&records::folder(worktree)?.join(records::STANDBY), b"")?;
    // The old copy stays until the new one is complete.
    draft
        .rescue
        .seal(project, &draft.folder, &ref_owner(&folder))?;
    retire(project, &folder, Some(&draft.folder))
}

/// Adds to the list the standby copies whose worktrees are gone, and returns them.
pub fn publish_orphans(project: &Project) -> Result<Vec<Rescue>> {
    let mut published = Vec::new();
    for entry in files::list_if_any(&project.store()?.join("standby"))? {
        let Some(rescue) = read(project, &entry.path())? else {
            continue;
        };
        if is_orphaned(project, &rescue)? {
            let root = project.root.join(&rescue.path);
            let _lock = project.lock_worktree(&root)?;
            published.extend(publish_if_orphaned(project, &root)?);
        }
    }
    Ok(published)
}

/// Adds the standby copy of `root` to the list if its worktree is gone. Call it under the
/// worktree's lock.
pub fn publish_if_orphaned(project: &Project, root: &Path) -> Result<Option<Rescue>> {
    let folder = folder_for(project, root)?;
    let Some(rescue) = read(project, &folder)? else {
        return Ok(None);
    };
    if !is_orphaned(project, &rescue)? {
        return Ok(None);
    }
    let rescue = rescue.publish(project, &folder)?;
    set_refs(project, &ref_owner(&folder), &[])?;
    Ok(Some(rescue))
}

/// The standby copy in `folder`. A damaged one joins the list, since it may be the only copy.
fn read(project: &Project, folder: &Path) -> Result<Option<Rescue>> {
    match Rescue::read(folder) {
        Ok(rescue) => return Ok(Some(rescue)),
        Err(_) if tree::exists(folder)? => publish_damaged(project, folder)?,
        Err(_) => {}
    }
    Ok(None)
}

fn is_orphaned(project: &Project, rescue: &Rescue) -> Result<bool> {
    let git_dir = project.git_dir_called(&rescue.git_dir);
    let has_mark = tree::exists(&git_dir.join(records::IN_GIT_DIR).join(records::STANDBY))?;
    Ok(!has_mark || !tree::exists(&project.root.join(&rescue.path).join(".git"))?)
}

/// For a worktree that has a real rescue, or needs none.
pub fn discard(project: &Project, root: &Path) -> Result<()> {
    let folder = folder_for(project, root)?;
    if !tree::exists(&folder)? {
        return Ok(());
    }
    retire(project, &folder, None)?;
    set_refs(project, &ref_owner(&folder), &[])
}

/// Deletes the copy in `folder`, and puts `successor` in its place.
fn retire(project: &Project, folder: &Path, successor: Option<&Path>) -> Result<()> {
    let _lock = project.lock_rescues()?;
    let doomed = project.store()?.join("drafts").join("retired");
    tree::delete(&doomed)?;
    // One rename, so that a kill leaves no half of a copy to be published.
    files::optional(fs::rename(folder, &doomed))?;
    if let Some(successor) = successor {
        move_folder(successor, folder)?;
    }
    Ok(tree::delete(&doomed)?)
}

fn folder_for(project: &Project, root: &Path) -> Result<PathBuf> {
    let relative = root.strip_prefix(&project.root).unwrap_or(root);
    Ok(project.store()?.join("standby").join(tree::key(relative)))
}

fn ref_owner(folder: &Path) -> String {
    format!(
        "standby {}",
        folder.file_name().unwrap_or_default().display()
    )
}
