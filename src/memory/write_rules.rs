//! The two rules on writes. An agent that has Write and Edit only for its memory may write nothing
//! else, and a note may not gain a secret or a machine-specific path.

use std::path::Path;

use super::definition::{self, Agent};
use super::{Scope, Workspace, flaws};
use crate::checkout::{Checkout, paths};
use crate::files;

/// Why a write of `text` to the resolved `path` is refused, in words for the agent.
///
/// `agent_type` is given for file tools only: the first rule does not apply to shell commands.
pub fn refusal(
    agent_type: Option<&str>,
    cwd: &Path,
    checkout: Option<&Checkout>,
    path: &Path,
    text: &dyn Fn() -> Option<String>,
) -> Option<String> {
    let agent_type = agent_type.filter(|name| !definition::is_built_in(name));
    let mut scope = Scope::of(path);
    if agent_type.is_none() && scope.is_none() {
        return None;
    }
    let workspace = Workspace::new(cwd, checkout);
    if let Some(agent) = agent_type.and_then(|name| definition::find(&workspace, name)) {
        let folders: Vec<_> = workspace
            .project_dirs()
            .iter()
            .filter_map(|project_dir| agent.memory_folder(project_dir))
            .collect();
        // Resolved, since a person may have linked the folder to somewhere else.
        if folders
            .iter()
            .any(|folder| paths::below(path, &paths::resolve(folder)).is_some())
        {
            scope = agent.memory;
        } else if is_limited_to_memory(&agent, path) {
            let folder = folders
                .iter()
                .find(|folder| folder.exists())
                .or(folders.first())?;
            return Some(format!(
                "{} is outside your memory. The agent `{}` is defined without Write and Edit, \
                 and has them only for its notes in {}/. Leave this file as it is, and \
                 describe the change in your report.",
                path.display(),
                agent.name,
                folder.display()
            ));
        }
    }
    let scope = scope?;
    let old_text = files::read_text(path).unwrap_or_default();
    let flaw = flaws::first_added(&old_text, &text()?, scope, &workspace.roots())?;
    Some(format!(
        "{} is {} memory, which outlives this run and may be shared. \
         Line {} of the new text holds {}.",
        path.display(),
        scope,
        flaw.line,
        flaw.kind
    ))
}

fn is_limited_to_memory(agent: &Agent, path: &Path) -> bool {
    let is_notebook = path
        .extension()
        .is_some_and(|extension| extension == "ipynb");
    agent.writes_only_memory() && !(is_notebook && agent.is_given("NotebookEdit"))
}
