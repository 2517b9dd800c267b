//! Removing a worktree, in an order that loses nothing wherever it is cut short.
//!
//! 1. Memory is merged into the main checkout, and the rescue is completed.
//! 2. One rename puts the folder in the trash, so nobody ever finds half a worktree.
//! 3. The trash is emptied. Files that were written since the survey join the rescue.
//! 4. The commits are looked at once more, and then the git dir and the branch go.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::lock::Lock;
use super::name::{branch_for, name_of};
use super::origin::{Origin, is_for_agents};
use super::project::Project;
use super::remover::{Remover, obstacle};
use super::rescue::{Draft, Rescue, standby};
use super::trash::{self, Clearance};
use super::tree::Linking;
use super::work::{Work, commits};
use super::{commands, tree};
use crate::checkout::{Checkout, copies, paths, records};
use crate::log::{self, Outcome, Record};
use crate::memory::{self, Report};
use crate::processes::{Running, WorkingFolders};
use crate::protocol::Caller;
use crate::sys::file::move_folder;

pub enum Removal {
    Removed(Box<Removed>),
    /// `reason` completes "it ...".
    Kept {
        reason: String,
    },
}

#[derive(Default)]
pub struct Removed {
    pub rescue: Option<Rescue>,
    pub memory: Report,
    /// The folder that holds what could not be deleted.
    pub leftover: Option<PathBuf>,
    /// The processes that were still running in it.
    pub running: Vec<Running>,
}

pub fn remove(project: &Project, worktree: &Checkout, remover: Remover) -> Result<Removal> {
    let _lock = project.lock_worktree(&worktree.root)?;
    match project.worktree_at(&worktree.root)? {
        Some(worktree) => remove_locked(project, &worktree, remover),
        None => Ok(Removal::Removed(Box::default())),
    }
}

/// Removes the worktree that the client names. `None` if it is gone already.
pub fn remove_path(path: &Path, caller: &Caller) -> Result<Option<Removal>> {
    let (Some(parent), Some(name), true) = (path.parent(), path.file_name(), path.is_absolute())
    else {
        bail!("{} is not the absolute path of a worktree", path.display());
    };
    let root = paths::resolve(parent).join(name);
    ensure!(
        !root.is_symlink(),
        "{} is a symbolic link and not a worktree, so it stays",
        path.display()
    );
    // A folder that is gone no longer says whose it was.
    let projects = [Project::around(&root), Project::around(&caller.cwd)];
    for project in projects.iter().flatten() {
        if let Some(worktree) = project.worktree_at(&root)? {
            return remove(project, &worktree, Remover::Client(caller)).map(Some);
        }
    }
    if !tree::exists(&root)? {
        return Ok(None);
    }
    let refusal = format!(
        "{} is not a linked worktree or one of treefence's copies, so it stays",
        path.display()
    );
    match projects {
        [Err(error), _] => Err(error.context(refusal)),
        _ => bail!(refusal),
    }
}

pub(super) fn remove_locked(
    project: &Project,
    worktree: &Checkout,
    remover: Remover,
) -> Result<Removal> {
    if let Some(reason) = obstacle(project, worktree, remover)? {
        return Ok(Removal::Kept { reason });
    }
    let mut removed = Removed::default();
    if is_unfinished(worktree)? {
        undo_creation(project, worktree)?;
        return Ok(Removal::Removed(removed.into()));
    }
    standby::publish_if_orphaned(project, &worktree.root)?;
    if let Some(clearance) = Clearance::pending(worktree)? {
        empty_trash(project, worktree, clearance, &mut removed)?;
    }
    let mut record = Record::new(Outcome::Removed, remover.caller(), Some(worktree));
    let mut work = unrescued_work(project, worktree)?;
    if remover.may_take(worktree, &work) {
        removed.memory = memory::merge_into_main(worktree)?;
        work.add_unmerged_notes(worktree, &removed.memory);
    }
    if !remover.may_take(worktree, &work) {
        let reason = format!("holds {work}");
        return Ok(Removal::Kept { reason });
    }
    project.note_removal(worktree);
    if let Ok(running) = WorkingFolders::now() {
        removed.running = running.others_in(&worktree.root);
    }
    if worktree.git.is_none() {
        remove_copy(project, worktree)?;
    } else {
        if tree::exists(&worktree.root)? {
            let clearance = put_in_trash(project, worktree, &work)?;
            empty_trash(project, worktree, clearance, &mut removed)?;
        }
        remove_from_git(project, worktree, remover, &mut removed)?;
    }
    if let Some(rescue) = &removed.rescue {
        record.cause = Some(format!("rescued as {}", rescue.id()).into());
    }
    log::append(&project.settings, &record);
    Ok(Removal::Removed(removed.into()))
}

