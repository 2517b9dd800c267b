//! The worktree under inspection.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::checkout::{Checkout, paths};
use crate::sys::path::slashed;
use crate::text;

/// Reaches `packages/app/package.json`, and bounds the work in a large repository.
const MANIFEST_DEPTH: usize = 3;

pub struct Site<'a> {
    pub worktree: &'a Checkout,
    pub root: &'a Path,
    /// What lies near the top.
    entries: Vec<DirEntry>,
}

impl<'a> Site<'a> {
    pub fn new(worktree: &'a Checkout) -> Self {
        let is_source = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_installed = matches!(&*name, "node_modules" | "target" | "vendor" | "venv");
            entry.depth() == 0 || !(name.starts_with('.') || is_installed)
        };
        let walk = WalkDir::new(&worktree.root).max_depth(MANIFEST_DEPTH);
        Self {
            worktree,
            root: &worktree.root,
            entries: walk.into_iter().filter_entry(is_source).flatten().collect(),
        }
    }

    /// The folders that hold one of `manifests`, each before those inside it.
    pub fn projects(&self, manifests: &[&str]) -> Vec<&Path> {
        let mut folders: Vec<_> = self
            .entries
            .iter()
            .filter(|entry| manifests.iter().any(|name| entry.file_name() == *name))
            .filter_map(|entry| entry.path().parent())
            .collect();
        folders.sort();
        folders.dedup();
        folders
    }

    /// If the resolved `path` lies in another checkout of the repository, the same place here.
    pub fn counterpart(&self, path: &Path) -> Option<PathBuf> {
        if paths::below(path, self.root).is_some() {
            return None;
        }
        let owner = match Checkout::around_resolved(path) {
            Ok(Some(other)) if other.repository() == self.worktree.repository() => other.root,
            _ => self.worktree.main.clone()?,
        };
        Some(self.root.join(paths::below(path, &owner)?))
    }

    /// The nearest folder, from `start` to the top of the worktree, that holds one of `names`.
    pub fn nearest<'p>(&self, start: &'p Path, names: &[&str]) -> Option<&'p Path> {
        start
            .ancestors()
            .take_while(|folder| folder.starts_with(self.root))
            .find(|folder| names.iter().any(|name| folder.join(name).exists()))
    }

    /// A path of the worktree as one word of a command that runs at its top.
    pub fn word(&self, path: &Path) -> String {
        let inside = path.strip_prefix(self.root).unwrap_or(path);
        if inside.as_os_str().is_empty() {
            return ".".into();
        }
        text::quoted(&slashed(&Path::new(".").join(inside)))
    }

    /// `command`, made to run in `folder`.
    pub fn command_in(&self, folder: &Path, command: &str) -> String {
        if folder == self.root {
            return command.into();
        }
        format!("(cd {} && {command})", self.word(folder))
    }
}

pub fn children(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}
