//! Working copies made with other version control, which has no file that names the original.
//!
//! The register is outside the copies, where no `status` command lists it and no agent can edit it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::{dirs, files};

/// Where Mercurial, Sapling and Jujutsu keep the history that a copy shares with its original.
pub const SHARED_STORES: [&str; 3] = [".hg", ".sl", ".jj"];

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub root: PathBuf,
    /// The original.
    pub main: PathBuf,
}

fn register() -> Option<PathBuf> {
    Some(dirs::state()?.join("copies"))
}

fn file_for(root: &Path) -> Result<PathBuf> {
    Ok(register()
        .context("there is no home folder")?
        .join(files::name_for(root.as_os_str().as_encoded_bytes())))
}

/// Notes that `root` is a copy of `original`. Both must be resolved.
pub fn add(root: &Path, original: &Path) -> Result<Entry> {
    let copy = Entry {
        root: root.into(),
        main: original.into(),
    };
    let entry = file_for(root)?;
    files::create_private_dir(entry.parent().unwrap_or(&entry))?;
    files::replace(&entry, &serde_json::to_vec(&copy)?)?;
    Ok(copy)
}

pub fn forget(root: &Path) -> Result<()> {
    files::optional(fs::remove_file(file_for(root)?))?;
    Ok(())
}

pub fn all() -> Vec<Entry> {
    let entries = register()
        .and_then(|folder| fs::read_dir(folder).ok())
        .into_iter()
        .flatten()
        .flatten();
    entries
        .filter_map(|entry| serde_json::from_slice(&fs::read(entry.path()).ok()?).ok())
        .collect()
}
