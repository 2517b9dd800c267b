//! Whether the user has other hooks that limit what ours may do.
//!
//! Hooks run side by side and none learns what the others said, so all we can know is whether there
//! is another.

use std::env;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::guard::Situation;
use crate::lifecycle::Process;
use crate::memory::{Workspace, definition};
use crate::protocol::Caller;
use crate::settings::claude::{self, Scope};
use crate::settings::plugins;
use crate::setup::hooks::{self, Handler};

/// The events whose hooks may write to `CLAUDE_ENV_FILE`.
const EXPORTING: [&str; 4] = ["SessionStart", "Setup", "CwdChanged", "FileChanged"];

/// Whether another hook may answer SubagentStop by sending the agent back to work.
pub fn may_keep_running(caller: &Caller, workspace: &Workspace) -> bool {
    let agent_type = caller.agent_type.as_deref().unwrap_or_default();
    let has_one = |settings: &Value| {
        let groups = groups(settings, "SubagentStop");
        let groups = groups.filter(|group| hooks::matches(group["matcher"].as_str(), agent_type));
        // The client does not wait for the answer of an asynchronous hook.
        groups
            .flat_map(foreign_hooks)
            .any(|hook| hook["async"] != true)
    };
    let declares_one = |(option, value): &(String, String)| match option.as_str() {
        "--agents" => value.contains("Stop"),
        // A program that drives the client can register hooks that are in no file.
        "--input-format" => value == "stream-json",
        _ => false,
    };
    any_settings(workspace.project(), &has_one)
        || client_options().iter().any(declares_one)
        || definition::find(workspace, agent_type).is_some_and(|agent| agent.has_stop_hooks)
}

pub fn has_powershell_tool() -> bool {
    let switch = env::var("CLAUDE_CODE_USE_POWERSHELL_TOOL").unwrap_or_default();
    !matches!(switch.as_str(), "" | "0" | "false")
}

/// Whether the PowerShell tool is on, and may be given variables through `CLAUDE_ENV_FILE`. The
/// client gives it none if any hook has put shell code there.
pub fn may_export_to_powershell(situation: &Situation) -> bool {
    if !has_powershell_tool() {
        return false;
    }
    let has_one = |settings: &Value| {
        let groups = EXPORTING.iter().flat_map(|event| groups(settings, event));
        groups.flat_map(foreign_hooks).next().is_some()
            || settings["env"]["CLAUDE_ENV_FILE"].is_string()
    };
    any_settings(situation.project(), &has_one)
        || Process::client().is_some_and(|client| client.variable("CLAUDE_ENV_FILE").is_some())
}

/// Whether `test` holds for any settings that the client may have loaded, plugins' included.
fn any_settings(project: &Path, test: &dyn Fn(&Value) -> bool) -> bool {
    let in_file = |file: &Path| claude::read(file).is_ok_and(|(_, settings)| test(&settings));
    let in_plugin = |folder: &Path| {
        let files = ["hooks/hooks.json", ".claude-plugin/plugin.json"];
        files.iter().any(|file| in_file(&folder.join(file)))
    };
    let started_in = env::var_os("CLAUDE_PROJECT_DIR");
    let started_in = started_in.as_deref().map_or(project, Path::new);
    let in_option = |(option, value): &(String, String)| match option.as_str() {
        "--settings" if value.trim_start().starts_with('{') => {
            serde_json::from_str(value).map_or(true, |settings| test(&settings))
        }
        "--settings" => !started_in.join(value).exists() || in_file(&started_in.join(value)),
        "--plugin-dir" => in_plugin(&started_in.join(value)),
        _ => false,
    };
    let files =
        [project, started_in].map(|folder| Scope::ALL.map(|scope| scope.files(Some(folder))));
    files.iter().flatten().flatten().any(|file| in_file(file))
        || client_options().iter().any(in_option)
        || plugins::enabled(project)
            .iter()
            .any(|plugin| in_plugin(&plugin.folder))
}

/// Each word of the client's command line with what would be its value.
fn client_options() -> Vec<(String, String)> {
    let words = Process::client()
        .map(Process::arguments)
        .unwrap_or_default();
    let separate = words
        .windows(2)
        .map(|pair| (pair[0].as_str(), pair[1].as_str()));
    let joined = words.iter().filter_map(|word| word.split_once('='));
    separate
        .chain(joined)
        .map(|(option, value)| (option.into(), value.into()))
        .collect()
}

fn groups<'a>(settings: &'a Value, event: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    settings["hooks"][event].as_array().into_iter().flatten()
}

fn foreign_hooks(group: &Value) -> impl Iterator<Item = &Value> {
    let hooks = group["hooks"].as_array().into_iter().flatten();
    hooks.filter(|hook| !Handler::deserialize(*hook).is_ok_and(|handler| handler.is_treefence()))
}
