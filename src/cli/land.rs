//! `treefence land`.

use std::env;
use std::process::Command;

use anyhow::{Context, Result};
use clap::Args;

use super::output::{GOOD, PLAIN};
use super::status::Status;
use super::{remove, show};
use crate::checkout::Checkout;
use crate::fence::aside;
use crate::lifecycle::{self, Check, Landing, MergeStyle, Project, Removal, Remover, name_of};
use crate::memory;

/// Merge a worktree's work into this checkout, then remove the worktree
#[derive(Args)]
#[command(after_help = "Example:\n  treefence land feat/login --check 'npm test'")]
pub struct Land {
    /// Each worktree's name or the start of it, its branch, or its path
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    /// Make one commit for each worktree
    #[arg(long)]
    squash: bool,
    /// Do not remove the worktree
    #[arg(long)]
    keep: bool,
    /// Land it even if it is locked or in use
    #[arg(long)]
    force: bool,
    /// Land only if this shell command succeeds in a temporary checkout of the merged result
    #[arg(long, value_name = "COMMAND")]
    check: Option<String>,
}

impl Land {
    pub fn run(self) -> Result<Status> {
        let project = Project::around(&env::current_dir()?)?;
        let worktrees = project.find_all(&self.names)?;
        Ok(Status::of_each(&worktrees, |worktree| {
            self.land(&project, worktree)
        }))
    }

    fn land(&self, project: &Project, worktree: &Checkout) -> Result<()> {
        let name = name_of(worktree);
        let style = if self.squash {
            MergeStyle::Squash
        } else {
            MergeStyle::KeepCommits
        };
        let fence = |shell: &mut Command, trial: &Checkout| {
            aside::step_back_in(shell, trial, &project.here)
        };
        let landing = Landing {
            style,
            check: self.check.as_deref().map(|script| Check {
                script,
                adjust: &fence,
            }),
            keeps_worktree: self.keep,
            is_forced: self.force,
            tell: &|text| show::notice(&name, &text),
        };
        let summary = lifecycle::land(project, worktree, &landing)
            .with_context(|| format!("cannot land {name}"))?;
        let mut landed = format!("landed {name}");
        if project.here.is_worktree() {
            landed += &format!(" in {}", name_of(&project.here));
        }
        match summary.as_deref() {
            Some("") => show::line(GOOD, format!("{landed}: no file changed"))?,
            Some(summary) => show::line(GOOD, format!("{landed}: {summary}"))?,
            None => show::line(
                PLAIN,
                format!("{name} has nothing that this checkout lacks"),
            )?,
        }
        if !self.keep {
            match lifecycle::remove(project, worktree, Remover::Person)? {
                Removal::Kept { reason } => {
                    show::line(PLAIN, format!("{name} stays: it {reason}"))?
                }
                Removal::Removed(removed) => return Ok(remove::print(&name, &removed)?),
            }
        }
        Ok(show::memory_report(&memory::merge_into_main(worktree)?)?)
    }
}
