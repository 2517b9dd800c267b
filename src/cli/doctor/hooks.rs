//! What can be told by reading the client's settings.

use std::path::Path;

use super::Findings;
use crate::git::Git;
use crate::protocol::tools;
use crate::secrets;
use crate::settings::Settings;
use crate::settings::claude::{ClaudeSettings, Scope};
use crate::setup::hooks::{self, Plan, Registered};
use crate::setup::sources::Source;

pub fn inspect(findings: &mut Findings, sources: &[Source], project: &Path, settings: &Settings) {
    for source in sources {
        if let Some(error) = &source.error {
            findings.warning(
                "client-settings",
                error,
                "Correct the file; until then Claude Code ignores its hooks.",
            );
        }
    }
    let installed: Vec<&Source> = sources
        .iter()
        .filter(|source| source.ours().next().is_some())
        .collect();
    let Some(first) = installed.first() else {
        return findings.problem(
            "installed",
            "No settings file has treefence's hooks.",
            "Run `treefence install`.",
        );
    };
    let files: Vec<_> = installed
        .iter()
        .map(|source| source.file.display().to_string())
        .collect();
    findings.ok(
        "installed",
        format!("The hooks are in {}.", files.join(" and ")),
    );
    if installed.len() > 1 {
        let fix =
            "Keep one: run `treefence uninstall`, with `--project` or `--local` for those scopes.";
        findings.warning(
            "double-install",
            "treefence is installed more than once, so calls may be judged and logged twice.",
            fix,
        );
    }
    if ClaudeSettings::load(Some(project)).value("/disableAllHooks") == Some(true) {
        findings.problem(
            "disabled",
            "`disableAllHooks` is true, so no hook runs.",
            "Remove it from Claude Code's settings.",
        );
    }
    if installed
        .iter()
        .any(|source| source.scope == Some(Scope::Project))
        && !is_committed(project)
    {
        let message = "The hooks in .claude/settings.json are not committed, and so do not fire in a worktree.";
        let report = if installed.len() == 1 {
            Findings::problem
        } else {
            Findings::warning
        };
        report(
            findings,
            "uncommitted",
            message,
            "Commit that file, or run `treefence install --local`.",
        );
    }
    let ours: Vec<&Registered> = installed.iter().flat_map(|source| source.ours()).collect();
    inspect_coverage(findings, &ours, settings, &first.reinstall());
    inspect_other_hooks(findings, sources);
}

fn inspect_coverage(
    findings: &mut Findings,
    ours: &[&Registered],
    settings: &Settings,
    reinstall: &str,
) {
    let is_covered = |tool: &&str| {
        ours.iter()
            .any(|hook| hook.event == "PreToolUse" && hook.matches(tool))
    };
    let missed = |tools: &[&str]| {
        tools
            .iter()
            .copied()
            .filter(|tool| !is_covered(tool))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let (writing, reading) = (missed(&tools::WRITING), missed(&tools::READING));
    if !writing.is_empty() {
        findings.problem(
            "matcher",
            format!("No PreToolUse matcher covers {writing}."),
            reinstall,
        );
    }
    if !settings.private.is_empty() && !reading.is_empty() {
        findings.problem(
            "private",
            format!("`private` is set, but no PreToolUse matcher covers {reading}."),
            reinstall,
        );
    }
    let names_reading_tools = ours.iter().any(|hook| {
        hook.matcher
            .as_ref()
            .is_some_and(|matcher| matcher.contains("Grep"))
    });
    if settings.private.is_empty() && names_reading_tools {
        let message = "Read and Grep go through the hook although nothing is `private` here, which only slows them.";
        findings.warning("private", message, reinstall);
    }
    let events = Plan {
        program: String::new(),
        worktrees: false,
        reading_tools: false,
    }
    .entries()
    .into_iter();
    let missing: Vec<_> = events
        .map(|(event, _)| event)
        .filter(|event| ours.iter().all(|hook| hook.event != *event))
        .collect();
    if !missing.is_empty() {
        findings.warning(
            "events",
            format!("There is no hook for {}.", missing.join(", ")),
            reinstall,
        );
    }
}

/// In a subagent's worktree `CLAUDE_PROJECT_DIR` is still the parent's, so such a hook checks the wrong files.
fn inspect_other_hooks(findings: &mut Findings, sources: &[Source]) {
    for (source, hook) in sources
        .iter()
        .flat_map(|source| source.hooks.iter().map(move |hook| (source, hook)))
    {
        let words = hook.handler.words();
        let is_interpreter = |word: &str| {
            [
                "sh", "bash", "zsh", "node", "python", "python3", "run", "bun",
            ]
            .contains(&word)
        };
        // Naming the script by it is fine: that only finds the script.
        let aims_at_project = words
            .windows(2)
            .any(|pair| pair[1].contains("CLAUDE_PROJECT_DIR") && !is_interpreter(&pair[0]));
        if aims_at_project && !hook.handler.is_treefence() {
            let (event, file, command) = (
                &hook.event,
                source.file.display(),
                secrets::mask(&hook.handler.command),
            );
            findings.warning(
                "project-dir",
                format!(
                    "A {event} hook in {file} works on CLAUDE_PROJECT_DIR, which is often not the agent's worktree: \
                     {command}"
                ),
                "Make it use the `cwd` field of the event.",
            );
        }
    }
}

fn is_committed(project: &Path) -> bool {
    let committed = Git::at(project)
        .args(["show", "HEAD:./.claude/settings.json"])
        .text()
        .unwrap_or_default();
    let settings =
        serde_json::from_str(committed.trim_start_matches('\u{feff}')).unwrap_or_default();
    hooks::registered(&settings)
        .iter()
        .any(|hook| hook.handler.is_treefence())
}
