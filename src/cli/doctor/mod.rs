//! `treefence doctor`: am I protected?

mod hooks;
mod proof;
mod repository;
mod trial;

use std::env;

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use serde_json::json;

use super::output::{self, BAD, DOUBTFUL, FAINT, GOOD, PLAIN};
use super::{Status, show};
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

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Ok,
    Warning,
    /// Agents are not kept in their worktrees.
    Problem,
}

#[derive(Serialize)]
struct Finding {
    level: Level,
    check: &'static str,
    message: String,
    fix: Option<String>,
}

#[derive(Default)]
struct Findings(Vec<Finding>);

impl Findings {
    fn ok(&mut self, check: &'static str, message: impl Into<String>) {
        self.0.push(Finding {
            level: Level::Ok,
            check,
            message: message.into(),
            fix: None,
        });
    }

    fn warning(&mut self, check: &'static str, message: impl Into<String>, fix: impl Into<String>) {
        self.0.push(Finding {
            level: Level::Warning,
            check,
            message: message.into(),
            fix: Some(fix.into()),
        });
    }

    fn problem(&mut self, check: &'static str, message: impl Into<String>, fix: impl Into<String>) {
        self.0.push(Finding {
            level: Level::Problem,
            check,
            message: message.into(),
            fix: Some(fix.into()),
        });
    }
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
        repository::inspect_settings(&mut findings, checkout.as_ref(), &settings);
        if let Some(main) = checkout
            .filter(|checkout| checkout.git.is_some())
            .and_then(|checkout| checkout.main)
        {
            let creates_worktrees = sources
                .iter()
                .any(|source| source.handler("WorktreeCreate").is_some());
            repository::inspect_files(&mut findings, &main, creates_worktrees);
        }
        let is_protected = findings
            .0
            .iter()
            .all(|finding| finding.level != Level::Problem);
        if self.json {
            output::json(&json!({"protected": is_protected, "findings": findings.0}))?;
        } else {
            print(&findings, is_protected)?;
        }
        Ok(if is_protected {
            Status::Success
        } else {
            Status::Failure
        })
    }
}

fn print(findings: &Findings, is_protected: bool) -> std::io::Result<()> {
    for finding in &findings.0 {
        let (style, label) = match finding.level {
            Level::Ok => (PLAIN, "ok     "),
            Level::Warning => (DOUBTFUL, "warning"),
            Level::Problem => (BAD, "problem"),
        };
        show::line(style, format!("{label}  {}", finding.message))?;
        finding
            .fix
            .iter()
            .try_for_each(|fix| show::line(FAINT, format!("         fix: {fix}")))?;
    }
    show::line(PLAIN, "")?;
    if is_protected {
        show::line(GOOD, "You are protected.")
    } else {
        show::line(BAD, "You are not protected.")
    }
}
