//! `treefence prune`.

use std::env;

use anyhow::Result;
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use jiff::Timestamp;

use super::status::Status;
use super::{remove, show};
use crate::cli::output::{BAD, DOUBTFUL, GOOD, PLAIN};
use crate::lifecycle::prune::{Forecast, Pruner};
use crate::lifecycle::{Project, Removal, leftover_news, name_of};
use crate::text;

/// Remove the agents' worktrees that are not in use and hold at most ignored files, which are
/// rescued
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
        let pruner = Pruner::new(&project, self.older_than)?;
        let worktrees = project.worktrees()?;
        let progress = ProgressBar::new(worktrees.len() as u64)
            .with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} {msg}")?);
        let (mut count, mut status) = (0, Status::Success);
        for worktree in &worktrees {
            let name = name_of(worktree);
            progress.set_message(text::inert(&name).into_owned());
            let is_removed = if self.dry_run {
                let forecast = pruner.forecast(worktree);
                progress.suspend(|| print_forecast(&name, forecast?))
            } else {
                let removal = pruner.prune(worktree);
                progress.suspend(|| print_removal(&name, removal?))
            };
            match is_removed {
                Ok(is_removed) => count += usize::from(is_removed),
                Err(error) => {
                    status = Status::Failure;
                    progress.suspend(|| show::line(BAD, format!("kept {name}: {error:#}")))?;
                }
            }
            progress.inc(1);
        }
        progress.finish_and_clear();
        if self.dry_run {
            show::line(
                PLAIN,
                format!("would remove {count} of {}", worktrees.len()),
            )?;
            return Ok(status);
        }
        for worktree in pruner.unlock_abandoned()? {
            let name = name_of(&worktree);
            show::line(PLAIN, format!("unlocked {name}: its client has ended"))?;
        }
        for folder in pruner.clear_trash()? {
            show::line(DOUBTFUL, leftover_news(&folder))?;
        }
        show::line(PLAIN, format!("removed {count} of {}", worktrees.len()))?;
        Ok(status)
    }
}

/// Returns whether the worktree is gone.
fn print_removal(name: &str, removal: Removal) -> Result<bool> {
    match &removal {
        Removal::Removed(removed) => remove::print(name, removed)?,
        Removal::Kept { reason } => show::line(PLAIN, format!("kept {name}: it {reason}"))?,
    }
    Ok(matches!(removal, Removal::Removed(_)))
}

/// Returns whether the worktree would go.
fn print_forecast(name: &str, forecast: Forecast) -> Result<bool> {
    match &forecast {
        Forecast::Removed { rescued: None } => show::line(GOOD, format!("would remove {name}"))?,
        Forecast::Removed {
            rescued: Some(work),
        } => show::line(GOOD, format!("would remove {name}, and rescue {work}"))?,
        Forecast::Kept { reason } => show::line(PLAIN, format!("would keep {name}: it {reason}"))?,
    }
    Ok(matches!(forecast, Forecast::Removed { .. }))
}
