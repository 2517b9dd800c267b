//! `treefence list`.

use std::env;
use std::io::{self, Write};
use std::path::Path;

use anstyle::Style;
use anyhow::Result;
use clap::Args;
use indicatif::HumanBytes;
use serde_json::{Value, json};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::show;
use super::status::Status;
use crate::cli::output::{self, BAD, DOUBTFUL, FAINT, GOOD, HEADING, PLAIN, paint};
use crate::lifecycle::overview::{self, Overlap, Summary};
use crate::lifecycle::{Project, State, Stored, standby};
use crate::processes::Running;
use crate::text;

const WIDTH: usize = 80;
/// The columns before the text of a labelled line.
const MARGIN: usize = 10;
/// How many overlaps, and worktrees of each, are shown without `--json`.
const OVERLAPS_SHOWN: usize = 20;

/// Show every worktree of the repository, who changed what in it, and the rescues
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
        let overlaps = overview::overlaps(&worktrees);
        if self.json {
            let rescues: Vec<_> = rescues
                .iter()
                .map(|rescue| rescue_json(&project, rescue))
                .collect();
            output::json(
                &json!({"worktrees": worktrees, "overlaps": overlaps, "rescues": rescues}),
            )?;
            return Ok(Status::Success);
        }
        if worktrees.is_empty() {
            show::line(PLAIN, "There are no worktrees.")?;
        }
        for (number, worktree) in worktrees.iter().enumerate() {
            if number > 0 {
                show::line(PLAIN, "")?;
            }
            show_worktree(worktree)?;
        }
        if !overlaps.is_empty() {
            show_overlaps(&overlaps)?;
        }
        if !rescues.is_empty() {
            show::line(PLAIN, "")?;
            show::line(HEADING, "Rescues")?;
            rescues.iter().try_for_each(show_rescue)?;
        }
        Ok(Status::Success)
    }
}

fn show_worktree(worktree: &Summary) -> io::Result<()> {
    let style = match worktree.state {
        State::Clean | State::Merged => GOOD,
        State::Changed | State::Unpushed | State::Ignored => DOUBTFUL,
        State::Unknown => BAD,
    };
    let age = worktree
        .created
        .map(|time| format!(" ({} old)", show::age(time)));
    for line in wrap(
        &format!("{}{}", worktree.name, age.unwrap_or_default()),
        WIDTH,
    ) {
        show::line(HEADING, line)?;
    }
    if let Some(agent) = &worktree.agent {
        let words: Vec<_> = agent.kind.iter().chain(&agent.task).cloned().collect();
        field("agent", PLAIN, &clip(&words.join(": ")))?;
    }
    if let Some(branch) = &worktree.branch {
        field("branch", PLAIN, branch)?;
    }
    if let Some(changes) = &worktree.changes {
        field("commit", PLAIN, &clip(&changes.subject))?;
        let size = format!(
            "+{} -{} in {}; {} ahead, {} behind",
            changes.added,
            changes.deleted,
            text::count(changes.files.len(), "file"),
            changes.ahead,
            changes.behind
        );
        field("diff", PLAIN, &size)?;
    }
    if let Some(error) = &worktree.changes_error {
        field("diff", BAD, error)?;
    }
    let mut state = worktree.state.as_ref().to_owned();
    if let Some(detail) = &worktree.state_detail {
        state.extend([": ", detail]);
    }
    if worktree.missing {
        state.push_str(" (its folder is gone)");
    }
    field("state", style, &state)?;
    for borrowed in &worktree.borrowed {
        let what = if borrowed.affects_results {
            "code"
        } else {
            "dependencies"
        };
        let text = format!(
            "another checkout's {} {what}; see `treefence doctor`",
            borrowed.tool
        );
        field("borrows", DOUBTFUL, &text)?;
    }
    if !worktree.processes.is_empty() {
        field("running", PLAIN, &clip(&Running::list(&worktree.processes)))?;
    } else if let Some(detail) = &worktree.use_detail {
        field("in use", PLAIN, detail)?;
    }
    Ok(())
}

fn show_overlaps(overlaps: &[Overlap]) -> io::Result<()> {
    show::line(PLAIN, "")?;
    show::line(HEADING, "Changed in more than one checkout")?;
    for overlap in overlaps.iter().take(OVERLAPS_SHOWN) {
        let shown = overlap.worktrees.len().min(OVERLAPS_SHOWN);
        let mut names = overlap.worktrees[..shown].join(", ");
        if shown < overlap.worktrees.len() {
            names += &format!(", {} more", overlap.worktrees.len() - shown);
        }
        if overlap.main {
            names += ", the main checkout";
        }
        indented(DOUBTFUL, &format!("{}: {names}", overlap.path))?;
    }
    if overlaps.len() > OVERLAPS_SHOWN {
        let more = overlaps.len() - OVERLAPS_SHOWN;
        indented(FAINT, &format!("and {more} more, which --json shows"))?;
    }
    Ok(())
}

fn show_rescue(stored: &Stored) -> io::Result<()> {
    let (id, size) = (stored.id(), HumanBytes(stored.size()));
    match &stored.rescue {
        Ok(rescue) => {
            let branch = rescue.branch.as_deref().unwrap_or("no branch");
            let age = show::age(rescue.time);
            indented(
                PLAIN,
                &format!("{id} ({branch}, {age} old, {size}): {}", rescue.holds),
            )
        }
        Err(error) => indented(BAD, &format!("{id} ({size}): {error:#}")),
    }
}

fn field(mut label: &str, style: Style, text: &str) -> io::Result<()> {
    for line in wrap(text, WIDTH - MARGIN) {
        let margin = format!("{:MARGIN$}", format!("  {label}"));
        writeln!(
            anstream::stdout(),
            "{}{}",
            paint(FAINT, margin),
            paint(style, line)
        )?;
        label = "";
    }
    Ok(())
}

fn indented(style: Style, text: &str) -> io::Result<()> {
    let mut indent = "  ";
    for line in wrap(text, WIDTH - 4) {
        show::line(style, format!("{indent}{line}"))?;
        indent = "    ";
    }
    Ok(())
}

/// As much of `text` as fits on one labelled line.
fn clip(text: &str) -> String {
    match &wrap(text, WIDTH - MARGIN - 1)[..] {
        [first, _, ..] => format!("{first}…"),
        lines => lines.concat(),
    }
}

/// `text` made inert, in lines that break at a space where there is one.
fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = String::new();
    for c in text::inert(text).chars() {
        while line.width() + c.width().unwrap_or(0) > width {
            let rest = line.split_off(line.rfind(' ').map_or(line.len(), |space| space + 1));
            lines.push(line.trim_end().to_owned());
            line = rest;
        }
        line.push(c);
    }
    lines.push(line);
    lines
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
