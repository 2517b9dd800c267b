//! Questions about files, asked from a working directory.
//!
//! Paths are as a program would get them: perhaps relative, and perhaps partly unknown.

use super::file_system::FileKind;
use super::view::View;
use crate::path::partial::join;

#[derive(Clone, Copy)]
pub struct Files<'a> {
    pub(super) view: &'a View,
    pub(super) cwd: &'a str,
}

impl Files<'_> {
    /// A loop of links counts as missing: a program that only looks gets an error there.
    pub fn kind(self, path: &str, follow: bool) -> FileKind {
        if path.is_empty() {
            return FileKind::Missing;
        }
        match self.view.resolve(self.cwd, path, follow) {
            Ok(resolved) => self.view.kind(&resolved),
            Err(_) => FileKind::Missing,
        }
    }

    pub fn is_dir(self, path: &str) -> bool {
        self.kind(path, true) == FileKind::Dir
    }

    /// Absolute and without links, as far as it is known.
    pub fn resolve(self, path: &str) -> String {
        let resolved = self.view.resolve(self.cwd, path, true);
        resolved.unwrap_or_else(|_| join(self.cwd, path))
    }

    /// Absolute, with `..` resolved by text and links left alone.
    pub fn spelled(self, path: &str) -> String {
        self.view.spelled(self.cwd, path)
    }

    pub fn link_target(self, path: &str) -> Option<String> {
        let link = self.view.resolve(self.cwd, path, false).ok()?;
        self.view.link_target(&link)
    }

    pub fn list(self, folder: &str) -> Vec<(String, FileKind)> {
        let entries = self.view.matching(&self.resolve(folder), "*");
        entries
            .iter()
            .map(|(name, kind)| (name.to_string(), *kind))
            .collect()
    }

    /// Whether the command itself has written the file's text.
    pub fn is_written_by_command(self, path: &str) -> bool {
        let path = self.resolve(path);
        self.view.is_written_by_command(&path) || path == "/dev/stdin"
    }
}
