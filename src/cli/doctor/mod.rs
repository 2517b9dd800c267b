//! `treefence doctor`: am I protected?
//!
//! `hooks` reads the client's settings, and `repository` reads treefence's settings and the
//! project's files. `proof` runs the registered hooks in the scratch repository that `trial` makes.
//! `client` starts the real client to see whether it calls them, and `hints` says why it may not.
//! `borrowed` names the worktrees that would run main's code.
//! Each adds to one list of `findings`, and the user is protected if none is a problem.

mod borrowed;
mod client;
mod findings;
mod hints;
mod hooks;
mod proof;
mod repository;
mod trial;

use std::env;

use anyhow::Result;
use clap::Args;
use findings::{Findings, Level};
use hints::Launch;
use serde_json::json;

use super::output::{self, BAD, DOUBTFUL, FAINT, GOOD, PLAIN};
use super::show;
use super::status::Status;
use crate::checkout::Checkout;
use crate::guard::load_settings;
use crate::setup::sources;

/// Prove that the installed hooks stop a write into main, and look for weak spots
#[derive(Args)]
#[command(after_help = "Example:\n  treefence doctor --json")]
pub struct Doctor {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Doctor {
    pub fn run(self) -> Result<Status> {
        let cwd = env::current_dir()?;
        let checkout = Checkout::around(&cwd)?;
        let project = checkout.as_ref().map_or(cwd.as_path(), Checkout::project);
        let (settings, sources) = (load_settings(project), sources::all(project));
        let mut findings = Findings::default();
        hooks::inspect(&mut findings, &sources, project, &settings);
        proof::run(
            &mut findings,
            &sources,
            checkout.as_ref(),
            project,
            &settings,
        )?;
        let launch = Launch {
            folder: &cwd,
            project,
            is_subfolder: checkout
                .as_ref()
                .is_some_and(|checkout| checkout.root != cwd),
        };
        let is_installed = sources.iter().any(|source| source.ours().next().is_some());
        let is_proven = is_installed && client::ask(&mut findings, &sources, launch);
        repository::inspect_settings(&mut findings, checkout.as_ref(), &settings);
        if let Some(checkout) = &checkout
            && checkout.git.is_some()
            && let Some(main) = &checkout.main
        {
            let creates_worktrees = sources
                .iter()
                .any(|source| source.handler("WorktreeCreate").is_some());
            repository::inspect_files(&mut findings, main, creates_worktrees);
        }
        if let Some(checkout) = &checkout {
            borrowed::inspect(&mut findings, checkout);
        }
        let is_protected = findings.count(Level::Problem) == 0;
        if self.json {
            output::json(&json!({
                "protected": is_protected,
                "proven": is_protected && is_proven,
                "findings": findings.0,
            }))?;
        } else {
            print(&findings, is_proven)?;
        }
        Ok(if is_protected {
            Status::Success
        } else {
            Status::Failure
        })
    }
}

fn print(findings: &Findings, is_proven: bool) -> std::io::Result<()> {
    for finding in &findings.0 {
        let (style, label) = match finding.level {
            Level::Ok => (PLAIN, "ok     "),
            Level::Warning => (DOUBTFUL, "warning"),
            Level::Problem => (BAD, "problem"),
        };
        show::line(style, format!("{label}  {}", finding.message))?;
        if let Some(fix) = &finding.fix {
            show::line(FAINT, format!("         fix: {fix}"))?;
        }
    }
    show::line(PLAIN, "")?;
    if findings.count(Level::Problem) > 0 {
        return show::line(BAD, "You are not protected.");
    }
    let warnings = match findings.count(Level::Warning) {
        0 => return show::line(GOOD, "You are protected."),
        1 => "1 warning".to_owned(),
        count => format!("{count} warnings"),
    };
    let verdict = if is_proven {
        "The guard is on"
    } else {
        "The hooks work, but Claude Code may not run them"
    };
    show::line(DOUBTFUL, format!("{verdict}; see the {warnings} above."))
}
