//! Deleting a worktree's folder without deleting anything that its survey did not see.
//!
//! One rename takes the folder out of use. A process that stands in it can still write there, so
//! each file is checked against the survey as it is deleted, and one that is new or has changed is
//! handed over for rescue. What can be neither rescued nor deleted is set aside under another name.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::name;
use super::tree::{self, fingerprint};
use super::work::LooseFiles;
use crate::checkout::{Checkout, records};
use crate::files;
use crate::sys::file::move_folder;
use crate::sys::mounts;
use crate::sys::path::literal;

pub const PREFIX: &str = ".treefence-trash-";
pub const LEFTOVER_PREFIX: &str = ".treefence-leftover-";
/// How often a folder is emptied while a process keeps filling it.
const MOST_ROUNDS: usize = 100;

/// What may be deleted. It is stored, so that the next try can finish a removal that was killed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Clearance {
    /// The fingerprints of files, and the keys of rebuildable paths.
    cleared: HashSet<String>,
    /// The number of the rescue that the removal has taken.
    pub rescue: Option<u32>,
}

impl Clearance {
    /// Clears all of `files` but the `unsaved` ones.
    pub fn new(files: &LooseFiles, unsaved: &[PathBuf], rescue: Option<u32>) -> Self {
        let mut cleared: HashSet<_> = files.fingerprints.values().cloned().collect();
        for fingerprint in unsaved
            .iter()
            .filter_map(|path| files.fingerprints.get(path))
        {
            cleared.remove(fingerprint);
        }
        cleared.extend(files.rebuildable.iter().map(|path| tree::key(path)));
        Self { cleared, rescue }
    }

    /// The clearance of a removal that has put the worktree's folder in the trash.
    pub fn pending(worktree: &Checkout) -> Result<Option<Self>> {
        if !tree::exists(&path_for(&worktree.root))? {
            return Ok(None);
        }
        // Without a record nothing is cleared, and so all of it is rescued.
        let record = records::read(&records::folder(worktree)?.join(records::REMOVAL));
        Ok(Some(record.ok().flatten().unwrap_or_default()))
    }

    pub fn save(&self, worktree: &Checkout) -> Result<()> {
        let record = records::folder(worktree)?.join(records::REMOVAL);
        records::write(&record, self)?;
        tree::sync_one(&record)
    }
}

pub fn path_for(root: &Path) -> PathBuf {
    tree::beside(root, PREFIX)
}

pub fn put(root: &Path) -> Result<()> {
    move_folder(root, &path_for(root)).with_context(|| format!("cannot remove {}", root.display()))
}

/// Empties the trash of `worktree`. Each file that is not cleared goes to `rescue` first, as a path
/// from the trash. Returns the folder in which the rest was set aside, if there is any.
pub fn sweep(
    worktree: &Checkout,
    clearance: &Clearance,
    rescue: &mut dyn FnMut(&Path) -> Result<()>,
) -> Result<Option<PathBuf>> {
    let trash = path_for(&worktree.root);
    refuse_mounts(&trash)?;
    let mut sweep = Sweep {
        trash: &literal(&trash),
        cleared: &clearance.cleared,
        rescue,
    };
    let mut leftover = None;
    if !sweep.folder(Path::new(""))? {
        leftover = Some(set_aside(&trash, &name::name_of(worktree))?);
    }
    files::optional(fs::remove_file(
        records::folder(worktree)?.join(records::REMOVAL),
    ))?;
    Ok(leftover)
}

/// Deletes a trash folder that holds nothing of value, or sets aside what cannot be deleted.
pub fn discard(trash: &Path) -> Result<()> {
    if !tree::exists(trash)? {
        return Ok(());
    }
    refuse_mounts(trash)?;
    if tree::delete(trash).is_err() {
        set_aside(trash, "trash")?;
    }
    Ok(())
}

fn refuse_mounts(trash: &Path) -> Result<()> {
    match mounts::first_in(trash)? {
        Some(point) => bail!("something is mounted at {}; unmount it", point.display()),
        None => Ok(()),
    }
}

pub fn set_aside(trash: &Path, name: &str) -> Result<PathBuf> {
    let mut number = 1;
    loop {
        let leftover = trash.with_file_name(format!("{LEFTOVER_PREFIX}{name}-{number}"));
        if !tree::exists(&leftover)? {
            move_folder(trash, &leftover)?;
            return Ok(leftover);
        }
        number += 1;
    }
}

struct Sweep<'a> {
    trash: &'a Path,
    cleared: &'a HashSet<String>,
    rescue: &'a mut dyn FnMut(&Path) -> Result<()>,
}

impl Sweep<'_> {
    /// Returns whether the folder is gone.
    fn folder(&mut self, relative: &Path) -> Result<bool> {
        let folder = self.trash.join(relative);
        tree::open_up(&folder);
        for _ in 0..MOST_ROUNDS {
            let mut is_empty = true;
            for entry in files::list(&folder)? {
                is_empty &= match self.entry(&relative.join(entry.file_name())) {
                    Ok(is_gone) => is_gone,
                    Err(error) if tree::is_error(&error, io::ErrorKind::PermissionDenied) => false,
                    Err(error) => return Err(error),
                };
            }
            if !is_empty {
                break;
            }
            match fs::remove_dir(&folder) {
                Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => {}
                removed => return Ok(removed.is_ok()),
            }
        }
        Ok(false)
    }

    /// Returns whether the entry is gone.
    fn entry(&mut self, relative: &Path) -> Result<bool> {
        let path = self.trash.join(relative);
        let Some(metadata) = files::optional(fs::symlink_metadata(&path))? else {
            return Ok(true);
        };
        if !self.cleared.contains(&tree::key(relative)) {
            if metadata.is_dir() {
                return self.folder(relative);
            }
            let holds_data = metadata.is_file() || metadata.is_symlink();
            if holds_data && !self.cleared.contains(&fingerprint(relative, &metadata)) {
                (self.rescue)(relative)?;
            }
        }
        Ok(tree::delete(&path).is_ok())
    }
}
