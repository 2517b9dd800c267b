//! The files of a checkout's memory.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path};

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::report::Remark;
use super::scope::CHECKOUT_FOLDERS;
use crate::checkout::paths;
use crate::files;
use crate::sys::path::slashed;

/// A larger file is not treated as a note, but like any other file in the worktree.
const SIZE_LIMIT: u64 = 4 << 20;

const CONFLICT_START: &[u8] = b"<<<<<<< ";
const CONFLICT_END: &[u8] = b">>>>>>> ";

/// A checkout's notes, by path from its root.
#[derive(Default)]
pub(super) struct Notes {
    pub readable: BTreeMap<String, Note>,
    /// The files and folders that could not be read.
    pub unreadable: Vec<Remark>,
    /// The files that are too large to be notes.
    oversized: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Note {
    Text(String),
    Other(Vec<u8>),
}

impl Note {
    pub fn new(bytes: Vec<u8>) -> Self {
        String::from_utf8(bytes).map_or_else(|error| Self::Other(error.into_bytes()), Self::Text)
    }

    pub fn read(path: &Path) -> io::Result<Option<Self>> {
        Ok(files::optional(files::read(path, SIZE_LIMIT))?.map(Self::new))
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Other(_) => None,
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = &[u8]> {
        self.bytes().lines()
    }

    pub fn has_conflict_markers(&self) -> bool {
        let has = |marker: &[u8]| self.lines().any(|line| line.starts_with(marker));
        has(CONFLICT_START) && has(CONFLICT_END)
    }

    /// Without the markers of git's conflicts and the lines between them.
    pub fn without_conflicts(&self) -> Self {
        if !self.has_conflict_markers() {
            return self.clone();
        }
        let mut kept = Vec::new();
        let mut is_inside = false;
        for line in self.bytes().lines_with_terminator() {
            is_inside |= line.starts_with(CONFLICT_START);
            if !is_inside {
                kept.extend(line);
            }
            is_inside &= !line.starts_with(CONFLICT_END);
        }
        Self::new(kept)
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Other(bytes) => bytes,
        }
    }
}

/// Equal but for line ends, which git may convert on checkout.
pub(super) fn are_alike(a: Option<&Note>, b: Option<&Note>) -> bool {
    match (a, b) {
        (Some(Note::Text(a)), Some(Note::Text(b))) => a.lines().eq(b.lines()),
        _ => a == b,
    }
}

/// A symbolic link in a worktree could lead anywhere, so notes behind one are left alone.
pub(super) fn is_reached_without_links(root: &Path, relative: &str) -> bool {
    paths::resolve_from(root, relative.as_ref()) == root.join(relative)
}

/// Whether nothing is at `path`. False if the check itself fails.
pub(super) fn is_absent(path: &Path) -> bool {
    matches!(files::optional(path.symlink_metadata()), Ok(None))
}

pub(super) fn may_exist(root: &Path) -> bool {
    !CHECKOUT_FOLDERS
        .iter()
        .all(|folder| is_absent(&root.join(folder)))
}

impl Notes {
    /// Links are followed only in the main checkout, where a person has made them.
    pub fn in_main(root: &Path) -> Self {
        Self::walk(root, true)
    }

    pub fn in_worktree(root: &Path) -> Self {
        Self::walk(root, false)
    }

    /// Whether the note at `path` was read, or is known not to exist.
    pub fn knows(&self, path: &str) -> bool {
        let covers = |remark: &Remark| Path::new(path).starts_with(&remark.path);
        !self.unreadable.iter().any(covers) && !self.oversized.iter().any(|file| file == path)
    }

    fn walk(root: &Path, follows_links: bool) -> Self {
        let mut notes = Self::default();
        for folder in CHECKOUT_FOLDERS {
            if !follows_links && !is_reached_without_links(root, folder) {
                continue;
            }
            let top = root.join(folder);
            let walk = WalkDir::new(&top).follow_links(follows_links).into_iter();
            for entry in walk.filter_entry(|entry| entry.file_name() != ".git") {
                match entry {
                    Ok(entry) if entry.file_type().is_file() => notes.read(root, entry.path()),
                    Ok(_) => {}
                    Err(error) => {
                        let path = error.path().unwrap_or(&top).to_owned();
                        // Any other error is a loop of links, whose notes have been read already.
                        if let Some(error) = error.into_io_error() {
                            notes.fail(root, &path, error);
                        }
                    }
                }
            }
        }
        notes
    }

    fn read(&mut self, root: &Path, file: &Path) {
        let path = slashed(file.strip_prefix(root).unwrap_or(file));
        let Some(path) = path.to_str().filter(|path| is_note_path(path)) else {
            return;
        };
        match Note::read(file) {
            Ok(Some(note)) => {
                self.readable.insert(path.to_owned(), note);
            }
            Ok(None) => {}
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                self.oversized.push(path.to_owned());
            }
            Err(error) => self.fail(root, file, error),
        }
    }

    fn fail(&mut self, root: &Path, file: &Path, error: io::Error) {
        if let Err(error) = files::optional::<()>(Err(error)) {
            let path = slashed(file.strip_prefix(root).unwrap_or(file));
            let text = format!("cannot be read: {error}");
            self.unreadable
                .push(Remark::new(&path.to_string_lossy(), text));
        }
    }
}

/// A `.gitignore` is not a note. Nor is a name with a line break, since paths are passed to git one
/// to a line.
pub(super) fn is_note_path(path: &str) -> bool {
    let is_in = |folder: &&str| {
        path.strip_prefix(folder)
            .is_some_and(|rest| rest.starts_with('/'))
    };
    CHECKOUT_FOLDERS.iter().any(is_in)
        && !Path::new(path)
            .components()
            .any(|step| step == Component::ParentDir)
        && !path.ends_with("/.gitignore")
        && !path.ends_with("/.DS_Store")
        && !path.contains(char::is_control)
}
