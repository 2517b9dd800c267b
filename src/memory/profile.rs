//! What each agent can do, and what it reads before it starts.

use std::env;
use std::path::PathBuf;

use serde::Serialize;

use super::context::{self, Load, LoadKind};
use super::definition::{self, Agent, Unusable};
use super::index::{self, INDEX};
use super::{Scope, Workspace};
use crate::settings::claude::ClaudeSettings;
use crate::{dirs, files};

/// An agent that inherits more tokens than this gets a warning.
const HEAVY_TOKENS: usize = 5_000;

const MEMORY_TOOLS: [&str; 3] = ["Read", "Write", "Edit"];
const MEMORY_SWITCH: &str = "CLAUDE_CODE_DISABLE_AUTO_MEMORY";

#[derive(Serialize)]
pub struct Profiles {
    pub agents: Vec<Profile>,
    pub unusable: Vec<Unusable>,
}

#[derive(Serialize)]
pub struct Profile {
    pub name: String,
    pub file: PathBuf,
    /// With those that memory adds. `None` for all that the session has.
    pub tools: Option<Vec<String>>,
    pub tools_from_memory: Vec<String>,
    pub disallowed_tools: Vec<String>,
    pub isolation: Option<String>,
    pub base_ref: Option<String>,
    pub memory: Option<Memory>,
    pub loads: Vec<Load>,
    pub bytes: usize,
    pub tokens: usize,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub struct Memory {
    pub scope: Scope,
    pub folder: PathBuf,
    /// The setting or variable that has switched it off.
    pub disabled_by: Option<&'static str>,
}

pub fn all(workspace: &Workspace) -> Profiles {
    let settings = ClaudeSettings::load(Some(workspace.project()));
    let inherited = context::inherited(workspace, &settings);
    let (agents, unusable) = definition::all(workspace);
    Profiles {
        agents: agents
            .into_iter()
            .map(|agent| profile(agent, workspace, &settings, &inherited))
            .collect(),
        unusable,
    }
}

fn profile(
    agent: Agent,
    workspace: &Workspace,
    settings: &ClaudeSettings,
    inherited: &[Load],
) -> Profile {
    let project_dirs = workspace.main_project_dirs();
    let project_dir = project_dirs
        .iter()
        .find(|project_dir| project_dir.join(".claude").is_dir())
        .map_or(workspace.project(), PathBuf::as_path);
    let memory = agent.memory.zip(agent.memory_folder(project_dir));
    let memory = memory.map(|(scope, folder)| Memory {
        scope,
        folder,
        disabled_by: memory_switch(settings),
    });
    let live_memory = memory
        .as_ref()
        .filter(|memory| memory.disabled_by.is_none());

    let added = MEMORY_TOOLS
        .into_iter()
        .filter(|tool| live_memory.is_some() && !agent.is_given(tool) && !agent.is_denied(tool));
    let tools_from_memory: Vec<_> = added.map(str::to_owned).collect();
    let listed = |tools: &Vec<String>| {
        tools
            .iter()
            .filter(|tool| !agent.is_denied(tool))
            .chain(&tools_from_memory)
            .cloned()
            .collect()
    };

    let mut loads = vec![Load::new(LoadKind::Prompt, &agent.file, agent.prompt_bytes)];
    loads.extend(
        inherited
            .iter()
            .filter(|load| !agent.omits_claude_md || load.kind == LoadKind::Policy)
            .cloned(),
    );
    let avoidable: usize = loads
        .iter()
        .skip(1)
        .filter(|load| load.kind != LoadKind::Policy)
        .map(|load| load.tokens)
        .sum();
    loads.extend(
        agent
            .skills
            .iter()
            .filter_map(|name| skill(name, &project_dirs)),
    );
    if let Some(memory) = live_memory {
        let file = memory.folder.join(INDEX);
        if let Ok(text) = files::read_text(&file) {
            let (loaded, _) = index::loaded(&text);
            loads.push(Load::new(LoadKind::Memory, &file, loaded.len()));
        }
    }

    let mut warnings = Vec::new();
    if let Some(switch) = memory.as_ref().and_then(|memory| memory.disabled_by) {
        warnings.push(format!("its memory is switched off by {switch}"));
    }
    if live_memory.is_some() && agent.is_denied("Write") && agent.is_denied("Edit") {
        warnings.push("`disallowedTools` leaves it no file tool to write its memory with".into());
    }
    if avoidable > HEAVY_TOKENS {
        warnings.push(format!(
            "it inherits about {avoidable} tokens of instructions; if it can do without them, \
             add `omitClaudeMd: true`"
        ));
    }
    let base_ref = match agent.isolation.as_deref() {
        Some("worktree") => Some(
            settings
                .value("/worktree/baseRef")
                .unwrap_or_else(|| "fresh".into()),
        ),
        _ => None,
    };
    Profile {
        tools: agent.tools.as_ref().map(listed),
        tools_from_memory,
        base_ref,
        memory,
        bytes: loads.iter().map(|load| load.bytes).sum(),
        tokens: loads.iter().map(|load| load.tokens).sum(),
        loads,
        warnings,
        name: agent.name,
        file: agent.file,
        disallowed_tools: agent.disallowed_tools,
        isolation: agent.isolation,
    }
}

/// What has switched memory off. The variable, when set either way, wins over the setting.
fn memory_switch(settings: &ClaudeSettings) -> Option<&'static str> {
    let in_settings = settings.value::<serde_json::Value>(&format!("/env/{MEMORY_SWITCH}"));
    let value = in_settings
        .map(|value| value.to_string())
        .or_else(|| env::var(MEMORY_SWITCH).ok());
    let value = value.unwrap_or_default().to_ascii_lowercase();
    match value.trim_matches('"') {
        "1" | "true" | "yes" | "on" => Some(MEMORY_SWITCH),
        "0" | "false" | "no" | "off" => None,
        _ if settings.value("/autoMemoryEnabled") == Some(false) => Some("autoMemoryEnabled"),
        _ => None,
    }
}

fn skill(name: &str, project_dirs: &[PathBuf]) -> Option<Load> {
    let folders = dirs::claude_config().into_iter().chain(
        project_dirs
            .iter()
            .map(|project_dir| project_dir.join(".claude")),
    );
    let mut candidates = folders.map(|folder| folder.join("skills").join(name).join("SKILL.md"));
    candidates.find_map(|file| {
        Some(Load::new(
            LoadKind::Skill,
            &file,
            files::read_text(&file).ok()?.len(),
        ))
    })
}
