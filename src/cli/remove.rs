//! `treefence remove`.

use std::{env, io};

use anyhow::{Result, bail};
use clap::Args;

use super::show;
use super::status::Status;
use crate::checkout::Checkout;
use crate::cli::output::{GOOD, PLAIN};
use crate::lifecycle::{
    self, Project, Removal, Removed, Remover, WorkingFolders, name_of, occupants,
};
use crate::processes::Running;

/// Remove a worktree, after rescuing whatever exists nowhere else
#[derive(Args)]
#[command(after_help = "Example:\n  treefence remove feat/login")]
pub struct Remove {
    /// Each worktree's name or the start of it, its branch, or its path
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    /// Remove it even if it is locked or in use; its work is rescued all the same
    #[arg(long)]
    force: bool,
    /// First end the processes that still run in it
    #[arg(long)]
    stop: bool,
}

impl Remove {
    pub fn run(self) -> Result<Status> {
        let project = Project::around(&env::current_dir()?)?;
        let worktrees = project.find_all(&self.names)?;
        Ok(Status::of_each(&worktrees, |worktree| {
            self.remove(&project, worktree)
        }))
    }

    fn remove(&self, project: &Project, worktree: &Checkout) -> Result<()> {
        let name = name_of(worktree);
        if !self.force
            && let Some(holder) = occupants::holder(worktree)?
        {
            bail!("{name} is {holder}; --force removes it anyway");
        }
        if self.stop {
            let stopped = lifecycle::stop_processes(project, worktree)?;
            if !stopped.is_empty() {
                show::line(PLAIN, format!("stopped {}", Running::list(&stopped)))?;
            }
        } else if !self.force {
            let running = WorkingFolders::now()?;
            if let Some(user) = occupants::user_of(worktree, &running)? {
                let others = running.others_in(&worktree.root);
                if others.is_empty() {
                    bail!("{name} is {user}; --force removes it anyway");
                }
                bail!(
                    "{name} is {user}; --force removes it anyway, and --stop first ends {}",
                    Running::list(&others)
                );
            }
        }
        match lifecycle::remove(project, worktree, Remover::Person)? {
            Removal::Kept { reason } => bail!("{name} stays: it {reason}"),
            Removal::Removed(removed) => print(&name, &removed)?,
        }
        Ok(())
    }
}

pub fn print(name: &str, removed: &Removed) -> io::Result<()> {
    show::line(GOOD, format!("removed {name}"))?;
    for news in removed.news() {
        show::line(PLAIN, format!("  {news}"))?;
    }
    show::memory_report(&removed.memory)
}
