//! The folder in which treefence keeps what it needs to change one project's memory safely.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::notes::Note;
use crate::checkout::{Checkout, records};
use crate::dirs;
use crate::file_lock::FileLock;
use crate::files::{self, Durability};

/// While it lives, no other treefence process changes the project's memory or a snapshot.
pub(super) struct Store {
    pub folder: PathBuf,
    _lock: FileLock,
}

/// `checkout` is any checkout of the project in `main`.
pub(super) fn folder(checkout: Option<&Checkout>, main: &Path) -> Result<PathBuf> {
    if let Some(git) = checkout.and_then(|checkout| checkout.git.as_ref()) {
        return Ok(git.common.join(records::IN_GIT_DIR).join("memory"));
    }
    let state = dirs::state().context("there is no home folder")?;
    let name = files::name_for(main.as_os_str().as_encoded_bytes());
    Ok(state.join("memory").join(name))
}

impl Store {
    pub fn of(worktree: &Checkout) -> Result<Self> {
        Self::lock(folder(Some(worktree), worktree.project())?)
    }

    pub fn lock(folder: PathBuf) -> Result<Self> {
        let lock = files::create_private_dir(&folder)
            .and_then(|()| FileLock::acquire(&folder, b"memory"))
            .with_context(|| format!("cannot lock {}", folder.display()))?;
        Ok(Self {
            folder,
            _lock: lock,
        })
    }

    /// Writes or deletes a note. The temporary file is made in the store, so a killed process
    /// leaves none among the notes.
    pub fn put(&self, path: &Path, note: Option<&Note>, durability: Durability) -> Result<()> {
        let done = match note {
            Some(note) => files::replace_from(&self.folder, path, note.bytes(), durability),
            None => files::optional(fs::remove_file(path)).map(drop),
        };
        done.with_context(|| format!("cannot write {}", path.display()))
    }
}
