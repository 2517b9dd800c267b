//! A workspace file that only a checkout above the worktree has.

use std::env;

use super::finding::{Borrowed, Tool};
use super::site::Site;
use crate::sys::path::slashed;
use crate::text;

/// The tool, the file that it climbs to, and the manifest of a member.
const WORKSPACES: [(Tool, &str, &str); 3] = [
    (Tool::Cargo, "Cargo.toml", "Cargo.toml"),
    (Tool::Go, "go.work", "go.mod"),
    (Tool::Node, "pnpm-workspace.yaml", "package.json"),
];

pub fn find(site: &Site) -> Vec<Borrowed> {
    let mut found = Vec::new();
    for (tool, name, member) in WORKSPACES {
        let is_chosen =
            tool == Tool::Go && env::var_os("GOWORK").is_some_and(|value| !value.is_empty());
        if is_chosen || site.projects(&[member]).is_empty() {
            continue;
        }
        let mut candidates = site.root.ancestors().map(|folder| folder.join(name));
        if let Some(file) = candidates.find(|file| file.is_file())
            && site.counterpart(&file).is_some()
        {
            found.push(Borrowed {
                tool,
                problem: format!(
                    "This worktree has no {name}, so {tool} tools use {} and work on that \
                     checkout's code.",
                    file.display()
                ),
                cure: format!("cp {} .", text::quoted(&slashed(&file))),
                prefix: None,
                affects_results: true,
            });
        }
    }
    found
}
