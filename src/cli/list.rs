//! `treefence list`.

use std::env;
use std::path::Path;

use anyhow::Result;
use clap::Args;
use indicatif::HumanBytes;
use serde_json::{Value, json};

use super::show;
use super::status::Status;
use crate::cli::output::{self, BAD, DOUBTFUL, FAINT, GOOD, PLAIN, Painted, paint};
use crate::lifecycle::overview::{self, Summary};
use crate::lifecycle::{Project, State, Stored, standby};

/// Show every worktree of the repository, what it holds, and the rescues
#[derive(Args)]
#[command(after_help = "Example:\n  treefence list --json | \
                  jq '.worktrees[] | select(.state == \"merged\")'")]
pub struct List {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl List {
    pub fn run(self) -> Result<Status> {
        let project = Project::around(&env::current_dir()?)?;
        standby::publish_orphans(&project)?;
        let (worktrees, rescues) = (overview::of(&project)?, Stored::all(&project)?);
        if self.json {
            let rescues: Vec<_> = rescues
                .iter()
                .map(|rescue| rescue_json(&project, rescue))
                .collect();
            output::json(&json!({"worktrees": worktrees, "rescues": rescues}))?;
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
                ["RESCUE", "BRANCH", "AGE", "SIZE", "HOLDS"],
                rescues.iter().map(rescue_row),
            )?;
        }
        Ok(Status::Success)
    }
}

fn worktree_row(worktree: &Summary) -> [Painted; 6] {
    let style = match worktree.state {
        State::Clean | State::Merged => GOOD,
        State::Changed | State::Unpushed | State::Ignored => DOUBTFUL,
        State::Unknown => BAD,
    };
    let mut details = Vec::from_iter(worktree.state_detail.as_deref());
    if worktree.missing {
        details.push("(its folder is gone)");
    }
    [
        paint(PLAIN, &worktree.name),
        paint(PLAIN, worktree.branch.as_deref().unwrap_or("-")),
        paint(PLAIN, worktree.created.map_or("-".into(), show::age)),
        paint(PLAIN, if worktree.in_use { "yes" } else { "no" }),
        paint(style, worktree.state),
        paint(FAINT, details.join(" ")),
    ]
}

fn rescue_row(stored: &Stored) -> [Painted; 5] {
    let (branch, age, holds) = match &stored.rescue {
        Ok(rescue) => (
            rescue.branch.as_deref(),
            show::age(rescue.time),
            paint(FAINT, &rescue.holds),
        ),
        Err(error) => (None, "-".into(), paint(BAD, format!("{error:#}"))),
    };
    [
        paint(PLAIN, stored.id()),
        paint(PLAIN, branch.unwrap_or("-")),
        paint(PLAIN, age),
        paint(PLAIN, HumanBytes(stored.size()).to_string()),
        holds,
    ]
}

fn rescue_json(project: &Project, stored: &Stored) -> Value {
    let rescue = stored.rescue.as_ref().ok();
    let path = rescue.map(|rescue| project.root.join(&rescue.path));
    json!({
        "id": stored.id(),
        "name": stored.name,
        "path": path.as_deref().map(Path::to_string_lossy),
        "branch": rescue.map(|rescue| &rescue.branch),
        "head": rescue.map(|rescue| &rescue.head),
        "time": rescue.map(|rescue| rescue.time),
        "holds": rescue.map(|rescue| &rescue.holds),
        "folder": stored.folder.to_string_lossy(),
        "bytes": stored.size(),
        "error": stored.rescue.as_ref().err().map(|error| format!("{error:#}")),
    })
}
