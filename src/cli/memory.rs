//! `treefence memory` and `treefence memory collect`.

use std::env;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use serde_json::json;

use super::show;
use crate::checkout::Checkout;
use crate::cli::Status;
use crate::cli::output::{self, DOUBTFUL, FAINT, GOOD, HEADING, PLAIN, paint};
use crate::lifecycle::name_of;
use crate::memory::review::{self, LINE_LIMIT, Review, SIZE_LIMIT};
use crate::memory::{self, Site};

/// Review the agents' memory; exits 1 if there are findings
#[derive(Args)]
#[command(after_help = "Example:\n  treefence memory --json")]
pub struct Memory {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Action {
    /// Merge the memory that is stranded in worktrees into the main checkout
    #[command(after_help = "Example:\n  treefence memory collect && git diff .claude/agent-memory")]
    Collect,
}

impl Memory {
    pub fn run(self) -> Result<Status> {
        let cwd = env::current_dir()?;
        let checkout = Checkout::around(&cwd)?;
        let site = Site::new(&cwd, checkout.as_ref());
        let is_all_well = match self.action {
            Some(Action::Collect) => self.collect(&site)?,
            None => self.review(&site)?,
        };
        Ok(if is_all_well {
            Status::Success
        } else {
            Status::Failure
        })
    }

    fn review(&self, site: &Site) -> Result<bool> {
        let review = review::of(site)?;
        if self.json {
            output::json(&review)?;
        } else {
            print(&review, site)?;
        }
        Ok(review.findings.is_empty())
    }

    fn collect(&self, site: &Site) -> Result<bool> {
        let mut reports = Vec::new();
        for worktree in site.worktrees() {
            let name = name_of(&worktree);
            let report = memory::bring_home(&worktree)
                .with_context(|| format!("cannot collect the memory of {name}"))?;
            if report.merged.is_empty() && report.warnings().is_empty() {
                continue;
            }
            if !self.json {
                show::line(HEADING, &name)?;
                show::homecoming(&report)?;
            }
            reports.push((name, report));
        }
        if self.json {
            output::json(&Vec::from_iter(
                reports
                    .iter()
                    .map(|(name, report)| json!({"worktree": name, "memory": report})),
            ))?;
        } else if reports.is_empty() {
            show::line(PLAIN, "No memory is stranded.")?;
        }
        Ok(reports
            .iter()
            .all(|(_, report)| report.left_behind.is_empty()))
    }
}

fn print(review: &Review, site: &Site) -> Result<()> {
    let row = |memory: &review::Memory| {
        let unused = if memory.is_used {
            ""
        } else {
            " (no agent here uses it)"
        };
        [
            paint(PLAIN, &memory.agent),
            paint(PLAIN, memory.scope.name()),
            paint(PLAIN, format!("{}/{LINE_LIMIT}", memory.lines)),
            paint(PLAIN, format!("{}/{SIZE_LIMIT}", memory.bytes)),
            paint(PLAIN, memory.topics.to_string()),
            paint(FAINT, show::path(&memory.folder, site.project()) + unused),
        ]
    };
    if !review.memories.is_empty() {
        output::table(
            ["AGENT", "SCOPE", "LINES", "BYTES", "TOPICS", "FOLDER"],
            review.memories.iter().map(row),
        )?;
        show::line(PLAIN, "")?;
    }
    for finding in &review.findings {
        let line = finding
            .line
            .map(|line| format!(":{line}"))
            .unwrap_or_default();
        show::line(
            DOUBTFUL,
            format!(
                "{}{line}: {}",
                show::path(&finding.file, site.project()),
                finding.message
            ),
        )?;
    }
    if review.findings.is_empty() {
        show::line(
            GOOD,
            if review.memories.is_empty() {
                "No agent has any memory yet."
            } else {
                "No findings."
            },
        )?;
    }
    Ok(())
}
