//! Finding Python environments, and reading what is installed in them.

use std::env;
use std::path::{Path, PathBuf};

use super::site::{Site, children, read};
use crate::checkout::paths;
use crate::files;
use crate::path::{from_native, to_native};
use crate::programs::virtual_env::{editable_source, site_entries};

const NAMES: [&str; 3] = [".venv", "venv", "env"];

/// The interpreter, and the folder of an environment's programs.
pub const LAYOUT: (&str, &str) = match env::consts::EXE_SUFFIX.is_empty() {
    true => ("python3", "bin"),
    false => ("python", "Scripts"),
};

pub fn environment_in(folders: impl Iterator<Item = PathBuf>) -> Option<PathBuf> {
    folders
        .flat_map(|folder| NAMES.map(|name| folder.join(name)))
        .find(|environment| environment.join("pyvenv.cfg").is_file())
}

/// The prefixes that a plain `python` imports from.
pub fn active_environments(site: &Site) -> Vec<PathBuf> {
    let named = ["VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"]
        .into_iter()
        .filter_map(env::var_os);
    let mut prefixes: Vec<_> = named.map(|name| site.root.join(name)).collect();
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

pub fn activation_script(environment: &Path) -> PathBuf {
    environment.join(LAYOUT.1).join("activate")
}

/// The resolved folders outside `environment` that its editable installs lead to.
pub fn editable_sources(environment: &Path) -> Vec<PathBuf> {
    let installed = paths::resolve(environment);
    let mut all = Vec::new();
    for entry in entries(environment) {
        let resolve = |source: String| paths::resolve(&entry.with_file_name("").join(source));
        all.extend(sources(&entry).into_iter().map(resolve));
    }
    all.retain(|source| !source.starts_with(&installed));
    all
}

/// pytest and its plugins, as far as `environment` has them.
pub fn test_tools(environment: &Path) -> Vec<String> {
    let package = |entry: PathBuf| {
        let name = entry.file_name()?.to_str()?.strip_suffix(".dist-info")?;
        Some(name.split('-').next()?.to_owned())
    };
    let mut tools: Vec<_> = entries(environment).filter_map(package).collect();
    tools.retain(|name| name.starts_with("pytest"));
    tools.sort();
    tools
}

fn entries(environment: &Path) -> impl Iterator<Item = PathBuf> {
    let list = |folder: &str| {
        children(&to_native(folder))
            .map(|entry| from_native(&entry.path()).into_owned())
            .collect()
    };
    let entries = site_entries(&from_native(environment), list).into_iter();
    entries.map(|entry| to_native(&entry))
}

/// The paths that an entry of `site-packages` adds to the search for modules.
fn sources(entry: &Path) -> Vec<String> {
    let name = entry.file_name().unwrap_or_default().to_string_lossy();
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
