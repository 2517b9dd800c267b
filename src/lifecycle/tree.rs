//! Copying and deleting folders without ever following a link.

use std::fs::{self, DirBuilder, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::files;

/// What is at `relative`. A link on the way counts as a dead end.
pub(super) fn entry(root: &Path, relative: &Path) -> io::Result<Option<Metadata>> {
    let Some(metadata) = files::optional(fs::symlink_metadata(root.join(relative)))? else {
        return Ok(None);
    };
    Ok(folders_above(relative)
        .all(|folder| !root.join(folder).is_symlink())
        .then_some(metadata))
}

/// Whether `relative` can be created without replacing anything or passing through a link.
pub(super) fn is_free(root: &Path, relative: &Path) -> bool {
    let is_passable = |folder: &Path| {
        fs::symlink_metadata(root.join(folder))
            .ok()
            .is_none_or(|found| found.is_dir())
    };
    fs::symlink_metadata(root.join(relative)).is_err() && folders_above(relative).all(is_passable)
}

/// From the innermost outwards.
fn folders_above(relative: &Path) -> impl Iterator<Item = &Path> {
    relative
        .ancestors()
        .skip(1)
        .filter(|folder| !folder.as_os_str().is_empty())
}

/// Copies between two folders, keeping modes, times and links, and replacing what is in the way.
pub(super) struct Copier<'a> {
    from: &'a Path,
    to: &'a Path,
    source_is_doomed: bool,
    leaves_out: &'a dyn Fn(&Path) -> bool,
}

impl<'a> Copier<'a> {
    pub fn new(from: &'a Path, to: &'a Path) -> Self {
        Self {
            from,
            to,
            source_is_doomed: false,
            leaves_out: &|_| false,
        }
    }

    /// For a source that is about to be deleted: hard links then save any amount of data in no time and no space.
    pub fn saving(from: &'a Path, to: &'a Path, leaves_out: &'a dyn Fn(&Path) -> bool) -> Self {
        Self {
            from,
            to,
            source_is_doomed: true,
            leaves_out,
        }
    }

    pub fn copy_all(&self) -> Result<()> {
        self.copy(Path::new(""))
    }

    /// Copies `relative` and all below it.
    pub fn copy(&self, relative: &Path) -> Result<()> {
        fs::create_dir_all(self.to)?;
        for folder in folders_above(relative)
            .collect::<Vec<_>>()
            .into_iter()
            .rev()
        {
            self.copy_one(folder)?;
        }
        let mut walk = WalkDir::new(self.from.join(relative))
            .follow_root_links(false)
            .into_iter();
        while let Some(found) = walk.next().transpose()? {
            let relative = found.path().strip_prefix(self.from)?;
            if !(self.leaves_out)(relative) {
                self.copy_one(relative)?;
            } else if found.file_type().is_dir() {
                walk.skip_current_dir();
            }
        }
        Ok(())
    }

    fn copy_one(&self, relative: &Path) -> Result<()> {
        let (source, target) = (self.from.join(relative), self.to.join(relative));
        self.place(&source, &target)
            .with_context(|| format!("cannot copy {}", source.display()))
    }

    fn place(&self, source: &Path, target: &Path) -> io::Result<()> {
        let metadata = fs::symlink_metadata(source)?;
        if metadata.is_dir() && fs::symlink_metadata(target).is_ok_and(|found| found.is_dir()) {
            return Ok(());
        }
        delete(target)?;
        if metadata.is_dir() {
            DirBuilder::new()
                .mode(metadata.mode() | 0o700)
                .create(target)
        } else if metadata.is_symlink() {
            symlink(fs::read_link(source)?, target)
        } else if !metadata.is_file() {
            // A socket or a pipe holds nothing.
            Ok(())
        } else if self.source_is_doomed
            && metadata.nlink() == 1
            && fs::hard_link(source, target).is_ok()
        {
            Ok(())
        } else {
            reflink_copy::reflink_or_copy(source, target)?;
            let copy = File::open(target)?;
            copy.set_permissions(metadata.permissions())?;
            copy.set_modified(metadata.modified()?)?;
            if self.source_is_doomed {
                copy.sync_all()
            } else {
                Ok(())
            }
        }
    }
}

/// Deletes whatever is at `path`, if anything is.
pub(super) fn delete(path: &Path) -> io::Result<()> {
    let Some(metadata) = files::optional(fs::symlink_metadata(path))? else {
        return Ok(());
    };
    let deleted = if metadata.is_dir() {
        // Some package caches make their folders read-only.
        fs::remove_dir_all(path)
            .or_else(|_| make_writable(path).and_then(|()| fs::remove_dir_all(path)))
    } else {
        fs::remove_file(path)
    };
    files::optional(deleted).map(drop)
}

fn make_writable(folder: &Path) -> io::Result<()> {
    fs::set_permissions(folder, Permissions::from_mode(0o700))?;
    let mut folders = fs::read_dir(folder)?
        .flatten()
        .filter(|found| found.file_type().is_ok_and(|kind| kind.is_dir()));
    folders.try_for_each(|found| make_writable(&found.path()))
}

/// A hidden neighbour of `root`, on the same file system so that one rename swaps them.
pub(super) fn beside(root: &Path, prefix: &str) -> PathBuf {
    root.with_file_name(format!(
        "{prefix}{}",
        files::name_for(root.as_os_str().as_encoded_bytes())
    ))
}
