//! Whether another hook may answer SubagentStop by sending the agent back to work.
//!
//! Hooks run side by side and none learns what the others said, so all we can know is whether there is another.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::lifecycle::Process;
use crate::memory::{Site, definition};
use crate::protocol::Caller;
use crate::settings::claude::{self, Scope};
use crate::settings::plugins;
use crate::setup::hooks::{self, Handler};

pub(super) fn may_keep_running(caller: &Caller, site: &Site) -> bool {
    let agent_type = caller.agent_type.as_deref().unwrap_or_default();
    let has_rival = |settings: Value| has_rival(&settings, agent_type);
    let file_has_rival =
        |file: &Path| claude::read(file).is_ok_and(|(_, settings)| has_rival(settings));
    let plugin_has_rival = |folder: &Path| {
        ["hooks/hooks.json", ".claude-plugin/plugin.json"]
            .iter()
            .any(|file| file_has_rival(&folder.join(file)))
    };
    let started_in = std::env::var_os("CLAUDE_PROJECT_DIR");
    let started_in = started_in.as_deref().map_or(site.project(), Path::new);
    let option_has_rival = |(option, value): (&str, &str)| match option {
        "--settings" if value.trim_start().starts_with('{') => {
            serde_json::from_str(value).map_or(true, has_rival)
        }
        "--settings" => !started_in.join(value).exists() || file_has_rival(&started_in.join(value)),
        "--plugin-dir" => plugin_has_rival(&started_in.join(value)),
        "--agents" => value.contains("Stop"),
        // A program that drives the client can register hooks that are in no file.
        "--input-format" => value == "stream-json",
        _ => false,
    };
    let arguments = Process::client()
        .map(Process::arguments)
        .unwrap_or_default();
    let joined = arguments.iter().filter_map(|word| word.split_once('='));
    let mut options = arguments
        .windows(2)
        .map(|pair| (pair[0].as_str(), pair[1].as_str()))
        .chain(joined);
    let mut settings_files = [site.project(), started_in]
        .into_iter()
        .flat_map(|project| Scope::ALL.map(|scope| scope.file(Some(project))))
        .flatten();

    settings_files.any(|file| file_has_rival(&file))
        || options.any(option_has_rival)
        || plugins::enabled(site.project())
            .iter()
            .any(|plugin| plugin_has_rival(&plugin.folder))
        || definition::find(site, agent_type).is_some_and(|agent| agent.has_stop_hooks)
}

fn has_rival(settings: &Value, agent_type: &str) -> bool {
    let applies = |group: &&Value| hooks::matches(group["matcher"].as_str(), agent_type);
    let groups = settings["hooks"]["SubagentStop"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(applies);
    let mut hooks = groups
        .filter_map(|group| group["hooks"].as_array())
        .flatten();
    // The client does not wait for the answer of an asynchronous hook.
    hooks.any(|hook| {
        hook["async"] != true
            && !Handler::deserialize(hook).is_ok_and(|handler| handler.is_treefence())
    })
}
