//! The three places where an agent can keep its memory.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use serde::Serialize;

use crate::checkout::paths;
use crate::dirs;

pub(super) const PROJECT_FOLDER: &str = ".claude/agent-memory";
pub(super) const LOCAL_FOLDER: &str = ".claude/agent-memory-local";

/// The folders that each checkout has for itself.
pub(super) const CHECKOUT_FOLDERS: [&str; 2] = [PROJECT_FOLDER, LOCAL_FOLDER];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Project,
    Local,
    User,
}

impl Scope {
    pub(super) const ALL: [Self; 3] = [Self::Project, Self::Local, Self::User];

    pub fn name(self) -> &'static str {
        match self {
            Self::Project => "project",
            Self::Local => "local",
            Self::User => "user",
        }
    }

    /// The folder with every agent's memory of this scope, for a client that works in `project`.
    pub(super) fn folder(self, project: &Path) -> Option<PathBuf> {
        Some(match self {
            Self::Project => project.join(PROJECT_FOLDER),
            Self::Local => project.join(LOCAL_FOLDER),
            Self::User => dirs::claude_config()?.join("agent-memory"),
        })
    }

    /// The scope of the memory that `path` lies in, if any. It is resolved, or relative to a checkout.
    pub(super) fn of(path: &Path) -> Option<Self> {
        // Spares nearly every write the system calls below.
        path.as_os_str().as_encoded_bytes().find("agent-memory")?;
        let users = Self::User
            .folder(path)
            .map(|folder| paths::resolve(&folder));
        if users.is_some_and(|folder| paths::below(path, &folder).is_some()) {
            return Some(Self::User);
        }
        path.ancestors().find_map(|folder| {
            let project = folder.ends_with(PROJECT_FOLDER).then_some(Self::Project);
            project.or(folder.ends_with(LOCAL_FOLDER).then_some(Self::Local))
        })
    }
}

/// The name of an agent's own folder, as the client spells it.
pub(super) fn folder_name(agent: &str) -> String {
    agent.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-")
}
