//! Which Python environment an installer changes.

use super::implied;
use super::options::Args;
use crate::effect::{Access, Implied};
use crate::machine::{FileKind, Process};
use crate::path::partial::{base_name, dir_name, join};
use crate::path::to_native;

/// `pip`, which installs into the environment that `program` belongs to. `packages` are the ones
/// that it was asked for.
pub(super) fn pip_install(process: &mut Process, program: &str, packages: &[&str]) {
    if program.contains('/') {
        let environment = dir_name(dir_name(program));
        return change(process, environment, Implied::ActiveEnvironment, packages);
    }
    if let Some(environment) = active(process) {
        return change(process, &environment, Implied::ActiveEnvironment, packages);
    }
    change(process, ".venv", Implied::ActiveEnvironment, packages);
    let path = process.variable("PATH").unwrap_or_default();
    let has_program =
        |folder: &&str| process.files().kind(&join(folder, program), true) == FileKind::File;
    if packages
        .iter()
        .any(|package| local_project(process, package).is_some())
        && let Some(folder) = path.split(':').find(has_program)
    {
        // Debian's pip installs below /usr/local.
        let prefix = dir_name(folder);
        replace_editable(process, prefix, packages);
        replace_editable(process, &join(prefix, "local"), packages);
        user_install(process, packages);
    }
}

/// `pip install --user`.
pub(super) fn user_install(process: &mut Process, packages: &[&str]) {
    if let Some(home) = process.variable("HOME") {
        replace_editable(process, &join(&home, ".local"), packages);
    }
}

/// Installs into the active environment, or else the project's.
pub(super) fn install(process: &mut Process) {
    let environment = active(process).unwrap_or_else(|| ".venv".to_owned());
    change(process, &environment, Implied::ActiveEnvironment, &[]);
}

/// `uv pip`, which also looks for a `.venv` in the folders above.
pub(super) fn uv_pip_install(process: &mut Process, args: &Args) {
    let packages: Vec<&str> = args
        .values("-e")
        .chain(args.operands.iter().copied())
        .collect();
    let is_path = |python: &&str| python.contains('/') || process.files().is_dir(python);
    let (environment, how) = if let Some(python) = args.value("-p").filter(is_path) {
        let folder = if process.files().is_dir(python) {
            python
        } else {
            dir_name(dir_name(python))
        };
        (folder.to_owned(), Implied::ActiveEnvironment)
    } else if let Some(environment) = active(process) {
        (environment, Implied::ActiveEnvironment)
    } else {
        let folder = implied::folder_above(process, ".venv").unwrap_or_default();
        (join(&folder, ".venv"), Implied::EnvironmentAbove)
    };
    change(process, &environment, how, &packages);
}

/// uv's project commands, which leave the active environment alone unless given `--active`.
pub(super) fn uv_sync(process: &mut Process, args: &Args) {
    match process.variable("VIRTUAL_ENV") {
        Some(environment) if args.has("--active") => {
            change(process, &environment, Implied::ActiveOption, &["."])
        }
        _ => {
            let chosen = process.variable("UV_PROJECT_ENVIRONMENT");
            process
                .effects()
                .access(Access::Reinstall, chosen.as_deref().unwrap_or(".venv"));
        }
    }
}

fn active(process: &mut Process) -> Option<String> {
    let path = process.variable("PATH").unwrap_or_default();
    let first = dir_name(path.split(':').next().unwrap_or(""));
    if process.files().kind(&join(first, "pyvenv.cfg"), true) == FileKind::File {
        return Some(first.to_owned());
    }
    let folder = process.variable("VIRTUAL_ENV")?;
    if folder.is_empty() {
        return None;
    }
    Some(folder.to_string())
}

fn change(process: &mut Process, environment: &str, how: Implied, packages: &[&str]) {
    if !process.files().is_dir(environment) {
        return;
    }
    // For a link, the remedy is to remove it, which the plain access below is told.
    if process.files().link_target(environment).is_none() {
        implied::report(process, how, Access::Reinstall, environment);
    }
    process.effects().access(Access::Reinstall, environment);
    replace_editable(process, environment, packages);
}

/// The folder that a requirement such as `.[dev]` names.
pub(super) fn local_project<'a>(process: &Process, package: &'a str) -> Option<&'a str> {
    let folder = package.split('[').next()?;
    let is_path = folder.starts_with('.') || folder.contains('/');
    if !is_path || !process.files().is_dir(folder) {
        return None;
    }
    Some(folder)
}

/// Installing a local project takes the place of an editable install of another copy of it.
fn replace_editable(process: &mut Process, environment: &str, packages: &[&str]) {
    for package in packages {
        let Some(project) = local_project(process, package) else {
            continue;
        };
        let how = Implied::EditableInstall {
            environment: to_native(&process.files().resolve(environment)),
            project: to_native(&process.files().resolve(project)),
        };
        for source in editable_sources(process, environment) {
            implied::report(process, how.clone(), Access::RunIn, &source);
        }
    }
}

/// The folders that the environment's editable installs lead to, from their `direct_url.json`.
fn editable_sources(process: &mut Process, environment: &str) -> Vec<String> {
    let children = |folder: &str| {
        let entries = process.files().list(folder);
        entries.iter().map(|(name, _)| join(folder, name)).collect()
    };
    let mut sources = Vec::new();
    for package in site_entries(environment, children) {
        if package.ends_with(".dist-info")
            && let Some(record) = process.contents(&join(&package, "direct_url.json"))
        {
            sources.extend(editable_source(&record));
        }
    }
    sources
}

/// All that is installed in `environment`. `children` gives the paths in a folder.
pub fn site_entries(environment: &str, children: impl Fn(&str) -> Vec<String>) -> Vec<String> {
    let mut entries = children(&join(environment, "Lib/site-packages"));
    for version in children(&join(environment, "lib")) {
        if base_name(&version).starts_with("python") {
            entries.extend(children(&join(&version, "site-packages")));
            entries.extend(children(&join(&version, "dist-packages")));
        }
    }
    entries
}

/// The folder that a `direct_url.json` names, if the install is editable.
pub fn editable_source(record: &str) -> Option<String> {
    let record: serde_json::Value = serde_json::from_str(record).ok()?;
    if record["dir_info"]["editable"] != true {
        return None;
    }
    let path = record["url"].as_str()?.strip_prefix("file://")?;
    Some(
        percent_encoding::percent_decode_str(path)
            .decode_utf8_lossy()
            .into_owned(),
    )
}
