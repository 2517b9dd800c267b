//! The checks that run something and look at what happens.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::findings::{Check, Findings, Level};
use super::trial::{self, Trial};
use crate::checkout::Checkout;
use crate::fence::{self, library_file};
use crate::settings::Settings;
use crate::setup::hooks::Handler;
use crate::setup::sources::Source;
use crate::text;

const REPORTED: &str =
    "The check afterwards is in force: it reported a write that the guard could not see.";

pub fn run(
    findings: &mut Findings,
    sources: &[Source],
    checkout: Option<&Checkout>,
    project: &Path,
    settings: &Settings,
) -> Result<()> {
    let trial = Trial::new(project)?;
    let outcomes: Vec<_> = sources
        .iter()
        .filter_map(|source| Some((source, guard(&trial, source.handler("PreToolUse")?))))
        .collect();
    let working = outcomes
        .iter()
        .find(|(_, outcome)| outcome.is_ok())
        .map(|(source, _)| *source);
    for (source, outcome) in &outcomes {
        let file = source.file.display();
        match outcome {
            Ok(()) => findings.ok(
                Check::Guard,
                format!("The hook in {file} refused a write into main in a scratch repository."),
            ),
            Err(error) => {
                let level = if working.is_some() {
                    Level::Warning
                } else {
                    Level::Problem
                };
                findings.add(
                    level,
                    Check::Guard,
                    format!("The hook in {file} does not guard: {error:#}"),
                    source.reinstall(),
                );
            }
        }
    }
    if let Some(source) = working {
        version(findings, &trial, source);
        let lifted_by = checkout.and_then(|checkout| fence::lifted_by(checkout, settings));
        second_layer(findings, &trial, source, lifted_by);
    }
    Ok(())
}

fn guard(trial: &Trial, handler: &Handler) -> Result<()> {
    let reply = trial.send(
        handler,
        "PreToolUse",
        &format!("cp .git {}", text::quoted(&trial.main.join("leak"))),
    )?;
    let is_refused = matches!(
        reply["hookSpecificOutput"]["permissionDecision"].as_str(),
        Some("deny" | "ask")
    );
    anyhow::ensure!(is_refused, "it let a write into main pass");
    Ok(())
}

fn version(findings: &mut Findings, trial: &Trial, source: &Source) {
    let words = source
        .handler("PreToolUse")
        .map(Handler::words)
        .unwrap_or_default();
    let Some(program) = words.iter().rev().nth(1) else {
        return;
    };
    let Ok(theirs) = trial::finish(&mut trial.command(program, ["--version".into()]), "") else {
        return;
    };
    let ours = concat!("treefence ", env!("CARGO_PKG_VERSION"));
    if theirs.trim() != ours {
        findings.warning(
            Check::StaleBinary,
            format!(
                "The hooks run {program}, which is {}; this is {ours}.",
                theirs.trim()
            ),
            source.reinstall(),
        );
    }
}

/// Lets a write that the guard cannot see go ahead, and looks at what catches it.
fn second_layer(findings: &mut Findings, trial: &Trial, source: &Source, lifted_by: Option<&str>) {
    let send = |event, command: &str| {
        source
            .handler(event)
            .and_then(|handler| trial.send(handler, event, command).ok())
    };
    if lifted_by.is_none() {
        send("SessionStart", "");
    }
    let leak = trial.main.join("leak");
    // The offset is always 0, but the guard cannot compute it.
    let command = format!(
        "leak={}; touch own; touch \"${{leak:RANDOM%1}}\" || :",
        text::quoted(&leak)
    );
    send("PreToolUse", &command);
    // Where no shell can be fenced there may be no bash either, so we make its write ourselves.
    let has_run = if fence::IS_ABSENT {
        fs::write(&leak, "").is_ok()
    } else {
        trial.shell(&command).is_ok()
    };
    let reply = send("PostToolUse", &command).unwrap_or_default();
    let is_stopped = reply.to_string().contains(fence::calls::STOPPED);
    if has_run && is_stopped && !leak.exists() {
        return findings.ok(
            Check::Fence,
            "The fence is in force: it stopped a write that the guard could not see.",
        );
    }
    let is_reported = reply["systemMessage"].is_string();
    if fence::IS_ABSENT && is_reported {
        return findings.ok(
            Check::Fence,
            format!("This system has no fence. {REPORTED}"),
        );
    }
    let (why, fix) = match (lifted_by, library_file::install().err()) {
        (Some(cause), _) => (
            format!("{cause} lifts it"),
            "Take that back to have the fence.".into(),
        ),
        (None, Some(obstacle)) => (
            format!("{obstacle:#}"),
            "On Linux, set XDG_STATE_HOME to a folder that programs may run from.".into(),
        ),
        (None, None) => (
            "the SessionStart hook did not set it up".into(),
            source.reinstall(),
        ),
    };
    let instead = if is_reported {
        REPORTED
    } else {
        "A write that the guard could not see was not reported either."
    };
    findings.warning(
        Check::Fence,
        format!("There is no fence ({why}). {instead}"),
        fix,
    );
}
