//! `treefence memory`, `memory collect` and `memory restore`.

use std::env;

use anyhow::Result;
use clap::{Args, Subcommand};
use serde_json::json;

use super::show;
use super::status::Status;
use crate::checkout::Checkout;
use crate::cli::output::{self, DOUBTFUL, FAINT, GOOD, HEADING, PLAIN, paint};
use crate::lifecycle::name_of;
use crate::memory::review::{self, LINE_LIMIT, Review, SIZE_LIMIT};
use crate::memory::{self, Workspace, removals};
use crate::text;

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
    /// Bring back what a merge took out of the main checkout's memory; without an id, list it
    #[command(after_help = "Example:\n  treefence memory restore 5f0c2a9e41d7b386")]
    Restore {
        /// As the list or the merge's message shows it, or the start of that
        #[arg(value_name = "ID")]
        ids: Vec<String>,
    },
}

impl Memory {
    pub fn run(self) -> Result<Status> {
        let cwd = env::current_dir()?;
        let checkout = Checkout::around(&cwd)?;
        let workspace = Workspace::new(&cwd, checkout.as_ref());
        let is_all_well = match &self.action {
            Some(Action::Restore { ids }) if ids.is_empty() => self.list_removals(&workspace)?,
            Some(Action::Restore { ids }) => self.restore(&workspace, ids)?,
            Some(Action::Collect) => self.collect(&workspace)?,
            None => self.review(&workspace)?,
        };
        Ok(if is_all_well {
            Status::Success
        } else {
            Status::Failure
        })
    }

    fn review(&self, workspace: &Workspace) -> Result<bool> {
        let review = review::of(workspace)?;
        if self.json {
            output::json(&review)?;
        } else {
            print(&review, workspace)?;
        }
        Ok(review.findings.is_empty())
    }

    fn restore(&self, workspace: &Workspace, ids: &[String]) -> Result<bool> {
        let report = removals::restore(workspace, ids)?;
        if self.json {
            output::json(&report)?;
            return Ok(true);
        }
        if report.merged.is_empty() {
            show::line(PLAIN, "The note has those lines already.")?;
        }
        for path in &report.merged {
            show::line(GOOD, format!("Restored {path}"))?;
        }
        for warning in report.warnings() {
            show::line(DOUBTFUL, warning)?;
        }
        Ok(true)
    }

    fn list_removals(&self, workspace: &Workspace) -> Result<bool> {
        let (removals, errors) = removals::all(workspace)?;
        errors.iter().for_each(text::report);
        if self.json {
            let rows = removals.iter().map(|removal| {
                let (id, path, time) = (&removal.id, &removal.path, removal.time);
                json!({"id": id, "path": path, "time": time, "lines": removal.lines()})
            });
            output::json(&Vec::from_iter(rows))?;
        } else if removals.is_empty() {
            show::line(PLAIN, "There is nothing to restore.")?;
        } else {
            let rows = removals.iter().map(|removal| {
                [
                    paint(PLAIN, &removal.id),
                    paint(PLAIN, show::age(removal.time)),
                    paint(PLAIN, removal.lines().to_string()),
                    paint(PLAIN, &removal.path),
                ]
            });
            output::table(["ID", "AGE", "LINES", "NOTE"], rows)?;
        }
        Ok(errors.is_empty())
    }

    fn collect(&self, workspace: &Workspace) -> Result<bool> {
        let mut has_failed = false;
        let mut reports = Vec::new();
        for worktree in workspace.worktrees()? {
            let name = name_of(&worktree);
            let report = match memory::merge_into_main(&worktree) {
                Ok(report) => report,
                Err(error) => {
                    text::report(&error.context(format!("cannot collect the memory of {name}")));
                    has_failed = true;
                    continue;
                }
            };
            if report.merged.is_empty() && report.warnings().is_empty() {
                continue;
            }
            if !self.json {
                show::line(HEADING, &name)?;
                show::memory_report(&report)?;
            }
            reports.push((name, report));
        }
        if self.json {
            let rows = reports
                .iter()
                .map(|(name, report)| json!({"worktree": name, "memory": report}));
            output::json(&Vec::from_iter(rows))?;
        } else if reports.is_empty() && !has_failed {
            show::line(PLAIN, "No memory is stranded.")?;
        }
        let is_all_merged = reports
            .iter()
            .all(|(_, report)| report.left_behind.is_empty());
        Ok(is_all_merged && !has_failed)
    }
}

fn print(review: &Review, workspace: &Workspace) -> Result<()> {
    let row = |memory: &review::Memory| {
        let unused = if memory.is_used {
            ""
        } else {
            " (no agent here uses it)"
        };
        [
            paint(PLAIN, &memory.agent),
            paint(PLAIN, memory.scope.to_string()),
            paint(PLAIN, format!("{}/{LINE_LIMIT}", memory.lines)),
            paint(PLAIN, format!("{}/{SIZE_LIMIT}", memory.bytes)),
            paint(PLAIN, memory.topics.to_string()),
            paint(
                FAINT,
                show::path(&memory.folder, workspace.project()) + unused,
            ),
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
        let mut place = show::path(&finding.file, workspace.project());
        if let Some(line) = finding.line {
            place += &format!(":{line}");
        }
        show::line(DOUBTFUL, format!("{place}: {}", finding.message))?;
    }
    if review.findings.is_empty() {
        let message = if review.memories.is_empty() {
            "No agent has any memory yet."
        } else {
            "No findings."
        };
        show::line(GOOD, message)?;
    }
    Ok(())
}
