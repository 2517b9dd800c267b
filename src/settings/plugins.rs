//! The Claude Code plugins that are switched on, which can bring agents and hooks.

use std::path::{Path, PathBuf};

use crate::dirs;
use crate::settings::claude::{self, ClaudeSettings};

pub struct Plugin {
    pub name: String,
    pub folder: PathBuf,
}

pub fn enabled(project: &Path) -> Vec<Plugin> {
    let register = dirs::claude_config()
        .and_then(|config| claude::read(&config.join("plugins/installed_plugins.json")).ok());
    let Some((_, register)) = register else {
        return Vec::new();
    };
    let settings = ClaudeSettings::load(Some(project));
    let mut plugins = Vec::new();
    for (id, installations) in register["plugins"].as_object().into_iter().flatten() {
        if settings.value(&format!("/enabledPlugins/{id}")) == Some(true) {
            let name = id.split('@').next().unwrap_or(id);
            let folders = installations
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(|one| one["installPath"].as_str());
            plugins.extend(folders.map(|folder| Plugin {
                name: name.to_owned(),
                folder: folder.into(),
            }));
        }
    }
    plugins
}
