//! The worktree under inspection.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::checkout::{Checkout, paths};
use crate::sys::path::slashed;
use crate::{files, text};

/// Reaches `packages/group/app/package.json`, and bounds the work in a large repository.
const MANIFEST_DEPTH: usize = 4;

pub struct Site<'a> {
    pub worktree: &'a Checkout,
    pub root: &'a Path,
    /// Relative to the top.
    files: Vec<PathBuf>,
}

impl<'a> Site<'a> {
    pub fn new(worktree: &'a Checkout, files: Vec<PathBuf>) -> Self {
        Self {
            worktree,
            root: &worktree.root,
            files,
        }
    }

    /// The folders near the top that hold one of `manifests`, each before those inside it.
    pub fn projects(&self, manifests: &[&str]) -> Vec<PathBuf> {
        let is_manifest = |file: &&PathBuf| {
            let name = file.file_name().unwrap_or_default();
            manifests.iter().any(|manifest| name == *manifest)
                && file.iter().count() <= MANIFEST_DEPTH
                && file.iter().all(is_source)
                && self.root.join(file).exists()
        };
        let folder_of = |file: &PathBuf| Some(self.root.join(file).parent()?.to_path_buf());
        let mut folders: Vec<_> = self
            .files
            .iter()
            .filter(is_manifest)
            .filter_map(folder_of)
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

    /// The same place in the main checkout as the worktree's `path`.
    pub fn in_main(&self, path: &Path) -> Option<PathBuf> {
        let inside = path.strip_prefix(self.root).ok()?;
        Some(self.worktree.main.as_ref()?.join(inside))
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
        quoted(&Path::new(".").join(inside))
    }

    /// `command`, made to run in `folder`.
    pub fn command_in(&self, folder: &Path, command: &str) -> String {
        if folder == self.root {
            return command.into();
        }
        format!("(cd {} && {command})", self.word(folder))
    }
}

/// Relative to `root`.
pub fn files_near_top(root: &Path) -> Vec<PathBuf> {
    let walk = WalkDir::new(root)
        .min_depth(1)
        .max_depth(MANIFEST_DEPTH)
        .into_iter();
    walk.filter_entry(|entry| is_source(entry.file_name()))
        .flatten()
        .filter_map(|entry| Some(entry.path().strip_prefix(root).ok()?.into()))
        .collect()
}

fn is_source(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    !name.starts_with('.') && !matches!(&*name, "node_modules" | "target" | "vendor" | "venv")
}

/// An absolute path as one word of a command.
pub fn quoted(path: &Path) -> String {
    text::quoted(&slashed(path))
}

/// Empty for a file that cannot be read, which the tools then cannot read either.
pub fn read(file: &Path) -> String {
    files::read_text(file).unwrap_or_default()
}

pub fn children(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}
