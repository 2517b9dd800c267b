//! The known reasons for the client to run none of treefence's hooks. They count only when the
//! client has not shown that it does run them.

use std::env;
use std::path::Path;

use serde_json::Value;

use crate::settings::claude::{self, ClaudeSettings, Scope};
use crate::setup::sources::Source;

/// The variables that switch hooks off.
pub const SWITCHES: [&str; 2] = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];

pub struct Hint {
    pub cause: String,
    pub fix: &'static str,
}

pub fn why_no_hook_runs(sources: &[Source], launch: Launch) -> Vec<Hint> {
    let mut hints = Vec::new();
    let mut add = |cause: String, fix| hints.push(Hint { cause, fix });
    let installed = sources
        .iter()
        .filter(|source| source.ours().next().is_some());
    let scopes: Vec<_> = installed.map(|source| source.scope).collect();
    let settings = ClaudeSettings::launched_in(launch.folder, launch.project);
    if settings.value("/disableAllHooks") == Some(true) {
        add(
            "`disableAllHooks` is true, so no hook runs.".into(),
            "Remove it from Claude Code's settings, or ask whoever manages them.",
        );
    }
    for name in SWITCHES {
        let value = settings
            .value(&format!("/env/{name}"))
            .or(env::var(name).ok());
        if matches!(value.as_deref(), Some("1" | "true")) {
            add(format!("{name} is set, so no hook runs."), "Unset it.");
        }
    }
    if launch.is_subfolder && scopes.iter().all(|scope| *scope == Some(Scope::Project)) {
        add(
            "Claude Code reads .claude/settings.json only in the folder that it starts in.".into(),
            "Start it at the top of the repository, or run `treefence install --local`.",
        );
    }
    if scopes.contains(&Some(Scope::Managed)) {
        return hints;
    }
    for file in Scope::Managed.files(None) {
        let Ok((_, policy)) = claude::read(&file) else {
            continue;
        };
        let file = file.display();
        if policy["allowManagedHooksOnly"] == true {
            add(
                format!("`allowManagedHooksOnly` in {file} shuts out your hooks."),
                "Ask whoever manages that file to add treefence's hooks to it.",
            );
        }
        if covers_hooks(&policy["strictPluginOnlyCustomization"]) && !scopes.contains(&None) {
            add(
                format!("`strictPluginOnlyCustomization` in {file} shuts out your hooks."),
                "Install treefence as a plugin.",
            );
        }
    }
    hints
}

fn covers_hooks(restriction: &Value) -> bool {
    match restriction {
        Value::Array(kinds) => kinds.iter().any(|kind| kind == "hooks"),
        other => *other == true,
    }
}

/// Where a session would start.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub folder: &'a Path,
    pub project: &'a Path,
    /// Whether `folder` lies below the top of its checkout.
    pub is_subfolder: bool,
}
