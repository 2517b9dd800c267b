//! Claude Code's own settings files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{dirs, files, sys};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    User,
    Project,
    Local,
    Managed,
}

impl Scope {
    /// From the weakest to the strongest.
    pub const ALL: [Self; 4] = [Self::User, Self::Project, Self::Local, Self::Managed];

    pub fn file(self, project: Option<&Path>) -> Option<PathBuf> {
        Some(match self {
            Self::User => dirs::claude_config()?.join("settings.json"),
            Self::Project => project?.join(".claude/settings.json"),
            Self::Local => project?.join(".claude/settings.local.json"),
            Self::Managed => Path::new(sys::MANAGED_SETTINGS).join("managed-settings.json"),
        })
    }
}

/// The text of a settings file and its value. A missing or empty file is an empty object.
pub fn read(path: &Path) -> Result<(String, Value)> {
    let text = files::optional(files::read_text(path))
        .with_context(|| format!("cannot read {}", path.display()))?;
    let text = text.unwrap_or_default();
    let object = if text.trim().is_empty() {
        Ok(serde_json::Map::new())
    } else {
        serde_json::from_str(&text)
    };
    let object =
        object.with_context(|| format!("{} is not a valid settings file", path.display()))?;
    Ok((text, Value::Object(object)))
}

/// Every scope that can be read. The client skips a broken file too.
pub struct ClaudeSettings(Vec<Value>);

impl ClaudeSettings {
    pub fn load(project: Option<&Path>) -> Self {
        Self(
            Scope::ALL
                .iter()
                .filter_map(|scope| Some(read(&scope.file(project)?).ok()?.1))
                .collect(),
        )
    }

    /// The strongest scope's value at a JSON pointer such as `/worktree/baseRef`.
    pub fn value<T: DeserializeOwned>(&self, pointer: &str) -> Option<T> {
        self.values(pointer).next_back()
    }

    /// A list of strings, which the client joins across scopes.
    pub fn list(&self, pointer: &str) -> Vec<String> {
        self.values::<Vec<String>>(pointer).flatten().collect()
    }

    /// The folders of the main checkout that every worktree gets a link to.
    pub fn shared_folders(&self, main: &Path) -> impl Iterator<Item = PathBuf> {
        let folders = self
            .list("/worktree/symlinkDirectories")
            .into_iter()
            .map(|folder| path_clean::clean(main.join(folder)));
        folders.filter(move |folder| folder != main && folder.starts_with(main))
    }

    fn values<T: DeserializeOwned>(&self, pointer: &str) -> impl DoubleEndedIterator<Item = T> {
        self.0
            .iter()
            .filter_map(move |scope| T::deserialize(scope.pointer(pointer)?).ok())
    }
}
