//! Walking a worktree's folders, and sorting each file by what git has said of it.

use std::fs::{DirEntry, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::index::Mode;
use super::survey::{Standing, Survey};
use crate::checkout::paths;
use crate::files;
use crate::lifecycle::tree::{self, fingerprint};
use crate::lifecycle::work::Scrutiny;
use crate::rebuildable::is_rebuildable;
use crate::sys::file::{has_other_names, mode};
use crate::sys::path::link_target;

/// What marks a folder as a working copy of its own.
const REPOSITORY_MARKS: [&str; 4] = [".git", ".hg", ".jj", ".svn"];
/// How far a quick survey looks for repositories in a rebuildable folder: as far as
/// `venv/src/NAME`.
const QUICK_DEPTH: usize = 2;
/// Nor does it search a rebuildable folder with more entries than this, such as `node_modules`.
const QUICK_BREADTH: usize = 64;

#[derive(Clone, Copy)]
pub struct Position {
    standing: Standing,
    /// How many folders down from a rebuildable one.
    rebuildable_depth: Option<usize>,
}

impl Survey<'_> {
    pub fn folder(&mut self, path: &Path, mut position: Position) -> Result<()> {
        let entries = match files::list(&self.worktree.root.join(path)) {
            Ok(entries) => entries,
            Err(error) => return self.cannot_read(path, position, error),
        };
        let is_repository = entries.iter().any(is_repository_mark);
        if is_repository && position.standing != Standing::Tracked {
            position = Position::FOREIGN;
        }
        let is_crowded = position.is_rebuildable() && entries.len() > QUICK_BREADTH;
        if is_crowded && self.scrutiny == Scrutiny::Quick {
            return Ok(());
        }
        if entries.is_empty() && !position.is_rebuildable() {
            self.found.restore_only.insert(path.to_path_buf());
        }
        for entry in entries {
            self.visit(path.join(entry.file_name()), &entry, position)?;
        }
        Ok(())
    }

    pub fn visit(&mut self, path: PathBuf, entry: &DirEntry, outer: Position) -> Result<()> {
        let is_dir = entry.file_type()?.is_dir();
        let position = if is_repository_mark(entry) && !self.pointers.contains(&path) {
            Position::FOREIGN
        } else {
            self.position_of(&path, is_dir, outer)
        };
        if position.is_rebuildable() && !outer.is_rebuildable() {
            self.found.rebuildable.push(path.clone());
        }
        if is_dir && self.is_worth_entering(position) {
            self.folder(&path, position)?;
        } else if !is_dir && !position.is_rebuildable() {
            self.file(path, entry, position)?;
        }
        Ok(())
    }

    fn position_of(&self, path: &Path, is_dir: bool, outer: Position) -> Position {
        if outer.standing == Standing::Foreign {
            return outer;
        }
        let standing = self.standings.get(path).copied().unwrap_or(outer.standing);
        let mut rebuildable_depth = outer.rebuildable_depth.map(|depth| depth + 1);
        // A folder with tracked files is source, whatever its name.
        let may_start = if is_dir {
            !self.tracked_folders.contains(path)
        } else {
            standing == Standing::Ignored
        };
        if rebuildable_depth.is_none()
            && may_start
            && is_rebuildable(&self.worktree.root, path, is_dir, &self.patterns)
        {
            rebuildable_depth = Some(0);
        }
        Position {
            standing,
            rebuildable_depth,
        }
    }

    /// A rebuildable folder is entered only to look for repositories.
    fn is_worth_entering(&self, position: Position) -> bool {
        self.scrutiny == Scrutiny::Thorough
            || !position.is_rebuildable()
            || position.rebuildable_depth <= Some(QUICK_DEPTH)
    }

    fn file(&mut self, path: PathBuf, entry: &DirEntry, position: Position) -> Result<()> {
        let mut standing = position.standing;
        // Git only warns of what it cannot see, such as a path that is too long for it.
        if standing == Standing::Tracked
            && !self.tracked.contains_key(&path)
            && !self.pointers.contains(&path)
        {
            standing = Standing::Untracked;
        }
        if standing == Standing::Tracked && self.scrutiny == Scrutiny::Quick {
            return Ok(());
        }
        let metadata = match entry.metadata() {
            Ok(metadata) => metadata,
            Err(error) => return self.cannot_read(&path, position, error),
        };
        // A socket or a pipe holds nothing.
        if !metadata.is_file() && !metadata.is_symlink() {
            return Ok(());
        }
        if !self.tracked.contains_key(&path) {
            self.note_fingerprint(&path, &metadata);
        }
        let class = match standing {
            Standing::Tracked if self.comes_back_from_index(&path, &metadata) => return Ok(()),
            Standing::Tracked => &mut self.found.restore_only,
            _ if self.is_spare(&path, &metadata, standing) => &mut self.found.restore_only,
            Standing::Ignored => &mut self.found.ignored,
            Standing::Untracked => {
                self.found.untracked.push(path.clone());
                &mut self.found.changed
            }
            Standing::Foreign => &mut self.found.changed,
        };
        class.insert(path);
        Ok(())
    }

    /// What may not be read counts as work. What has just been deleted is gone.
    fn cannot_read(&mut self, path: &Path, position: Position, error: io::Error) -> Result<()> {
        match error.kind() {
            io::ErrorKind::NotFound => {}
            io::ErrorKind::PermissionDenied if position.is_rebuildable() => {}
            io::ErrorKind::PermissionDenied => _ = self.found.changed.insert(path.into()),
            _ => return Err(error).with_context(|| format!("cannot read {}", path.display())),
        }
        Ok(())
    }

    /// Git keeps no record of a file's rights, except whether its owner may run it.
    fn comes_back_from_index(&self, path: &Path, metadata: &Metadata) -> bool {
        let has_usual_rights = mode(metadata) & 0o666 == self.usual_rights;
        let is_executable = mode(metadata) & 0o100 != 0;
        match self.tracked.get(path) {
            Some(Mode::File) => has_usual_rights && !is_executable,
            Some(Mode::Executable) => has_usual_rights && is_executable,
            Some(Mode::Link | Mode::Submodule) => true,
            None => path == ".git",
        }
    }

    fn is_spare(&self, path: &Path, metadata: &Metadata, standing: Standing) -> bool {
        if self.is_merged_into_main(path) || self.furnished.contains(&fingerprint(path, metadata)) {
            return true;
        }
        let Some(main) = &self.worktree.main else {
            return false;
        };
        let (ours, mains) = (self.worktree.root.join(path), main.join(path));
        let is_ignored = standing == Standing::Ignored;
        if let Some(target) = link_target(&ours) {
            return target == mains || is_ignored && link_target(&mains) == Some(target);
        }
        // Main's file must be one of its own, not ours seen through a link or a mount.
        let Ok(Some(twin)) = tree::entry(main, path) else {
            return false;
        };
        let is_ours =
            paths::is_same_file(&mains, &ours) && !has_other_names(&ours).unwrap_or(false);
        is_ignored && twin.is_file() && !is_ours && tree::have_same_bytes(&ours, &mains)
    }
}

impl Position {
    pub const TRACKED: Self = Self {
        standing: Standing::Tracked,
        rebuildable_depth: None,
    };
    const FOREIGN: Self = Self {
        standing: Standing::Foreign,
        rebuildable_depth: None,
    };

    /// The list of rebuildable names applies only to what git ignores.
    fn is_rebuildable(self) -> bool {
        self.standing == Standing::Ignored && self.rebuildable_depth.is_some()
    }
}

fn is_repository_mark(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    // uv puts an empty `.git` file into its caches, to keep git out.
    REPOSITORY_MARKS.iter().any(|mark| name == *mark)
        && !entry
            .metadata()
            .is_ok_and(|found| found.is_file() && found.len() == 0)
}
