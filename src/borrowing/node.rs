//! Packages that Node finds in another checkout, by climbing or through a link.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::finding::{Borrowed, Tool};
use super::site::{Site, children};
use crate::checkout::paths;
use crate::files;

const MANIFEST: &str = "package.json";
const MODULES: &str = "node_modules";

/// Each lock file, and the package manager that writes it.
const LOCKS: [(&str, &str); 6] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
    ("yarn.lock", "yarn"),
    ("package-lock.json", "npm"),
    ("pnpm-workspace.yaml", "pnpm"),
];

pub fn find(site: &Site) -> Vec<Borrowed> {
    // One install serves all the members of a workspace.
    let mut installs: BTreeMap<&Path, Vec<&Path>> = BTreeMap::new();
    let projects = site.projects(&[MANIFEST]);
    for project in &projects {
        let has_members = |folder: &&Path| {
            folder.starts_with(site.root) && !manifest(folder)["workspaces"].is_null()
        };
        let top = site
            .nearest(project, &LOCKS.map(|(file, _)| file))
            .or_else(|| project.ancestors().find(has_members));
        installs
            .entry(top.unwrap_or(project))
            .or_default()
            .push(project);
    }
    installs
        .iter()
        .filter_map(|(top, members)| inspect(site, top, members))
        .collect()
}

fn inspect(site: &Site, top: &Path, members: &[&Path]) -> Option<Borrowed> {
    // Yarn's Plug'n'Play does not search folders.
    if top.join(".pnp.cjs").exists() {
        return None;
    }
    let mut own_code = BTreeSet::new();
    let mut dependency = None;
    let linked = linked_packages(top);
    for member in members {
        let declared = declared_packages(member);
        let undeclared = if *member == top { &linked[..] } else { &[] };
        for name in declared.iter().chain(undeclared) {
            let Some(package) = look_up(member, name) else {
                continue;
            };
            let is_installed = package.iter().any(|part| part == MODULES);
            if !is_installed {
                if site.counterpart(&package).is_some_and(|own| own.exists()) {
                    own_code.insert((name.clone(), package));
                }
            } else if dependency.is_none()
                && declared.contains(name)
                && site.counterpart(&package).is_some()
            {
                dependency = Some((name.clone(), package));
            }
        }
    }
    let (name, package) = own_code.first().or(dependency.as_ref())?;
    let problem = if own_code.is_empty() {
        format!(
            "Node loads this worktree's dependencies from another checkout: `{name}` is {}.",
            package.display()
        )
    } else {
        format!(
            "Node loads workspace packages from another checkout: `{name}` is {}, so tests would \
             not see edits made here.",
            package.display()
        )
    };
    Some(Borrowed {
        tool: Tool::Node,
        problem,
        cure: cure(site, top, members),
        prefix: None,
        affects_results: !own_code.is_empty() || differs_from_main(site, top, members),
    })
}

fn cure(site: &Site, top: &Path, members: &[&Path]) -> String {
    let mut steps = Vec::new();
    // An install through a link would change the other checkout.
    for member in members {
        let modules = member.join(MODULES);
        if site.counterpart(&paths::resolve(&modules)).is_some() {
            steps.push(format!("rm {}", site.word(&modules)));
        }
    }
    let manager = manager(top)
        .or_else(|| manager(&in_main(site, top)?))
        .unwrap_or("npm");
    steps.push(site.command_in(top, &format!("{manager} install")));
    steps.join(" && ")
}

fn manager(folder: &Path) -> Option<&'static str> {
    let manifest = manifest(folder);
    let named = manifest["packageManager"].as_str().unwrap_or("");
    let by_name = LOCKS
        .iter()
        .find(|(_, manager)| named.split('@').next() == Some(manager));
    let by_lock = || LOCKS.iter().find(|(file, _)| folder.join(file).exists());
    by_name.or_else(by_lock).map(|(_, manager)| *manager)
}

fn differs_from_main(site: &Site, top: &Path, members: &[&Path]) -> bool {
    let locks = LOCKS.iter().map(|(file, _)| top.join(file));
    let manifests = members.iter().map(|member| member.join(MANIFEST));
    let read = |file: &Path| files::read_text(file).ok();
    manifests
        .chain(locks)
        .filter(|file| file.exists())
        .any(|file| read(&file) != in_main(site, &file).and_then(|other| read(&other)))
}

fn in_main(site: &Site, path: &Path) -> Option<PathBuf> {
    let inside = path.strip_prefix(site.root).ok()?;
    Some(site.worktree.main.as_ref()?.join(inside))
}

/// Where `require(name)` leads from `folder`.
fn look_up(folder: &Path, name: &str) -> Option<PathBuf> {
    folder
        .ancestors()
        .map(|above| above.join(MODULES).join(name))
        .find(|package| package.exists())
        .map(|package| paths::resolve(&package))
}

fn manifest(folder: &Path) -> Value {
    let text = files::read_text(&folder.join(MANIFEST)).unwrap_or_default();
    serde_json::from_str(&text).unwrap_or_default()
}

fn declared_packages(folder: &Path) -> Vec<String> {
    let manifest = manifest(folder);
    ["dependencies", "devDependencies"]
        .iter()
        .filter_map(|key| manifest[key].as_object())
        .flat_map(|packages| packages.keys().cloned())
        .collect()
}

/// The links within reach of `folder`. Members of a workspace need not declare each other.
fn linked_packages(folder: &Path) -> Vec<String> {
    let is_link = |entry: &std::fs::DirEntry| entry.file_type().is_ok_and(|kind| kind.is_symlink());
    let mut names = Vec::new();
    for above in folder.ancestors() {
        for entry in children(&above.join(MODULES)) {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with('@') {
                let scoped = children(&entry.path()).filter(is_link);
                names.extend(scoped.map(|link| format!("{name}/{}", link.file_name().display())));
            } else if is_link(&entry) {
                names.push(name);
            }
        }
    }
    names
}
