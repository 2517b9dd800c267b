//! The files of a checkout's memory.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::scope::CHECKOUT_FOLDERS;
use crate::checkout::paths;
use crate::files;

/// A larger file is no note, and is left to the rules for any other file.
const SIZE_LIMIT: u64 = 4 << 20;

/// By path from the checkout's root.
pub(super) type Notes = BTreeMap<String, Note>;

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

    pub fn read(path: &Path) -> Result<Option<Self>> {
        let bytes = files::optional(files::read(path, SIZE_LIMIT));
        Ok(bytes
            .with_context(|| format!("cannot read {}", path.display()))?
            .map(Self::new))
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

/// Makes the file at `path` be `note`, or not be.
pub(super) fn put(path: &Path, note: Option<&Note>) -> Result<()> {
    let done = match note {
        Some(note) => files::replace(path, note.bytes()),
        None => files::optional(fs::remove_file(path)).map(drop),
    };
    done.with_context(|| format!("cannot write {}", path.display()))
}

/// Whether `relative` is reached without a link, which in a worktree could lead anywhere.
pub(super) fn is_direct(root: &Path, relative: &str) -> bool {
    paths::resolve_from(root, relative.as_ref()) == root.join(relative)
}

/// The notes on disk. Links count only in the main checkout, where a person has made them.
pub(super) fn on_disk(root: &Path, follows_links: bool) -> Result<Notes> {
    let mut notes = Notes::new();
    for folder in CHECKOUT_FOLDERS {
        if !root.join(folder).is_dir() || !follows_links && !is_direct(root, folder) {
            continue;
        }
        let walk = WalkDir::new(root.join(folder))
            .follow_links(follows_links)
            .into_iter();
        for entry in walk
            .filter_entry(|entry| entry.file_name() != ".git")
            .flatten()
        {
            let is_note = entry
                .metadata()
                .is_ok_and(|file| file.is_file() && file.len() <= SIZE_LIMIT);
            if let Some(path) = entry
                .path()
                .strip_prefix(root)?
                .to_str()
                .filter(|path| is_note && is_note_path(path))
            {
                notes.extend(Note::read(entry.path())?.map(|note| (path.to_owned(), note)));
            }
        }
    }
    Ok(notes)
}

/// A `.gitignore` is git's business, and ours for hiding. Paths reach git one to a line.
fn is_note_path(path: &str) -> bool {
    !path.ends_with("/.gitignore")
        && !path.ends_with("/.DS_Store")
        && !path.contains(char::is_control)
}
