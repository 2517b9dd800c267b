//! `treefence prune`.

use std::env;

use anyhow::Result;
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use jiff::Timestamp;

use super::show;
use crate::cli::Status;
use crate::cli::output::{BAD, GOOD, PLAIN};
use crate::lifecycle::prune::Pruner;
use crate::lifecycle::{Project, Removal, name_of};
use crate::text;

/// Remove the agents' worktrees that are not in use and hold no work
#[derive(Args)]
#[command(after_help = "Example:\n  treefence prune --older-than 2d --dry-run")]
pub struct Prune {
    /// Take only worktrees created longer ago than this, such as 30m, 12h or 7d
    #[arg(long, value_name = "AGE", value_parser = show::time_before)]
    older_than: Option<Timestamp>,
    /// Say what would go and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Prune {
    pub fn run(self) -> Result<Status> {
        let project = Project::around(&env::current_dir()?)?;
        let (pruner, worktrees) = (Pruner::new(&project, self.older_than)?, project.worktrees());
        let (removed, kept) = if self.dry_run {
            ("would remove", "would keep")
        } else {
            ("removed", "kept")
        };
        let progress = ProgressBar::new(worktrees.len() as u64)
            .with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} {msg}")?);
        let (mut count, mut status) = (0, Status::Success);
        for worktree in &worktrees {
            let name = name_of(worktree);
            progress.set_message(text::inert(&name).into_owned());
            let removal = if self.dry_run {
                pruner.rehearse(worktree)
            } else {
                pruner.prune(worktree)
            };
            progress.suspend(|| match removal {
                Ok(Removal::Removed { memory, .. }) => {
                    count += 1;
                    show::line(GOOD, format!("{removed} {name}"))
                        .and_then(|()| show::homecoming(&memory))
                }
                Ok(Removal::Kept { reason }) => {
                    show::line(PLAIN, format!("{kept} {name}: it {reason}"))
                }
                Err(error) => {
                    status = Status::Failure;
                    show::line(BAD, format!("{kept} {name}: {error:#}"))
                }
            })?;
            progress.inc(1);
        }
        progress.finish_and_clear();
        for worktree in if self.dry_run {
            Vec::new()
        } else {
            pruner.tidy()?
        } {
            show::line(
                PLAIN,
                format!("unlocked {}: its client has ended", name_of(&worktree)),
            )?;
        }
        show::line(PLAIN, format!("{removed} {count} of {}", worktrees.len()))?;
        Ok(status)
    }
}
