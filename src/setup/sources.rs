//! The files that the client takes hooks from.

use std::path::{Path, PathBuf};

use super::hooks::{self, Handler, Registered};
use crate::protocol::tools;
use crate::settings::claude::{self, Scope};
use crate::settings::plugins;

pub struct Source {
    pub file: PathBuf,
    /// `None` for a plugin.
    pub scope: Option<Scope>,
    pub hooks: Vec<Registered>,
    /// Why the file cannot be read.
    pub error: Option<String>,
}

pub fn all(project: &Path) -> Vec<Source> {
    let scopes = Scope::ALL.into_iter().flat_map(|scope| {
        let files = scope.files(Some(project)).into_iter();
        files.map(move |file| (file, Some(scope)))
    });
    let plugins = plugins::enabled(project)
        .into_iter()
        .map(|plugin| (plugin.folder.join("hooks/hooks.json"), None));
    let mut files: Vec<_> = scopes.chain(plugins).collect();
    // In the home folder, the project's settings are the user's.
    files.dedup_by(|a, b| a.0 == b.0);
    let read = |(file, scope): (PathBuf, _)| match claude::read(&file) {
        Ok((_, settings)) => Source {
            file,
            scope,
            hooks: hooks::registered(&settings),
            error: None,
        },
        Err(error) => Source {
            file,
            scope,
            hooks: Vec::new(),
            error: Some(format!("{error:#}")),
        },
    };
    files.into_iter().map(read).collect()
}

impl Source {
    pub fn ours(&self) -> impl Iterator<Item = &Registered> {
        self.hooks.iter().filter(|hook| hook.handler.is_treefence())
    }

    /// treefence's handler for `event`.
    pub fn handler(&self, event: &str) -> Option<&Handler> {
        self.ours()
            .find(|hook| hook.event == event)
            .map(|hook| &hook.handler)
    }

    /// The advice for repairing this file's hooks.
    pub fn reinstall(&self) -> String {
        match self.scope {
            Some(Scope::Project) => "Put treefence on PATH, and run `treefence install --project`.",
            Some(Scope::Local) => "Run `treefence install --local`.",
            Some(_) => "Run `treefence install`.",
            None => "Put treefence on PATH, or run `treefence install` in place of the plugin.",
        }
        .to_owned()
    }
}

/// The advice for an install that leaves a writing tool unguarded, as one from an older version
/// does.
pub fn unguarded_tools(project: &Path) -> Option<String> {
    let sources = all(project);
    let source = sources
        .iter()
        .find(|it| it.handler("PreToolUse").is_some())?;
    let mut tools = Vec::from(tools::WRITING);
    for hook in sources.iter().flat_map(Source::ours) {
        tools.retain(|tool| hook.event != "PreToolUse" || !hook.matches(tool));
    }
    if tools.is_empty() {
        return None;
    }
    let advice = match source.scope {
        Some(_) => source.reinstall(),
        None => "Update the plugin.".to_owned(),
    };
    Some(format!("No hook guards {}. {advice}", tools.join(" or ")))
}
