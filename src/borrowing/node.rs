//! Packages that Node finds in another checkout, by climbing or through a link.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::finding::{Borrowed, Tool};
use super::site::{Site, children, quoted, read};
use crate::checkout::paths;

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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    Declared,
    /// A `file:` dependency, which an install may copy out of the repository.
    LocalCopy,
    Undeclared,
}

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
    // A lone package further down is no member of the workspace around it.
    let is_workspace = top == site.root || members.len() > 1;
    for member in members {
        let mut wanted = declared_packages(member);
        if *member == top && is_workspace {
            for name in linked_packages(top) {
                wanted.entry(name).or_insert(Need::Undeclared);
            }
        }
        for (name, need) in wanted {
            let Some(package) = look_up(member, &name) else {
                continue;
            };
            let Some(counterpart) = site.counterpart(&package) else {
                continue;
            };
            let is_installed = package.iter().any(|part| part == MODULES);
            if need == Need::LocalCopy || !is_installed && counterpart.exists() {
                own_code.insert((name, package));
            } else if need == Need::Declared && is_installed {
                dependency.get_or_insert((name, package));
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
        let is_foreign = |path: &Path| site.counterpart(&paths::resolve(path)).is_some();
        if is_foreign(&modules) {
            steps.push(format!("rm {}", site.word(&modules)));
        } else if links_in(&modules)
            .iter()
            .any(|name| is_foreign(&modules.join(name)))
        {
            steps.push(format!("rm -r {}", site.word(&modules)));
        }
    }
    let manager = manager(top)
        .or_else(|| manager(&site.in_main(top)?))
        .unwrap_or("npm");
    // Without a lock file of its own, Yarn takes the worktree for a part of the project above it.
    let lock = top.join("yarn.lock");
    if let Some(mains) = site
        .in_main(&lock)
        .filter(|mains| mains.exists() && !lock.exists())
    {
        steps.push(format!("cp {} {}", quoted(&mains), site.word(&lock)));
    }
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
    manifests
        .chain(locks)
        .filter(|file| file.exists())
        .any(|file| Some(read(&file)) != site.in_main(&file).map(|other| read(&other)))
}

/// Where `require(name)` leads from `folder`. The programs that pnpm installs also search its hoisted
/// packages.
fn look_up(folder: &Path, name: &str) -> Option<PathBuf> {
    let search = |modules: &'static str| {
        folder
            .ancestors()
            .map(move |above| above.join(modules).join(name))
    };
    search(MODULES)
        .chain(search("node_modules/.pnpm/node_modules"))
        .find(|package| package.exists())
        .map(|package| paths::resolve(&package))
}

fn manifest(folder: &Path) -> Value {
    serde_json::from_str(&read(&folder.join(MANIFEST))).unwrap_or_default()
}

fn declared_packages(folder: &Path) -> BTreeMap<String, Need> {
    let manifest = manifest(folder);
    let need = |version: &Value| match version.as_str() {
        Some(version) if version.starts_with("file:") && !version.ends_with("gz") => {
            Need::LocalCopy
        }
        _ => Need::Declared,
    };
    ["dependencies", "devDependencies"]
        .iter()
        .filter_map(|key| manifest[key].as_object())
        .flatten()
        .map(|(name, version)| (name.clone(), need(version)))
        .collect()
}

/// The links within reach of `folder`. Members of a workspace need not declare each other.
fn linked_packages(folder: &Path) -> impl Iterator<Item = String> {
    folder
        .ancestors()
        .flat_map(|above| links_in(&above.join(MODULES)))
}

/// The names of the links in a `node_modules`, and in its scopes.
fn links_in(modules: &Path) -> Vec<String> {
    let is_link = |entry: &std::fs::DirEntry| entry.file_type().is_ok_and(|kind| kind.is_symlink());
    let mut names = Vec::new();
    for entry in children(modules) {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with('@') {
            let scoped = children(&entry.path()).filter(is_link);
            names.extend(scoped.map(|link| format!("{name}/{}", link.file_name().display())));
        }
        if is_link(&entry) {
            names.push(name);
        }
    }
    names
}
