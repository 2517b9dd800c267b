//! Clearing away the worktrees that agents have left, as far as they hold no work.

use std::fs;

use anyhow::Result;
use jiff::Timestamp;

use super::merged::Mainline;
use super::origin::is_for_agents;
use super::processes::WorkingFolders;
use super::project::Project;
use super::remove::{self, Removal, Remover};
use super::work::Work;
use super::{lock, occupants, overview, tree};
use crate::checkout::Checkout;
use crate::memory::Report;

pub struct Pruner<'a> {
    project: &'a Project,
    running: WorkingFolders,
    created_before: Option<Timestamp>,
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
        remove::remove(self.project, worktree, Remover::Sweeper(None))
    }

    /// What [`Self::prune`] would do.
    pub fn rehearse(&self, worktree: &Checkout) -> Result<Removal> {
        let mut reason = self.reason_to_pass_over(worktree)?;
        if reason.is_none() {
            reason = remove::obstacle(self.project, worktree, Remover::Sweeper(None))?;
        }
        if reason.is_none() && !remove::is_stillborn(worktree)? {
            let work = Work::in_worktree(self.project, worktree, &Mainline::of(self.project))?;
            reason = work.is_some().then(|| format!("holds {work}"));
        }
        Ok(reason.map_or(
            Removal::Removed {
                rescue: None,
                memory: Report::default(),
            },
            |reason| Removal::Kept { reason },
        ))
    }

    /// Clears the locks of clients that have ended, and the trash of removals that were killed. Returns what it
    /// unlocked.
    pub fn tidy(&self) -> Result<Vec<Checkout>> {
        let mut unlocked = Vec::new();
        for worktree in self.project.worktrees() {
            if occupants::has_lost_its_client(&worktree) {
                // A session may be taking the worktree over at this moment.
                let _lock = self.project.lock_worktree(&worktree.root)?;
                if occupants::has_lost_its_client(&worktree) {
                    lock::release(&worktree)?;
                    unlocked.push(worktree);
                }
            }
        }
        let location = self
            .project
            .location()
            .ok()
            .and_then(|location| fs::read_dir(location).ok());
        for entry in location.into_iter().flatten().flatten() {
            if entry
                .file_name()
                .to_string_lossy()
                .starts_with(remove::TRASH)
            {
                tree::delete(&entry.path())?;
            }
        }
        Ok(unlocked)
    }

    fn reason_to_pass_over(&self, worktree: &Checkout) -> Result<Option<String>> {
        if !is_for_agents(worktree) {
            return Ok(Some("was not made for an agent".into()));
        }
        if let Some(user) = occupants::user_of(worktree, &self.running)? {
            return Ok(Some(format!("is {user}")));
        }
        let is_young = |limit| overview::created(worktree).is_none_or(|created| created > limit);
        Ok(self
            .created_before
            .is_some_and(is_young)
            .then(|| "is not old enough".into()))
    }
}
