//! The subcommands that look after worktrees and agents' memory.

use anyhow::Result;
use clap::Subcommand;

use super::Status;

#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> Result<Status> {
        match self {}
    }
}
