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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Scope {
    Project,
    Local,
    User,
}

impl Scope {
    /// The folder with every agent's memory of this scope, for a client that works in `project`.
    pub(super) fn folder(self, project: &Path) -> Option<PathBuf> {
        Some(match self {
            Self::Project => project.join(PROJECT_FOLDER),
            Self::Local => project.join(LOCAL_FOLDER),
            Self::User => dirs::claude_config()?.join("agent-memory"),
        })
    }

    /// The scope of the memory that `path` lies in, if any. It is resolved, or relative to a
    /// checkout.
    pub(super) fn of(path: &Path) -> Option<Self> {
        // Most paths fail this test, which saves the system calls below.
        path.as_os_str().as_encoded_bytes().find("agent-memory")?;
        let users = Self::User
            .folder(path)
            .map(|folder| paths::resolve(&folder));
        if users.is_some_and(|folder| paths::below(path, &folder).is_some()) {
            return Some(Self::User);
        }
        for folder in path.ancestors() {
            if folder.ends_with(PROJECT_FOLDER) {
                return Some(Self::Project);
            }
            if folder.ends_with(LOCAL_FOLDER) {
                return Some(Self::Local);
            }
        }
        None
    }
}

/// The name of an agent's own folder, as the client spells it.
pub(super) fn folder_name(agent: &str) -> String {
    agent.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-")
}
