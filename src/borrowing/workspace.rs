//! A workspace file that only another checkout has.

use std::env;
use std::path::{Path, PathBuf};

use super::finding::{Borrowed, Tool};
use super::site::{Site, quoted, read};
use crate::checkout::paths;

pub fn find(site: &Site) -> Vec<Borrowed> {
    [cargo(site), go(site), pnpm(site)]
        .into_iter()
        .flatten()
        .collect()
}

fn cargo(site: &Site) -> Option<Borrowed> {
    const MANIFEST: &str = "Cargo.toml";
    let is_workspace = |file: &Path| {
        read(file)
            .lines()
            .any(|line| line.trim().starts_with("[workspace"))
    };
    let has_own_workspace = |project: &PathBuf| {
        let mut folders = project
            .ancestors()
            .take_while(|folder| folder.starts_with(site.root));
        folders.any(|folder| is_workspace(&folder.join(MANIFEST)))
    };
    if site.projects(&[MANIFEST]).iter().all(has_own_workspace) {
        return None;
    }
    let file = climb_to(site, MANIFEST).filter(|file| is_workspace(file))?;
    Some(copy_of(Tool::Cargo, &file))
}

fn go(site: &Site) -> Option<Borrowed> {
    site.projects(&["go.mod"]).first()?;
    let chosen = env::var("GOWORK").unwrap_or_default();
    let is_chosen = !matches!(&*chosen, "" | "auto" | "off");
    let file = match &*chosen {
        "off" => return None,
        _ if is_chosen => {
            Some(paths::resolve(chosen.as_ref())).filter(|file| site.counterpart(file).is_some())?
        }
        _ => climb_to(site, "go.work")?,
    };
    let mut borrowed = copy_of(Tool::Go, &file);
    let own = site.root.join(file.file_name()?);
    if is_chosen {
        borrowed.problem = format!(
            "GOWORK is {}, so Go tools work on that checkout's code.",
            file.display()
        );
        borrowed.prefix = Some(format!("export GOWORK={} &&", quoted(&own)));
        borrowed.cure = format!("[ -e {} ] || {}", site.word(&own), borrowed.cure);
    }
    // From the worktree, a path that leaves the repository would lead elsewhere.
    let text = read(&file);
    let uses = text.lines().filter(|line| !line.contains("=>"));
    for module in uses
        .flat_map(str::split_whitespace)
        .filter(|word| word.starts_with("../"))
    {
        let (old, new) = (
            quoted(module.as_ref()),
            quoted(&paths::resolve(&file.with_file_name(module))),
        );
        borrowed.cure += &format!(
            " && go work edit -dropuse {old} -use {new} {}",
            site.word(&own)
        );
    }
    Some(borrowed)
}

fn pnpm(site: &Site) -> Option<Borrowed> {
    site.projects(&["package.json"]).first()?;
    Some(copy_of(Tool::Node, &climb_to(site, "pnpm-workspace.yaml")?))
}

/// The file called `name` that a tool finds from the top of the worktree, if it is another checkout's.
fn climb_to(site: &Site, name: &str) -> Option<PathBuf> {
    let mut candidates = site.root.ancestors().map(|folder| folder.join(name));
    candidates
        .find(|file| file.is_file())
        .filter(|file| site.counterpart(file).is_some())
}

fn copy_of(tool: Tool, file: &Path) -> Borrowed {
    Borrowed {
        tool,
        problem: format!(
            "This worktree has no {}, so {tool} tools use {} and work on that checkout's code.",
            file.file_name().unwrap_or_default().display(),
            file.display()
        ),
        cure: format!("cp {} .", quoted(file)),
        prefix: None,
        affects_results: true,
    }
}
