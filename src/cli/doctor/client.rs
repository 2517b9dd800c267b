//! Asking the real client whether it runs treefence's hooks.
//!
//! It is started in a scratch repository with copies of the project's settings. The copies have
//! lost whatever would run a program of the project's choosing. They keep the rest, since one
//! mistyped value makes the client drop a whole file.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::findings::{Check, Findings};
use super::hints::{self, Launch};
use super::trial::Trial;
use crate::settings::claude::{self, Scope};
use crate::setup::client::Client;
use crate::setup::hooks::Handler;
use crate::setup::sources::Source;
use crate::{files, git, secrets, subprocess};

const PATIENCE: Duration = Duration::from_secs(60);

/// How the names of settings end whose value is a command, such as `apiKeyHelper`.
const COMMAND_KEYS: [&str; 4] = ["Helper", "Refresh", "Export", "Wrapper"];

enum Answer {
    Called,
    /// `complaint` is the client's stderr.
    NotCalled {
        complaint: String,
    },
}

/// Returns whether the client called the hook.
pub fn ask(findings: &mut Findings, sources: &[Source], launch: Launch) -> bool {
    let hints = hints::why_no_hook_runs(sources, launch);
    let client = match Client::on_path() {
        Ok(client) => client,
        Err(error) => {
            report_unproven(findings, &error, hints);
            return false;
        }
    };
    if let Some(objection) = client.objection() {
        findings.problem(Check::Client, objection + ".", "Run `claude update`.");
        return false;
    }
    let started = format!(
        "Started `claude --init-only` ({}) with this folder's settings. That also runs your own \
         Setup and SessionStart hooks, but not the project's.",
        client.version
    );
    findings.ok(Check::Client, started);
    match start(&client, launch) {
        Ok(Answer::Called) => {
            findings.ok(Check::Client, "Claude Code called treefence's hook.");
            return true;
        }
        Ok(Answer::NotCalled { complaint }) => report_silence(findings, &complaint, hints),
        Err(error) => report_unproven(findings, &error, hints),
    }
    false
}

fn report_unproven(findings: &mut Findings, error: &anyhow::Error, hints: Vec<hints::Hint>) {
    findings.warning(
        Check::Client,
        format!(
            "It is not proven that Claude Code runs the hooks: {error:#}. Its version, a policy \
             or a mistyped setting could keep it from doing so."
        ),
        "Run `treefence doctor` where `claude --init-only` works.",
    );
    report_hints(findings, hints);
}

fn report_silence(findings: &mut Findings, complaint: &str, hints: Vec<hints::Hint>) {
    let mut message = "Claude Code did not call treefence's SessionStart hook.".to_owned();
    if !complaint.is_empty() {
        message = format!("{message} It said: {complaint}");
    }
    let fix = if hints.is_empty() {
        "Run `claude doctor`, and correct the settings that it names: one mistyped value voids \
         a whole file. In a session, `/status` shows the policies in force."
    } else {
        "See the next finding."
    };
    findings.problem(Check::Client, message, fix);
    report_hints(findings, hints);
}

fn report_hints(findings: &mut Findings, hints: Vec<hints::Hint>) {
    for hint in hints {
        findings.problem(Check::Disabled, hint.cause, hint.fix);
    }
}

fn start(client: &Client, launch: Launch) -> Result<Answer> {
    let trial = Trial::new(launch.project)?;
    let mut folder = trial.main.clone();
    if launch.is_subfolder {
        folder.push("subfolder");
        fs::create_dir(&folder)?;
    }
    copy_settings(Scope::Local, launch.project, &trial.main, launch)?;
    copy_settings(Scope::Local, launch.folder, &folder, launch)?;
    copy_settings(Scope::Project, launch.folder, &folder, launch)?;
    // Every version of the hook writes into its state folder when a session starts.
    let state = trial.state();
    let mut command = Command::new(&client.program);
    git::clear_inherited_variables(&mut command);
    command
        .args(["--init-only", "--settings"])
        .arg(json!({"env": {"XDG_STATE_HOME": state.to_string_lossy()}}).to_string())
        .current_dir(&folder)
        .env("XDG_STATE_HOME", &state)
        .env("DISABLE_AUTOUPDATER", "1");
    let ran = subprocess::run(&mut command, b"", Some(PATIENCE))?;
    if state.join("treefence").exists() {
        return Ok(Answer::Called);
    }
    let complaint = String::from_utf8_lossy(&ran.stderr)
        .replace(&*folder.to_string_lossy(), &launch.folder.to_string_lossy())
        .replace(
            &*trial.main.to_string_lossy(),
            &launch.project.to_string_lossy(),
        );
    let complaint = complaint.split_whitespace().collect::<Vec<_>>().join(" ");
    let complaint = secrets::mask(&complaint).to_string();
    ensure!(
        ran.status.success(),
        "it ended with {}: {complaint}",
        ran.status
    );
    Ok(Answer::NotCalled { complaint })
}

fn copy_settings(scope: Scope, from: &Path, to: &Path, launch: Launch) -> Result<()> {
    let (Some(original), Some(copy)) = (scope.file(Some(from)), scope.file(Some(to))) else {
        return Ok(());
    };
    // The client skips a file that cannot be parsed.
    let Ok((text, mut settings)) = claude::read(&original) else {
        return Ok(());
    };
    if !text.is_empty() {
        remove_commands(&mut settings, launch.folder);
        files::create_private_dir(copy.parent().unwrap_or(to))?;
        fs::write(copy, settings.to_string())?;
    }
    Ok(())
}

fn remove_commands(settings: &mut Value, launch_folder: &Path) {
    for (key, value) in settings.as_object_mut().into_iter().flatten() {
        match (key.as_str(), value) {
            ("hooks", Value::Object(events)) => {
                let groups = events
                    .values_mut()
                    .filter_map(Value::as_array_mut)
                    .flatten();
                for group in groups {
                    keep_our_handlers(group, launch_folder);
                }
            }
            // Variables such as `BASH_ENV` run programs too.
            ("env", Value::Object(variables)) => {
                variables.retain(|name, _| hints::SWITCHES.contains(&name.as_str()));
            }
            ("enabledPlugins", Value::Object(plugins)) => {
                plugins.retain(|name, _| name.starts_with("treefence@"));
            }
            ("extraKnownMarketplaces", Value::Object(marketplaces)) => marketplaces.clear(),
            (key, Value::String(command)) if COMMAND_KEYS.iter().any(|end| key.ends_with(end)) => {
                *command = "true".into();
            }
            _ => {}
        }
    }
}

fn keep_our_handlers(group: &mut Value, launch_folder: &Path) {
    let Some(Value::Array(handlers)) = group.get_mut("hooks") else {
        return;
    };
    handlers.retain(|handler| Handler::deserialize(handler).is_ok_and(|it| it.is_treefence()));
    // The binary may lie in the project, which the scratch repository has no copy of.
    let folder = launch_folder.to_string_lossy();
    for handler in handlers {
        let is_for_shell = handler["args"].is_null();
        if let Some(Value::String(command)) = handler.get_mut("command") {
            *command = if is_for_shell {
                format!(
                    "CLAUDE_PROJECT_DIR={}; {command}",
                    shell_words::quote(&folder)
                )
            } else {
                command.replace("${CLAUDE_PROJECT_DIR}", &folder)
            };
        }
    }
}
