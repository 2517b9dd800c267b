//! Removing a worktree, in an order that loses nothing wherever it is cut short.
//!
//! Memory goes home and the rescue is completed first. One rename then takes the whole folder out of use, so nobody
//! ever finds half a worktree, and the slow deletion comes last.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::lock::Lock;
use super::merged::Mainline;
use super::name::{branch_for, name_of};
use super::origin::{is_for_agents, is_ours};
use super::project::Project;
use super::rescue::Rescue;
use super::work::Work;
use super::{commands, commits, tree};
use crate::checkout::{Checkout, GitDirs, copies, paths, records};
use crate::journal::{Outcome, Record, log};
use crate::memory::{self, Report};
use crate::protocol::Caller;

pub(super) const TRASH: &str = ".treefence-trash-";

/// Who wants the worktree gone, which decides what may stand in the way.
#[derive(Clone, Copy)]
pub enum Remover<'a> {
    /// Claude Code, which may override its own lock.
    Client(&'a Caller),
    /// A new worktree that takes over the name and the branch of one whose folder is gone.
    Successor(&'a Caller),
    /// A person, who has been told of any lock.
    Person,
    /// A clean-up that nobody asked for by name, and that therefore leaves work where it is.
    Sweeper(Option<&'a Caller>),
}

pub enum Removal {
    Removed {
        rescue: Option<Box<Rescue>>,
        memory: Report,
    },
    /// `reason` completes "it ...".
    Kept { reason: String },
}

pub fn remove(project: &Project, worktree: &Checkout, remover: Remover) -> Result<Removal> {
    let _lock = project.lock_worktree(&worktree.root)?;
    match project.worktree_at(&worktree.root) {
        Some(worktree) => remove_locked(project, &worktree, remover),
        None => Ok(Removal::Removed {
            rescue: None,
            memory: Report::default(),
        }),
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
        if let Some(worktree) = project.worktree_at(&root) {
            return remove(project, &worktree, Remover::Client(caller)).map(Some);
        }
    }
    if root.exists() {
        let [around_it, _] = projects;
        let refusal = || {
            format!(
                "{} is not a linked worktree or one of treefence's copies, so it stays",
                path.display()
            )
        };
        around_it.with_context(refusal)?;
        bail!(refusal());
    }
    empty_trash(&root).map(|()| None)
}

pub(super) fn remove_locked(
    project: &Project,
    worktree: &Checkout,
    remover: Remover,
) -> Result<Removal> {
    if let Some(reason) = obstacle(project, worktree, remover)? {
        return Ok(Removal::Kept { reason });
    }
    if is_stillborn(worktree)? {
        discard(project, worktree)?;
        return Ok(Removal::Removed {
            rescue: None,
            memory: Report::default(),
        });
    }
    let caller = match remover {
        Remover::Client(caller) | Remover::Successor(caller) => Some(caller),
        Remover::Sweeper(caller) => caller,
        Remover::Person => None,
    };
    // Held from the survey on: of two branches with the same commits, each would count on the other.
    let lock = project.lock_repository()?;
    let was_cut_short = !worktree.root.exists() && trash_for(&worktree.root).exists();
    let work = if was_cut_short {
        Work::default()
    } else {
        Work::in_worktree(project, worktree, &Mainline::of(project))?
    };
    if work.is_some() && (worktree.git.is_none() || matches!(remover, Remover::Sweeper(_))) {
        return Ok(Removal::Kept {
            reason: format!("holds {work}"),
        });
    }
    let memory = memory::bring_home(worktree)?;
    let rescue = work
        .is_some()
        .then(|| Rescue::take_locked(project, worktree, &work))
        .transpose();
    let rescue = rescue.with_context(|| {
        format!(
            "cannot rescue the work in {}, so it stays",
            worktree.root.display()
        )
    })?;

    let mut record = Record::new(Outcome::Removed, caller, Some(worktree));
    record.cause = rescue
        .as_ref()
        .map(|rescue| format!("rescued as {}", rescue.id()).into());
    let branch = branch_for(&name_of(worktree));
    let may_lose_branch = is_for_agents(worktree) && !matches!(remover, Remover::Successor(_));
    let is_accounted_for = !was_cut_short && worktree.branch().as_ref() == Some(&branch);
    unregister(project, worktree)?;
    if may_lose_branch {
        delete_branch(project, &branch, is_accounted_for);
    }
    drop(lock);
    log::append(&project.settings, &record);
    empty_trash(&worktree.root)?;
    Ok(Removal::Removed {
        rescue: rescue.map(Box::new),
        memory,
    })
}

/// Why `worktree` must stay whatever it holds.
pub(super) fn obstacle(
    project: &Project,
    worktree: &Checkout,
    remover: Remover,
) -> Result<Option<String>> {
    let lock = Lock::of(worktree)?.filter(|lock| match (lock, remover) {
        (_, Remover::Person) | (Lock::Client(_), Remover::Successor(_)) => false,
        (Lock::Client(holder), Remover::Client(_)) if holder.is_the_client() => false,
        _ => !lock.is_dead(),
    });
    if let Some(lock) = lock {
        return Ok(Some(format!("is {}", lock.describe())));
    }
    let root = &worktree.root;
    let is_another = |found: GitDirs| {
        worktree
            .git
            .as_ref()
            .is_some_and(|git| git.own != found.own && found.own.exists())
    };
    if root.is_symlink() || GitDirs::of(root)?.is_some_and(is_another) {
        return Ok(Some("has been replaced by something else".into()));
    }
    let others = project
        .worktrees()
        .into_iter()
        .map(|other| other.root)
        .chain([project.root.clone()]);
    let mut inside =
        others.filter(|other| other != root && other.starts_with(root) && other.exists());
    Ok(inside
        .next()
        .map(|other| format!("has the checkout {} inside it", other.display())))
}

/// Whether its creation ended before the files were all there, so that it was never handed to anybody.
pub(super) fn is_stillborn(worktree: &Checkout) -> Result<bool> {
    Ok(matches!(Lock::of(worktree)?, Some(Lock::Creating(_))) && !is_ours(worktree))
}

/// Undoes a creation that did not finish.
pub(super) fn discard(project: &Project, worktree: &Checkout) -> Result<()> {
    let lock = project.lock_repository()?;
    if worktree.git.is_some() {
        unregister(project, worktree)?;
        delete_branch(project, &branch_for(&name_of(worktree)), false);
    } else if unregister(project, worktree).is_err() {
        // The `remove` command need not cope with half a copy.
        tree::delete(&worktree.root)?;
        forget_copy(worktree)?;
    }
    drop(lock);
    empty_trash(&worktree.root)
}

/// Takes the worktree out of use, leaving its files in the trash.
fn unregister(project: &Project, worktree: &Checkout) -> Result<()> {
    let root = &worktree.root;
    let Some(git) = &worktree.git else {
        if root.exists() {
            commands::run(
                &commands::for_copies(project)?.remove,
                &project.root,
                worktree,
            )?;
            ensure!(
                !root.exists(),
                "the `remove` command left {} in place",
                root.display()
            );
        }
        return forget_copy(worktree);
    };
    if root.exists() {
        empty_trash(root)?;
        fs::rename(root, trash_for(root))
            .with_context(|| format!("cannot remove {}", root.display()))?;
    }
    let doomed = project.store()?.join("removing");
    tree::delete(&doomed)?;
    fs::rename(&git.own, &doomed)?;
    Ok(tree::delete(&doomed)?)
}

fn forget_copy(copy: &Checkout) -> Result<()> {
    copies::forget(&copy.root)?;
    Ok(tree::delete(&records::folder(copy)?)?)
}

/// A branch that stays loses nothing, and git refuses to delete one that another checkout is on.
fn delete_branch(project: &Project, branch: &str, is_accounted_for: bool) {
    let is_safe = || commits::are_all_merged(project, branch, "--remotes").unwrap_or(false);
    if project.here.git.is_some()
        && (is_accounted_for || is_safe())
        && let Err(error) = project
            .git()
            .args(["branch", "--quiet", "-D", branch])
            .run()
    {
        tracing::warn!(%error, "the branch stays");
    }
}

fn trash_for(root: &Path) -> PathBuf {
    tree::beside(root, TRASH)
}

pub(super) fn empty_trash(root: &Path) -> Result<()> {
    let trash = trash_for(root);
    tree::delete(&trash).with_context(|| format!("cannot delete {}", trash.display()))
}
