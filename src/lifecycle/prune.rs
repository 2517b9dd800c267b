//! Clearing away the worktrees that agents have left, as far as they hold only ignored files.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;

use super::origin::is_for_agents;
use super::project::Project;
use super::remove::{self, Removal};
use super::remover::{self, Remover};
use super::{lock, occupants, overview, trash};
use crate::checkout::Checkout;
use crate::files;
use crate::processes::WorkingFolders;

pub struct Pruner<'a> {
    project: &'a Project,
    running: WorkingFolders,
    created_before: Option<Timestamp>,
}

/// What [`Pruner::prune`] would do.
pub enum Forecast {
    /// `rescued` completes "it would rescue ...".
    Removed { rescued: Option<String> },
    /// `reason` completes "it ...".
    Kept { reason: String },
}

impl<'a> Pruner<'a> {
    pub fn new(project: &'a Project, created_before: Option<Timestamp>) -> Result<Self> {
        Ok(Self {
            project,
            running: WorkingFolders::now()?,
            created_before,
        })
    }

    pub fn prune(&self, worktree: &Checkout) -> Result<Removal> {
        if let Some(reason) = self.reason_to_pass_over(worktree)? {
            return Ok(Removal::Kept { reason });
        }
        remove::remove(self.project, worktree, Remover::Prune)
    }

    pub fn forecast(&self, worktree: &Checkout) -> Result<Forecast> {
        if let Some(reason) = self.reason_to_pass_over(worktree)? {
            return Ok(Forecast::Kept { reason });
        }
        if let Some(reason) = remover::obstacle(self.project, worktree, Remover::Prune)? {
            return Ok(Forecast::Kept { reason });
        }
        if remove::is_unfinished(worktree)? {
            return Ok(Forecast::Removed { rescued: None });
        }
        let work = remove::unrescued_work(self.project, worktree)?;
        if !Remover::Prune.may_take(worktree, &work) {
            let reason = format!("holds {work}");
            return Ok(Forecast::Kept { reason });
        }
        let rescued = work.description();
        Ok(Forecast::Removed { rescued })
    }

    /// Clears the locks of clients that have ended, and returns their worktrees.
    pub fn unlock_abandoned(&self) -> Result<Vec<Checkout>> {
        let mut unlocked = Vec::new();
        for worktree in self.project.worktrees()? {
            if occupants::has_lost_its_client(&worktree) {
                // A session may be taking the worktree over at this moment.
                let _lock = self.project.lock_worktree(&worktree.root)?;
                if occupants::has_lost_its_client(&worktree) {
                    lock::release(&worktree)?;
                    unlocked.push(worktree);
                }
            }
        }
        Ok(unlocked)
    }

    /// Sets aside the trash that no worktree claims, since it may hold files that were never
    /// rescued. Returns all the folders that have been set aside.
    pub fn clear_trash(&self) -> Result<Vec<PathBuf>> {
        let Ok(location) = self.project.location() else {
            return Ok(Vec::new());
        };
        // Listed first, so that the trash of a removal that starts meanwhile is not among them.
        let found = folders_named(&location, trash::PREFIX)?;
        let worktrees = self.project.worktrees()?;
        for folder in found {
            let claims = |worktree: &Checkout| trash::path_for(&worktree.root) == folder;
            // Outside the main checkout, the trash could be another repository's.
            if !worktrees.iter().any(claims) && location.starts_with(&self.project.root) {
                trash::set_aside(&folder, "trash")?;
            }
        }
        folders_named(&location, trash::LEFTOVER_PREFIX)
    }

    fn reason_to_pass_over(&self, worktree: &Checkout) -> Result<Option<String>> {
        if !is_for_agents(worktree) {
            return Ok(Some("was not made for an agent".into()));
        }
        if let Some(user) = occupants::user_of(worktree, &self.running)? {
            return Ok(Some(format!("is {user}")));
        }
        if let Some(limit) = self.created_before
            && overview::created(worktree).is_none_or(|created| created > limit)
        {
            return Ok(Some("is not old enough".into()));
        }
        Ok(None)
    }
}

fn folders_named(location: &Path, prefix: &str) -> Result<Vec<PathBuf>> {
    let mut entries = files::list_if_any(location)?;
    entries.retain(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
    Ok(entries.iter().map(|entry| entry.path()).collect())
}
