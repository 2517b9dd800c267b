//! A file system in memory, for tests that need no real files.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::file_system::{FileKind, FileSystem};
use crate::path::partial::{base_name, dir_name};

/// Adding an entry adds the folders above it.
#[derive(Clone, Debug, Default)]
pub struct MemoryFileSystem {
    /// By path: the kind, and a file's text or a link's target.
    entries: BTreeMap<String, (FileKind, String)>,
}

impl MemoryFileSystem {
    pub fn dir(self, path: &str) -> Self {
        self.with(path, FileKind::Dir, "")
    }

    pub fn file(self, path: &str, text: &str) -> Self {
        self.with(path, FileKind::File, text)
    }

    pub fn link(self, path: &str, target: &str) -> Self {
        self.with(path, FileKind::Link, target)
    }

    fn with(mut self, path: &str, kind: FileKind, text: &str) -> Self {
        self.entries
            .insert(path.to_owned(), (kind, text.to_owned()));
        if self.entries.contains_key(dir_name(path)) {
            return self;
        }
        self.dir(dir_name(path))
    }
}

impl FileSystem for MemoryFileSystem {
    fn kind(&self, path: &str) -> Option<FileKind> {
        Some(self.entries.get(path)?.0)
    }

    fn list(&self, folder: &str) -> io::Result<Vec<(Rc<str>, FileKind)>> {
        let entries = self.entries.iter();
        let inside = entries.filter(|(path, _)| *path != folder && dir_name(path) == folder);
        Ok(inside
            .map(|(path, (kind, _))| (base_name(path).into(), *kind))
            .collect())
    }

    fn link_target(&self, path: &Path) -> Option<PathBuf> {
        match self.entries.get(path.to_str()?)? {
            (FileKind::Link, target) => Some(target.into()),
            _ => None,
        }
    }

    fn stored_spelling(&self, path: &str) -> Option<String> {
        let mut stored = self.entries.keys();
        stored.find(|key| key.eq_ignore_ascii_case(path)).cloned()
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        match self.entries.get(path) {
            Some((FileKind::File, text)) => Ok(text.clone().into_bytes()),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }
}
