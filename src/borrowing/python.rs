//! Editable installs that lead to another checkout's copy of a project.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use super::finding::{Borrowed, Tool};
use super::python_env::{
    LAYOUT, activation_script, active_environments, editable_sources, environment_in, test_tools,
};
use super::site::{Site, quoted, read};

const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];

pub fn find(site: &Site) -> Option<Borrowed> {
    let mut folders = site.projects(&MANIFESTS);
    folders.first()?;
    folders.insert(0, site.root.into());
    let own = environment_in(folders.iter().cloned());
    let original = own.as_deref().and_then(|own| original_of(site, own));
    // Without one of its own, an agent is likely to reach for main's.
    let nearby = own
        .clone()
        .or_else(|| environment_in(folders.iter().filter_map(|folder| site.in_main(folder))));
    for environment in nearby
        .into_iter()
        .chain(original.clone())
        .chain(active_environments(site))
    {
        let installs = borrowed_installs(site, &environment);
        let Some((_, source)) = installs.first() else {
            continue;
        };
        let projects: BTreeSet<&Path> = installs.iter().map(|(own, _)| own.as_path()).collect();
        let (mut cure, mut target) = install(site, &projects, &test_tools(&environment));
        match own {
            Some(own) if own == environment || original.is_some() => {
                cure = format!("rm -r {} && {cure}", site.word(&own))
            }
            Some(own)
                if editable_sources(&own)
                    .iter()
                    .any(|source| source.starts_with(site.root)) =>
            {
                (cure, target) = (activation(&own), own);
            }
            _ => {}
        }
        let mut prefix = format!("{} &&", activation(&target));
        // Otherwise uv would install into the environment that the checkouts share.
        if env::var_os("UV_PROJECT_ENVIRONMENT").is_some() {
            let choice = format!("export UV_PROJECT_ENVIRONMENT={} &&", quoted(&target));
            (cure, prefix) = (format!("{choice} {cure}"), format!("{choice} {prefix}"));
        }
        return Some(Borrowed {
            tool: Tool::Python,
            problem: format!(
                "The Python environment {} imports this project from {}, so tests would not see \
                 edits made here.",
                environment.display(),
                source.display()
            ),
            cure,
            prefix: Some(prefix),
            affects_results: true,
        });
    }
    None
}

/// The main checkout's environment, if `own` is a copy of it. A copy's scripts still start the
/// original.
fn original_of(site: &Site, own: &Path) -> Option<PathBuf> {
    let original = site.in_main(own)?;
    read(&activation_script(own))
        .contains(original.to_str()?)
        .then_some(original)
}

/// The command that installs `projects` and `tools` into a new environment, and that environment.
/// A tool that it lacked would be found on PATH, and test the other checkout.
fn install(site: &Site, projects: &BTreeSet<&Path>, tools: &[String]) -> (String, PathBuf) {
    let first = projects.first().copied().unwrap_or(site.root);
    let mut steps = Vec::new();
    let (target, pip) = match site.nearest(first, &["uv.lock"]) {
        Some(top) => {
            steps.push(site.command_in(top, "uv sync --all-packages"));
            let target = top.join(".venv");
            let pip = format!("uv pip install --python {}", site.word(&target));
            (target, pip)
        }
        None => {
            let target = site.root.join(".venv");
            let script = site.word(&activation_script(&target));
            steps.push(format!("{} -m venv .venv && . {script}", LAYOUT.0));
            steps.push(match site.nearest(first, &["poetry.lock"]) {
                Some(top) => site.command_in(top, "poetry install"),
                None => {
                    let options = projects
                        .iter()
                        .map(|path| format!(" -e {}", site.word(path)));
                    format!("python -m pip install{}", options.collect::<String>())
                }
            });
            (target, "python -m pip install".into())
        }
    };
    if !tools.is_empty() {
        steps.push(format!("{pip} {}", shell_words::join(tools)));
    }
    (steps.join(" && "), target)
}

/// It works from any folder.
fn activation(environment: &Path) -> String {
    format!(". {}", quoted(&activation_script(environment)))
}

/// Each project of the worktree that `environment` takes from elsewhere, with that place.
fn borrowed_installs(site: &Site, environment: &Path) -> BTreeSet<(PathBuf, PathBuf)> {
    // A finder names a single module without its extension.
    let exists = |own: &Path| own.exists() || own.with_extension("py").exists();
    let mut installs = BTreeSet::new();
    for source in editable_sources(environment) {
        if let Some(own) = site.counterpart(&source)
            && exists(&own)
            && let Some(project) = site.nearest(&own, &MANIFESTS)
        {
            installs.insert((project.components().collect(), source));
        }
    }
    installs
}
