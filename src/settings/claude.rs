//! Claude Code's own settings files.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::checkout::{Checkout, paths};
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

    /// Its file, and then the files that an administrator has dropped in beside it.
    pub fn files(self, project: Option<&Path>) -> Vec<PathBuf> {
        let mut files = Vec::new();
        if self == Self::Managed {
            let folder = Path::new(sys::MANAGED_SETTINGS).join("managed-settings.d");
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            files.extend(entries.map(|entry| entry.path()));
            files.retain(|file| file.extension().is_some_and(|end| end == "json"));
            files.sort();
        }
        self.file(project).into_iter().chain(files).collect()
    }
}

/// The checkout of `project` in which this hook's client was started, and the folder in it.
fn launch_in(project: &Path) -> Option<(Checkout, PathBuf)> {
    let folder = paths::resolve(env::var_os("CLAUDE_PROJECT_DIR")?.as_ref());
    let checkout = Checkout::around(&folder).ok()??;
    if checkout.project() != project {
        return None;
    }
    Some((checkout, folder))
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
    /// Leaves out a worktree's own files, with which its agent could widen what it may write.
    pub fn load(project: Option<&Path>) -> Self {
        let Some(project) = project else {
            return Self::from_files(Scope::ALL.map(|scope| scope.files(None)).concat());
        };
        match launch_in(project) {
            Some((checkout, folder)) if !checkout.is_worktree() => {
                Self::launched_in(&folder, project)
            }
            _ => Self::launched_in(project, project),
        }
    }

    /// What this hook's client has loaded, wherever in the project it was started.
    pub fn of_session(project: &Path) -> Self {
        let folder = launch_in(project).map(|(_, folder)| folder);
        Self::launched_in(folder.as_deref().unwrap_or(project), project)
    }

    /// The client takes the shared file from `folder` only, and never from a folder above it.
    pub fn launched_in(folder: &Path, project: &Path) -> Self {
        let mut files = [
            Scope::User.files(None),
            Scope::Project.files(Some(folder)),
            Scope::Local.files(Some(folder)),
            Scope::Local.files(Some(project)),
            Scope::Managed.files(None),
        ]
        .concat();
        files.dedup();
        Self::from_files(files)
    }

    fn from_files(files: Vec<PathBuf>) -> Self {
        let values = files.iter().filter_map(|file| Some(read(file).ok()?.1));
        Self(values.collect())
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
