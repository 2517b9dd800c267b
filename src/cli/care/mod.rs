//! The subcommands that look after worktrees and agents' memory.

mod agents;
mod drop;
mod list;
mod memory;
mod prune;
mod remove;
mod restore;
mod show;

use anyhow::Result;
use clap::Subcommand;

use super::Status;

#[derive(Subcommand)]
pub enum Command {
    List(list::List),
    Prune(prune::Prune),
    Remove(remove::Remove),
    Restore(restore::Restore),
    Drop(drop::Drop),
    Memory(memory::Memory),
    Agents(agents::Agents),
}

impl Command {
    pub fn run(self) -> Result<Status> {
        match self {
            Self::List(list) => list.run(),
            Self::Prune(prune) => prune.run(),
            Self::Remove(remove) => remove.run(),
            Self::Restore(restore) => restore.run(),
            Self::Drop(drop) => drop.run(),
            Self::Memory(memory) => memory.run(),
            Self::Agents(agents) => agents.run(),
        }
    }
}