/// The worktree's work. There is none if its folder is gone and a rescue has all the rest.
pub(super) fn unrescued_work(project: &Project, worktree: &Checkout) -> Result<Work> {
    if worktree.git.is_some()
        && !tree::exists(&worktree.root)?
        && let Some(rescue) = Rescue::latest_of(project, worktree)?
        && rescue.has_git_state_of(worktree)?
    {
        return Ok(Work::default());
    }
    Work::of(project, worktree)
}

fn put_in_trash(project: &Project, worktree: &Checkout, work: &Work) -> Result<Clearance> {
    let mut clearance = Clearance::new(&work.files, &[], None);
    if !work.is_empty() {
        let rescue = || -> Result<Clearance> {
            let mut draft = Draft::build(project, worktree, work, Linking::ToSource)?;
            let unsaved = std::mem::take(&mut draft.unsaved);
            let number = draft.publish(project)?.number;
            Ok(Clearance::new(&work.files, &unsaved, Some(number)))
        };
        let root = worktree.root.display();
        clearance =
            rescue().with_context(|| format!("cannot rescue the work in {root}, so it stays"))?;
    }
    standby::discard(project, &worktree.root)?;
    clearance.save(worktree)?;
    trash::put(&worktree.root)?;
    Ok(clearance)
}

fn empty_trash(
    project: &Project,
    worktree: &Checkout,
    clearance: Clearance,
    removed: &mut Removed,
) -> Result<()> {
    let folder = trash::path_for(&worktree.root);
    let mut rescue = Rescue::latest_of(project, worktree)?;
    rescue.take_if(|rescue| Some(rescue.number) != clearance.rescue);
    removed.leftover = trash::sweep(worktree, &clearance, &mut |path| {
        let rescue = match &rescue {
            Some(rescue) => rescue,
            None => rescue.insert(rescue_for_late_files(project, worktree, &clearance)?),
        };
        rescue.add_file(project, &folder, path)
    })?;
    removed.rescue = rescue;
    Ok(())
}

fn rescue_for_late_files(
    project: &Project,
    worktree: &Checkout,
    clearance: &Clearance,
) -> Result<Rescue> {
    let mut draft = Draft::build(project, worktree, &Work::default(), Linking::Never)?;
    draft.rescue.holds = "files that were written during the removal".into();
    let rescue = draft.publish(project)?;
    let mut clearance = clearance.clone();
    clearance.rescue = Some(rescue.number);
    clearance.save(worktree)?;
    Ok(rescue)
}

