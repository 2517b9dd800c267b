//! treefence's own settings, and the files of the repository.

use std::path::Path;

use super::findings::{Check, Findings};
use crate::checkout::{AGENT_WORKTREES, Checkout};
use crate::cli::show;
use crate::settings::{Mode, Settings};
use crate::state::pause;
use crate::{files, git, lifecycle, memory, secrets};

pub fn inspect_settings(findings: &mut Findings, checkout: Option<&Checkout>, settings: &Settings) {
    for mistake in &settings.mistakes {
        findings.warning(
            Check::Settings,
            mistake.to_string(),
            "Correct that line. Until then the guard runs without it.",
        );
    }
    if let Some(end) = checkout.and_then(pause::until) {
        findings.problem(
            Check::Pause,
            format!("The guard is paused until {}.", show::time(end)),
            "Run `treefence resume`.",
        );
    }
    let fix = "Remove `mode` from treefence.toml.";
    match settings.mode {
        Some(Mode::Warn) => findings.problem(
            Check::Mode,
            "`mode = \"warn\"` lets every write through.",
            fix,
        ),
        Some(Mode::Ask) => findings.warning(
            Check::Mode,
            "`mode = \"ask\"` leaves each refusal to whoever answers the prompt.",
            fix,
        ),
        Some(Mode::Deny) | None => {}
    }
}

pub fn inspect_files(findings: &mut Findings, main: &Path, creates_worktrees: bool) {
    if !git::ignores(main, &format!("{AGENT_WORKTREES}/any")).unwrap_or(false) {
        let message = format!(
            "git does not ignore {AGENT_WORKTREES}/, so `git add -A` in main \
             may take in agents' worktrees."
        );
        findings.warning(
            Check::Ignored,
            message,
            format!("Add `{AGENT_WORKTREES}/` to .gitignore."),
        );
    }
    let included = match lifecycle::included_files(main) {
        Ok(included) => included,
        Err(error) => {
            return findings.warning(
                Check::Worktreeinclude,
                format!("{error:#}"),
                "Correct .worktreeinclude.",
            );
        }
    };
    for path in &included {
        let text = files::read(&main.join(path), 1 << 20).unwrap_or_default();
        if let Some(secret) = secrets::find(&String::from_utf8_lossy(&text))
            .into_iter()
            .find(|secret| secret.looks_real)
        {
            findings.warning(
                Check::Secrets,
                format!(
                    ".worktreeinclude copies {} into every worktree, and it holds a secret ({}).",
                    path.display(),
                    secret.kind
                ),
                "List a file with harmless values in its place.",
            );
        }
    }
    let missing = memory::missing_includes(main, &included).unwrap_or_default();
    if !missing.is_empty() && !creates_worktrees {
        findings.warning(
            Check::Memory,
            "git ignores some agent memory, \
             so worktrees that Claude Code creates start without it.",
            format!(
                "Add {} to .worktreeinclude, or run `treefence install --worktrees`.",
                missing.join(" and ")
            ),
        );
    }
}
