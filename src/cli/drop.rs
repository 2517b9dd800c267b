//! `treefence drop`.

use std::env;

use anyhow::Result;
use clap::Args;

use super::show;
use crate::cli::Status;
use crate::cli::output::PLAIN;
use crate::lifecycle::{Project, Rescue};

/// Delete a removed worktree's rescues for good
#[derive(Args)]
#[command(after_help = "Example:\n  treefence drop feat/login")]
pub struct Drop {
    /// The worktree's name for all its rescues, or NAME@NUMBER for one
    name: String,
}

impl Drop {
    pub fn run(self) -> Result<Status> {
        let project = Project::around(&env::current_dir()?)?;
        for rescue in Rescue::named(&project, &self.name)? {
            rescue.discard(&project)?;
            show::line(
                PLAIN,
                format!("dropped {}, which held {}", rescue.id(), rescue.holds),
            )?;
        }
        Ok(Status::Success)
    }
}
