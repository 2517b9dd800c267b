//! Editable installs that lead to another checkout's copy of a project.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use super::finding::{Borrowed, Tool};
use super::site::{Site, children};
use crate::checkout::paths;
use crate::files;
use crate::path::{from_native, to_native};
use crate::programs::virtual_env::{editable_source, site_entries};

const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];
const ENVIRONMENTS: [&str; 2] = [".venv", "venv"];

/// The interpreter, and the folder of an environment's programs.
const LAYOUT: (&str, &str) = match env::consts::EXE_SUFFIX.is_empty() {
    true => ("python3", "bin"),
    false => ("python", "Scripts"),
};

pub fn find(site: &Site) -> Option<Borrowed> {
    let projects = site.projects(&MANIFESTS);
    if projects.is_empty() {
        return None;
    }
    let folders: Vec<&Path> = [site.root]
        .into_iter()
        .chain(projects.iter().map(PathBuf::as_path))
        .collect();
    let own = environment_in(folders.iter().map(|folder| folder.to_path_buf()));
    // Without one of its own, an agent is likely to reach for main's.
    let nearby = own.clone().or_else(|| {
        let main = site.worktree.main.as_ref()?;
        let inside = folders
            .iter()
            .flat_map(|folder| folder.strip_prefix(site.root));
        environment_in(inside.map(|folder| main.join(folder)))
    });
    for environment in nearby.into_iter().chain(active_environments(site)) {
        let installs = borrowed_installs(site, &environment);
        let Some((_, source)) = installs.first() else {
            continue;
        };
        let projects: BTreeSet<&Path> = installs.iter().map(|(own, _)| own.as_path()).collect();
        let (cure, target) = match &own {
            Some(own) if *own != environment => (activation(site, own), own.clone()),
            Some(own) => {
                let (install, target) = install(site, &projects);
                (format!("rm -r {} && {install}", site.word(own)), target)
            }
            None => install(site, &projects),
        };
        return Some(Borrowed {
            tool: Tool::Python,
            problem: format!(
                "The Python environment {} imports this project from {}, so tests would not see \
                 edits made here.",
                environment.display(),
                source.display()
            ),
            cure,
            prefix: Some(format!("{} &&", activation(site, &target))),
            affects_results: true,
        });
    }
    None
}

/// The command that installs `projects` into a new environment, and that environment.
fn install(site: &Site, projects: &BTreeSet<&Path>) -> (String, PathBuf) {
    let first = projects.first().copied().unwrap_or(site.root);
    if let Some(top) = site.nearest(first, &["uv.lock"]) {
        let command = site.command_in(top, "uv sync --all-packages");
        return (command, top.join(".venv"));
    }
    let installer = if let Some(top) = site.nearest(first, &["poetry.lock"]) {
        site.command_in(top, "poetry install")
    } else {
        let options = projects
            .iter()
            .map(|path| format!(" -e {}", site.word(path)));
        format!("python -m pip install{}", options.collect::<String>())
    };
    let target = site.root.join(".venv");
    let activation = activation(site, &target);
    let command = format!("{} -m venv .venv && {activation} && {installer}", LAYOUT.0);
    (command, target)
}

fn activation(site: &Site, environment: &Path) -> String {
    let script = environment.join(LAYOUT.1).join("activate");
    format!(". {}", site.word(&script))
}

fn environment_in(folders: impl Iterator<Item = PathBuf>) -> Option<PathBuf> {
    folders
        .flat_map(|folder| ENVIRONMENTS.map(|name| folder.join(name)))
        .find(|environment| environment.join("pyvenv.cfg").is_file())
}

/// The prefixes that a plain `python` imports from.
fn active_environments(site: &Site) -> Vec<PathBuf> {
    let mut prefixes = Vec::from_iter(env::var_os("VIRTUAL_ENV").map(PathBuf::from));
    if let Ok(python) = which::which(LAYOUT.0)
        && let Some(folder) = python.parent()
        && let Some(prefix) = folder.parent()
    {
        prefixes.push(prefix.into());
        if folder.ends_with("shims") {
            prefixes.extend(pyenv_version(site, prefix));
        }
        if !prefix.join("pyvenv.cfg").exists() {
            // Conda on Windows, Debian's pip, and `pip install --user`.
            prefixes.extend([folder.into(), prefix.join("local")]);
            prefixes.extend(env::home_dir().map(|home| home.join(".local")));
        }
    }
    prefixes.dedup();
    prefixes
}

fn pyenv_version(site: &Site, pyenv: &Path) -> Option<PathBuf> {
    let local = site.root.ancestors().map(|at| at.join(".python-version"));
    let mut choices = local.chain([pyenv.join("version")]);
    let chosen = env::var("PYENV_VERSION")
        .ok()
        .or_else(|| choices.find_map(|file| files::read_text(&file).ok()))?;
    Some(
        pyenv
            .join("versions")
            .join(chosen.split([':', '\r', '\n']).next()?),
    )
}

/// Each project of the worktree that `environment` takes from elsewhere, with that place.
fn borrowed_installs(site: &Site, environment: &Path) -> BTreeSet<(PathBuf, PathBuf)> {
    let list = |folder: &str| {
        children(&to_native(folder))
            .map(|entry| from_native(&entry.path()).into_owned())
            .collect()
    };
    let mut installs = BTreeSet::new();
    let installed = paths::resolve(environment);
    for entry in site_entries(&from_native(environment), list) {
        let entry = to_native(&entry);
        for source in sources(&entry) {
            let source = paths::resolve(&entry.with_file_name("").join(source));
            // A finder names a single module without its extension.
            let exists = |own: &Path| own.exists() || own.with_extension("py").exists();
            if !source.starts_with(&installed)
                && let Some(own) = site.counterpart(&source)
                && exists(&own)
                && let Some(project) = site.nearest(&own, &MANIFESTS)
            {
                installs.insert((project.components().collect(), source));
            }
        }
    }
    installs
}

/// The paths that an entry of `site-packages` adds to the search for modules.
fn sources(entry: &Path) -> Vec<String> {
    let name = entry.file_name().unwrap_or_default().to_string_lossy();
    let read = |file: &Path| files::read_text(file).unwrap_or_default();
    if name.ends_with(".dist-info") {
        return Vec::from_iter(editable_source(&read(&entry.join("direct_url.json"))));
    }
    if name.ends_with(".pth") || name.ends_with(".egg-link") {
        let is_path = |line: &&str| !line.starts_with('#') && !line.starts_with("import ");
        return read(entry)
            .lines()
            .filter(is_path)
            .map(|line| line.trim_end().into())
            .collect();
    }
    if name.starts_with("__editable__") && name.ends_with("_finder.py") {
        // setuptools writes `MAPPING = {'package': '/path'}` on one line.
        let text = read(entry);
        let mapping = text.lines().find(|line| line.starts_with("MAPPING"));
        let words = mapping.unwrap_or("").split(['\'', '"']);
        return words
            .filter(|word| Path::new(word).is_absolute())
            .map(str::to_owned)
            .collect();
    }
    Vec::new()
}
