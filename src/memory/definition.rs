//! Agent definitions: `agents/**/*.md` of the organisation, the project, the user and the plugins.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use walkdir::WalkDir;
use yaml_rust2::Yaml;

use super::front_matter::{self, items};
use super::scope::folder_name;
use super::{Scope, Workspace};
use crate::settings::{claude, plugins};
use crate::{dirs, files};

const BUILT_IN: [&str; 7] = [
    "general-purpose",
    "Explore",
    "Plan",
    "claude",
    "claude-code-guide",
    "statusline-setup",
    "fork",
];

pub struct Agent {
    pub name: String,
    pub file: PathBuf,
    /// `None` for all that the session has.
    pub tools: Option<Vec<String>>,
    pub disallowed_tools: Vec<String>,
    pub memory: Option<Scope>,
    pub isolation: Option<String>,
    pub omits_claude_md: bool,
    pub skills: Vec<String>,
    pub has_stop_hooks: bool,
    pub has_turn_limit: bool,
    pub prompt_bytes: usize,
}

/// A file that looks like a definition, but gives the client no agent.
#[derive(Serialize)]
pub struct Unusable {
    pub file: PathBuf,
    pub reason: String,
}

/// One `agents` folder. A plugin's agents carry its name in front of theirs.
struct AgentsFolder {
    folder: PathBuf,
    plugin: Option<String>,
}

pub fn is_built_in(name: &str) -> bool {
    BUILT_IN.contains(&name)
}

/// The definition that the client uses for `name`. Reads nothing for a built-in agent.
pub fn find(workspace: &Workspace, name: &str) -> Option<Agent> {
    if is_built_in(name) {
        return None;
    }
    sources(workspace, name.contains(':'))
        .iter()
        .find_map(|source| {
            // The file is nearly always named after the agent, so try that one first.
            let usual_file = std::iter::once(source.folder.join(format!("{name}.md")));
            let mut agents = usual_file
                .chain(source.files())
                .filter_map(|file| source.read(&file).ok()?);
            agents.find(|agent| agent.name == name)
        })
}

/// Every agent, by name, and the files that fail to define one.
pub fn all(workspace: &Workspace) -> (Vec<Agent>, Vec<Unusable>) {
    let (mut agents, mut unusable) = (Vec::<Agent>::new(), Vec::new());
    for source in sources(workspace, true) {
        for file in source.files() {
            match source.read(&file) {
                Ok(Some(agent)) if agents.iter().all(|known| known.name != agent.name) => {
                    agents.push(agent)
                }
                Ok(_) => {}
                Err(error) => unusable.push(Unusable {
                    file,
                    reason: format!("{error:#}"),
                }),
            }
        }
    }
    agents.sort_by(|a, b| a.name.cmp(&b.name));
    (agents, unusable)
}

/// The `agents` folders, highest precedence first. A worktree's own come after main's, since its
/// agent can edit them.
fn sources(workspace: &Workspace, with_plugins: bool) -> Vec<AgentsFolder> {
    let managed = claude::Scope::Managed
        .file(None)
        .map(|settings| settings.with_file_name(".claude"));
    let projects = workspace
        .main_project_dirs()
        .into_iter()
        .chain(workspace.project_dirs())
        .map(|project_dir| project_dir.join(".claude"));
    let mut sources = Vec::<AgentsFolder>::new();
    for folder in managed
        .into_iter()
        .chain(projects)
        .chain(dirs::claude_config())
        .map(|folder| folder.join("agents"))
    {
        if sources.iter().all(|known| known.folder != folder) {
            sources.push(AgentsFolder {
                folder,
                plugin: None,
            });
        }
    }
    if with_plugins {
        let plugins = plugins::enabled(workspace.project()).into_iter();
        sources.extend(plugins.map(|plugin| AgentsFolder {
            folder: plugin.folder.join("agents"),
            plugin: Some(plugin.name),
        }));
    }
    sources
}

/// The Markdown files at any depth below `folder`, in a steady order.
pub(super) fn markdown_files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    let files = entries
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path);
    files.filter(|file| file.extension().is_some_and(|extension| extension == "md"))
}

impl AgentsFolder {
    fn files(&self) -> impl Iterator<Item = PathBuf> {
        markdown_files(&self.folder)
    }

    /// `None` for a page without front matter, such as a README.
    fn read(&self, file: &Path) -> Result<Option<Agent>> {
        let text = files::read_text(file)?;
        let Some((fields, prompt)) = front_matter::split(&text)? else {
            ensure!(
                !text
                    .split(['\n', '\r'])
                    .any(|line| line.starts_with("name:")),
                "its first line must be `---`, and lines must end in LF or CRLF"
            );
            return Ok(None);
        };
        let name = fields["name"].as_str().context("it has no `name`")?;
        fields["description"]
            .as_str()
            .context("it has no `description`")?;
        let listed = items(&fields["tools"]);
        let has_all_tools = fields["tools"].is_badvalue() || listed.iter().any(|tool| tool == "*");
        Ok(Some(Agent {
            name: self.qualified(name, file),
            file: file.to_path_buf(),
            tools: if has_all_tools { None } else { Some(listed) },
            disallowed_tools: items(&fields["disallowedTools"]),
            memory: fields["memory"].as_str().and_then(|name| name.parse().ok()),
            isolation: fields["isolation"].as_str().map(str::to_owned),
            omits_claude_md: fields["omitClaudeMd"] == Yaml::Boolean(true)
                || fields["omitClaudeMd"].as_str() == Some("true"),
            skills: items(&fields["skills"]),
            has_turn_limit: !fields["maxTurns"].is_badvalue(),
            has_stop_hooks: ["Stop", "SubagentStop"]
                .iter()
                .any(|event| !fields["hooks"][*event].is_badvalue()),
            prompt_bytes: prompt.len(),
        }))
    }

    fn qualified(&self, name: &str, file: &Path) -> String {
        let Some(plugin) = &self.plugin else {
            return name.to_owned();
        };
        let folders = file
            .parent()
            .and_then(|parent| parent.strip_prefix(&self.folder).ok())
            .into_iter()
            .flatten();
        let folders: String = folders
            .map(|folder| format!("{}:", folder.display()))
            .collect();
        format!("{plugin}:{folders}{name}")
    }
}

impl Agent {
    /// Whether the definition itself gives `tool`, as opposed to `memory:` adding it.
    pub fn is_given(&self, tool: &str) -> bool {
        let is_listed = |tools: &Vec<String>| {
            tools
                .iter()
                .any(|listed| listed.split('(').next() == Some(tool))
        };
        self.tools.as_ref().is_none_or(is_listed) && !self.is_denied(tool)
    }

    pub(super) fn is_denied(&self, tool: &str) -> bool {
        self.disallowed_tools.iter().any(|denied| denied == tool)
    }

    /// Whether it has Write and Edit only for the sake of its memory.
    pub fn writes_only_memory(&self) -> bool {
        self.memory.is_some() && !self.is_given("Write") && !self.is_given("Edit")
    }

    /// Its own folder, for a client that works in `project`.
    pub(super) fn memory_folder(&self, project: &Path) -> Option<PathBuf> {
        Some(self.memory?.folder(project)?.join(folder_name(&self.name)))
    }
}