/// Removes the git dir and the branch of a worktree whose folder is gone.
fn remove_from_git(
    project: &Project,
    worktree: &Checkout,
    remover: Remover,
    removed: &mut Removed,
) -> Result<()> {
    // Otherwise two removals at once would each see their commits on the other's branch, and
    // both branches would be deleted.
    let _lock = project.lock_repository()?;
    // A process may have made the folder again. That one stays, and is no part of the worktree.
    let remains = Checkout {
        root: trash::path_for(&worktree.root),
        ..worktree.clone()
    };
    let is_rescued = match Rescue::latest_of(project, worktree)? {
        Some(rescue) => rescue.has_git_state_of(worktree)?,
        None => false,
    };
    if !is_rescued {
        let work = Work::of(project, &remains)?;
        if !work.is_empty() {
            let mut draft = Draft::build(project, worktree, &work, Linking::Never)?;
            // `restore` takes the latest rescue, so that one must be whole.
            if let Some(earlier) = &removed.rescue {
                draft.take_files_of(project, earlier)?;
            }
            removed.rescue = Some(draft.publish(project)?);
        }
    }
    let branch = branch_for(&name_of(worktree));
    let may_lose_branch = is_for_agents(worktree) && !matches!(remover, Remover::Successor(_));
    let is_accounted_for = worktree.branch().as_ref() == Some(&branch);
    delete_git_dir(project, worktree)?;
    if may_lose_branch {
        delete_branch(project, &branch, is_accounted_for);
    }
    Ok(())
}

/// Whether its creation ended before the files were all there, so that nobody has worked in it.
pub(super) fn is_unfinished(worktree: &Checkout) -> Result<bool> {
    Ok(matches!(Lock::of(worktree)?, Some(Lock::Creating(_))) && Origin::of(worktree)?.is_none())
}

pub(super) fn undo_creation(project: &Project, worktree: &Checkout) -> Result<()> {
    let root = &worktree.root;
    if worktree.git.is_none() {
        // The `remove` command need not cope with half a copy.
        if remove_copy(project, worktree).is_err() {
            trash::discard(root)?;
            forget_copy(worktree)?;
        }
        return Ok(());
    }
    trash::discard(root)?;
    let _lock = project.lock_repository()?;
    delete_git_dir(project, worktree)?;
    delete_branch(project, &branch_for(&name_of(worktree)), false);
    Ok(())
}

fn delete_git_dir(project: &Project, worktree: &Checkout) -> Result<()> {
    let git = worktree.git.as_ref().context("a copy has no git dir")?;
    // One rename, since git trips over half a git dir.
    let doomed = project.store()?.join("removing");
    trash::discard(&doomed)?;
    move_folder(&git.own, &doomed)?;
    trash::discard(&doomed)
}

fn remove_copy(project: &Project, copy: &Checkout) -> Result<()> {
    let root = &copy.root;
    if tree::exists(root)? {
        commands::run(&commands::for_copies(project)?.remove, &project.root, copy)?;
        ensure!(
            !tree::exists(root)?,
            "the `remove` command left {} in place",
            root.display()
        );
    }
    forget_copy(copy)
}

fn forget_copy(copy: &Checkout) -> Result<()> {
    copies::forget(&copy.root)?;
    Ok(tree::delete(&records::folder(copy)?)?)
}

/// A branch that stays loses nothing, and git refuses to delete one that another checkout is on.
fn delete_branch(project: &Project, branch: &str, is_accounted_for: bool) {
    let delete = || -> Result<()> {
        if is_accounted_for || commits::are_all_merged(project, branch, "--remotes")? {
            project.git().args(["branch", "-qD", branch]).run()?;
        }
        Ok(())
    };
    if let Err(error) = delete() {
        tracing::warn!(%error, "the branch stays");
    }
}

impl Removed {
    /// What a person should hear of, one line each.
    pub fn news(&self) -> Vec<String> {
        let mut news: Vec<_> = self.rescue.iter().map(Rescue::announcement).collect();
        news.extend(self.leftover.as_deref().map(leftover_news));
        if !self.running.is_empty() {
            news.push(format!(
                "still running in the removed worktree: {}",
                Running::list(&self.running)
            ));
        }
        news
    }
}

pub fn leftover_news(folder: &Path) -> String {
    format!(
        "{} holds what a removal could not finish; look through it, as root if need be, then delete it",
        folder.display()
    )
}
