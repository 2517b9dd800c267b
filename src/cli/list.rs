//! `treefence list`.

use std::env;

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};

use super::show;
use crate::cli::Status;
use crate::cli::output::{self, BAD, DOUBTFUL, FAINT, GOOD, PLAIN, paint};
use crate::lifecycle::overview::{self, Summary};
use crate::lifecycle::{Project, Rescue, State};

/// Show every worktree of the repository, what it holds, and the rescues
#[derive(Args)]
#[command(
    after_help = "Example:\n  treefence list --json | jq '.worktrees[] | select(.state == \"merged\")'"
)]
pub struct List {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl List {
    pub fn run(self) -> Result<Status> {
        let project = Project::around(&env::current_dir()?)?;
        let (worktrees, rescues) = (overview::of(&project)?, Rescue::all(&project)?);
        if self.json {
            let rescues: Result<Vec<_>> = rescues
                .iter()
                .map(|rescue| rescue_json(&project, rescue))
                .collect();
            output::json(&json!({"worktrees": worktrees, "rescues": rescues?}))?;
            return Ok(Status::Success);
        }
        if worktrees.is_empty() {
            show::line(PLAIN, "There are no worktrees.")?;
        } else {
            output::table(
                ["NAME", "BRANCH", "AGE", "IN USE", "STATE", "HOLDS"],
                worktrees.iter().map(worktree_row),
            )?;
        }
        if !rescues.is_empty() {
            show::line(PLAIN, "")?;
            output::table(
                ["RESCUE", "BRANCH", "AGE", "HOLDS"],
                rescues.iter().map(rescue_row),
            )?;
        }
        Ok(Status::Success)
    }
}

fn worktree_row(worktree: &Summary) -> [String; 6] {
    let style = match worktree.state {
        State::Clean | State::Merged => GOOD,
        State::Changed | State::Unpushed => DOUBTFUL,
        State::Unknown => BAD,
    };
    let details = [
        worktree.state_detail.as_deref(),
        worktree.missing.then_some("(its folder is gone)"),
    ];
    [
        paint(PLAIN, &worktree.name),
        paint(PLAIN, worktree.branch.as_deref().unwrap_or("-")),
        paint(PLAIN, worktree.created.map_or("-".into(), show::age)),
        paint(PLAIN, if worktree.in_use { "yes" } else { "no" }),
        paint(style, worktree.state.name()),
        paint(
            FAINT,
            Vec::from_iter(details.into_iter().flatten()).join(" "),
        ),
    ]
}

fn rescue_row(rescue: &Rescue) -> [String; 4] {
    let branch = rescue.branch.as_deref().unwrap_or("-");
    [
        paint(PLAIN, rescue.id()),
        paint(PLAIN, branch),
        paint(PLAIN, show::age(rescue.time)),
        paint(FAINT, &rescue.holds),
    ]
}

fn rescue_json(project: &Project, rescue: &Rescue) -> Result<Value> {
    Ok(json!({
        "id": rescue.id(),
        "name": rescue.name,
        "path": project.root.join(&rescue.path).to_string_lossy(),
        "branch": rescue.branch,
        "head": rescue.head,
        "time": rescue.time,
        "holds": rescue.holds,
        "folder": rescue.folder(project)?.to_string_lossy(),
    }))
}
