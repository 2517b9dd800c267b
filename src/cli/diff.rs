//! `treefence diff`.

use std::env;

use anyhow::Result;
use clap::Args;

use super::output::HEADING;
use super::show;
use super::status::Status;
use crate::lifecycle::{self, Project, name_of};

/// Show all that a worktree changed since its base, uncommitted and untracked files included
#[derive(Args)]
#[command(after_help = "Example:\n  treefence diff feat/login --stat")]
pub struct Diff {
    /// Each worktree's name or the start of it, its branch, or its path
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    /// Show only the files, and how many lines of each changed
    #[arg(long)]
    stat: bool,
}

impl Diff {
    pub fn run(self) -> Result<Status> {
        let project = Project::around(&env::current_dir()?)?;
        let worktrees = project.find_all(&self.names)?;
        let options: &[&str] = if self.stat { &["--stat"] } else { &[] };
        for worktree in &worktrees {
            if worktrees.len() > 1 {
                show::line(HEADING, name_of(worktree))?;
            }
            if let Some(notice) = lifecycle::diff(&project, worktree, options)? {
                show::notice(&name_of(worktree), &notice);
            }
        }
        Ok(Status::Success)
    }
}
