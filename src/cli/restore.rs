//! `treefence restore`.

use std::env;

use anyhow::{Context, Result};
use clap::Args;

use super::show;
use super::status::Status;
use crate::cli::output::{DOUBTFUL, GOOD, PLAIN};
use crate::lifecycle::{self, Project, Rescue, Stored, standby};

/// Bring a removed worktree back with its commits, index and files
#[derive(Args)]
#[command(after_help = "Example:\n  treefence restore feat/login")]
pub struct Restore {
    /// Each worktree's name, the start of it or its branch; NAME@NUMBER for an earlier rescue
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
}

impl Restore {
    pub fn run(self) -> Result<Status> {
        let project = Project::around(&env::current_dir()?)?;
        standby::publish_orphans(&project)?;
        let mut rescues = Vec::<Rescue>::new();
        for name in &self.names {
            let latest = Stored::named(&project, name)?.pop();
            let rescue = latest.context("the rescue is gone")?.rescue?;
            if rescues.iter().all(|other| other.id() != rescue.id()) {
                rescues.push(rescue);
            }
        }
        Ok(Status::of_each(&rescues, |rescue| {
            Self::restore(&project, rescue)
        }))
    }

    fn restore(project: &Project, rescue: &Rescue) -> Result<()> {
        let worktree = lifecycle::restore(project, rescue)?;
        show::line(GOOD, format!("restored {}", worktree.root.display()))?;
        if let (Some(branch), None) = (&rescue.branch, worktree.branch()) {
            show::line(
                DOUBTFUL,
                format!(
                    "  HEAD is detached, because {branch} has moved or is checked out elsewhere"
                ),
            )?;
        }
        show::line(
            PLAIN,
            format!(
                "  the rescue stays until `treefence drop {}`",
                shell_words::quote(&rescue.id())
            ),
        )?;
        Ok(())
    }
}
