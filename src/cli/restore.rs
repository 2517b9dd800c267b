//! `treefence restore`.

use std::env;

use anyhow::{Context, Result};
use clap::Args;

use super::show;
use crate::cli::Status;
use crate::cli::output::{DOUBTFUL, GOOD, PLAIN};
use crate::lifecycle::{self, Project, Rescue};

/// Bring a removed worktree back with its commits, index and files
#[derive(Args)]
#[command(after_help = "Example:\n  treefence restore feat/login")]
pub struct Restore {
    /// The worktree's name for its latest rescue, or NAME@NUMBER for an earlier one
    name: String,
}

impl Restore {
    pub fn run(self) -> Result<Status> {
        let project = Project::around(&env::current_dir()?)?;
        let rescue = Rescue::named(&project, &self.name)?
            .pop()
            .context("the rescue is gone")?;
        let worktree = lifecycle::restore(&project, &rescue)?;
        show::line(GOOD, format!("restored {}", worktree.root.display()))?;
        if let Some(branch) = rescue
            .branch
            .as_ref()
            .filter(|_| worktree.branch().is_none())
        {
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
        Ok(Status::Success)
    }
}
