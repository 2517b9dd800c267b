//! What can be told by reading the client's settings.

use std::path::Path;

use super::findings::{Check, Findings, Level};
use crate::git::Git;
use crate::protocol::tools;
use crate::secrets;
use crate::settings::Settings;
use crate::settings::claude::Scope;
use crate::setup::hooks::{self, Plan, Registered};
use crate::setup::sources::Source;

pub fn inspect(findings: &mut Findings, sources: &[Source], project: &Path, settings: &Settings) {
    for source in sources {
        if let Some(error) = &source.error {
            findings.warning(
                Check::ClientSettings,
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
            Check::Installed,
            "No settings file has treefence's hooks.",
            "Run `treefence install`.",
        );
    };
    let files: Vec<_> = installed
        .iter()
        .map(|source| source.file.display().to_string())
        .collect();
    findings.ok(
        Check::Installed,
        format!("The hooks are in {}.", files.join(" and ")),
    );
    if installed.len() > 1 {
        let fix =
            "Keep one: run `treefence uninstall`, with `--project` or `--local` for those scopes.";
        findings.warning(
            Check::DoubleInstall,
            "treefence is installed more than once, so calls may be judged and logged twice.",
            fix,
        );
    }
    let is_in_project = installed
        .iter()
        .any(|source| source.scope == Some(Scope::Project));
    if is_in_project && !is_committed(project) {
        let message = "The hooks in .claude/settings.json are not committed, \
                       and so do not fire in a worktree.";
        let level = if installed.len() == 1 {
            Level::Problem
        } else {
            Level::Warning
        };
        findings.add(
            level,
            Check::Uncommitted,
            message,
            "Commit that file, or run `treefence install --local`.",
        );
    }
    let ours: Vec<&Registered> = installed.iter().flat_map(|source| source.ours()).collect();
    inspect_coverage(findings, &ours, settings, &first.reinstall());
    for source in sources {
        for hook in &source.hooks {
            inspect_other_hook(findings, source, hook);
        }
    }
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
            Check::Matcher,
            format!("No PreToolUse matcher covers {writing}."),
            reinstall,
        );
    }
    if !settings.private.is_empty() && !reading.is_empty() {
        findings.problem(
            Check::Private,
            format!("`private` is set, but no PreToolUse matcher covers {reading}."),
            reinstall,
        );
    }
    let plan = Plan {
        program: String::new(),
        worktrees: false,
        reading_tools: false,
    };
    let missing: Vec<_> = plan
        .entries()
        .into_iter()
        .map(|(event, _)| event)
        .filter(|event| ours.iter().all(|hook| hook.event != *event))
        .collect();
    if !missing.is_empty() {
        findings.warning(
            Check::Events,
            format!("There is no hook for {}.", missing.join(", ")),
            reinstall,
        );
    }
}

/// In a subagent's worktree `CLAUDE_PROJECT_DIR` is still the parent's, so such a hook checks the
/// wrong files.
fn inspect_other_hook(findings: &mut Findings, source: &Source, hook: &Registered) {
    const INTERPRETERS: [&str; 8] = [
        "sh", "bash", "zsh", "node", "python", "python3", "run", "bun",
    ];
    // Using the variable in the path of the hook's own script is fine.
    let works_on_project = hook.handler.words().windows(2).any(|pair| {
        pair[1].contains("CLAUDE_PROJECT_DIR") && !INTERPRETERS.contains(&pair[0].as_str())
    });
    if !works_on_project || hook.handler.is_treefence() {
        return;
    }
    let message = format!(
        "A {} hook in {} works on CLAUDE_PROJECT_DIR, which is often not the agent's worktree: {}",
        hook.event,
        source.file.display(),
        secrets::mask(&hook.handler.command)
    );
    findings.warning(
        Check::ProjectDir,
        message,
        "Make it use the `cwd` field of the event.",
    );
}

fn is_committed(project: &Path) -> bool {
    let committed = Git::at(project)
        .args(["show", "HEAD:./.claude/settings.json"])
        .bytes()
        .unwrap_or_default();
    let (text, ..) = encoding_rs::UTF_8.decode(&committed);
    let settings = serde_json::from_str(&text).unwrap_or_default();
    hooks::registered(&settings)
        .iter()
        .any(|hook| hook.handler.is_treefence())
}
