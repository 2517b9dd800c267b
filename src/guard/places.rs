//! Whose each path of a call is.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::checkout::{Place, Territory};
use crate::machine::{Disk, FileKind};

pub struct Places<'a> {
    territory: &'a Territory<'a>,
    disk: &'a Disk,
    /// The place of each folder that has been asked about.
    known: RefCell<BTreeMap<OsString, Place>>,
    /// The scratch worktrees that the call has added so far.
    pub added_worktrees: Vec<PathBuf>,
    /// The remotes that the call adds.
    pub added_remotes: Vec<String>,
}

impl<'a> Places<'a> {
    pub fn new(territory: &'a Territory, disk: &'a Disk) -> Self {
        Self {
            territory,
            disk,
            known: RefCell::default(),
            added_worktrees: Vec::new(),
            added_remotes: Vec::new(),
        }
    }

    pub fn of(&self, path: &Path) -> Place {
        if self
            .added_worktrees
            .iter()
            .any(|root| path.starts_with(root))
        {
            return Place::Own;
        }
        // The territory is asked once for each folder, since a file is in the place of its folder.
        let mut folders = path.ancestors();
        let folder = folders
            .find(|folder| self.may_start_a_place(folder))
            .unwrap_or(path);
        let mut known = self.known.borrow_mut();
        let entry = known.entry(folder.into());
        entry
            .or_insert_with(|| self.territory.place(folder))
            .clone()
    }

    fn may_start_a_place(&self, folder: &Path) -> bool {
        let root = &self.territory.worktree.root;
        if folder == root {
            return true;
        }
        if kind(self.disk, folder) != Some(FileKind::Dir) {
            return false;
        }
        // Inside the worktree, only a checkout or the git dir can be somebody else's.
        let git = self.territory.common_dir();
        !folder.starts_with(root)
            || git.is_none_or(|git| git.starts_with(root))
            || kind(self.disk, &folder.join(".git")).is_some()
    }
}

/// A path that is not UTF-8 counts as a folder, which skips no rule.
pub(super) fn kind(disk: &Disk, path: &Path) -> Option<FileKind> {
    match path.to_str() {
        Some(path) => disk.kind(path),
        None => Some(FileKind::Dir),
    }
}
