//! Looking at, copying and deleting folders without ever following a link.

use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::checkout::paths;
use crate::sys::file::{self, mode, set_mode};
use crate::sys::path::literal;
use crate::{files, git};

/// Above this many entries, one flush of the file system is quicker than one for each.
const MOST_SINGLE_SYNCS: usize = 200;

/// Whether anything is at `path`. It is an error if the system cannot tell.
pub fn exists(path: &Path) -> Result<bool> {
    let found = files::optional(fs::symlink_metadata(literal(path)))
        .with_context(|| format!("cannot look at {}", path.display()))?;
    Ok(found.is_some())
}

/// False only if there is certainly nothing at `path`.
pub fn may_exist(path: &Path) -> bool {
    exists(path).unwrap_or(true)
}

/// What is at `relative`. A link on the way counts as a dead end.
pub fn entry(root: &Path, relative: &Path) -> io::Result<Option<Metadata>> {
    let metadata = files::optional(fs::symlink_metadata(literal(root).join(relative)))?;
    if folders_above(relative).any(|folder| root.join(folder).is_symlink()) {
        return Ok(None);
    }
    Ok(metadata)
}

/// Whether `relative` can be created without replacing anything or passing through a link.
pub fn is_free(root: &Path, relative: &Path) -> bool {
    let is_passable = |folder: &Path| match fs::symlink_metadata(root.join(folder)) {
        Ok(found) => found.is_dir(),
        Err(error) => error.kind() == io::ErrorKind::NotFound,
    };
    !may_exist(&root.join(relative)) && folders_above(relative).all(is_passable)
}

/// From the innermost outwards.
fn folders_above(relative: &Path) -> impl Iterator<Item = &Path> {
    relative.ancestors().skip(1).filter(|folder| *folder != "")
}

/// Changes when the file is written.
pub fn fingerprint(relative: &Path, metadata: &Metadata) -> String {
    let modified = metadata.modified().unwrap_or(UNIX_EPOCH);
    let time = modified
        .duration_since(UNIX_EPOCH)
        .unwrap_or_else(|before| before.duration());
    let stamp = format!(
        "\0{} {} {}",
        metadata.len(),
        time.as_secs(),
        time.subsec_nanos()
    );
    files::name_for([&*git::spelling(relative), stamp.as_bytes()].concat())
}

/// False if either file cannot be read.
pub fn have_same_bytes(a: &Path, b: &Path) -> bool {
    let compare = || -> io::Result<bool> {
        let (a, b) = (File::open(a)?, File::open(b)?);
        if a.metadata()?.len() != b.metadata()?.len() {
            return Ok(false);
        }
        let (mut a, mut b) = (BufReader::new(a), BufReader::new(b));
        loop {
            let (next_a, next_b) = (a.fill_buf()?, b.fill_buf()?);
            let length = next_a.len().min(next_b.len());
            if length == 0 || next_a[..length] != next_b[..length] {
                return Ok(next_a.is_empty() && next_b.is_empty());
            }
            a.consume(length);
            b.consume(length);
        }
    };
    compare().unwrap_or(false)
}

/// Where a [`Copier`] may make a hard link, which takes no time and no space.
#[derive(Clone, Copy)]
pub enum Linking<'a> {
    Never,
    /// The source is about to be deleted.
    ToSource,
    /// To the files of this earlier copy that have not changed since.
    ToEarlierCopy(&'a Path),
}

/// Copies between two folders, keeping modes, times and links, and replacing what is in the way.
pub struct Copier<'a> {
    from: &'a Path,
    to: &'a Path,
    linking: Linking<'a>,
}

impl<'a> Copier<'a> {
    pub fn new(from: &'a Path, to: &'a Path) -> Self {
        let linking = Linking::Never;
        Self { from, to, linking }
    }

    pub fn linking(self, linking: Linking<'a>) -> Self {
        Self { linking, ..self }
    }

    /// Copies everything except the paths that `leaves_out` picks, and what is below them.
    pub fn copy_all(&self, leaves_out: impl Fn(&Path) -> bool) -> Result<()> {
        fs::create_dir_all(self.to)?;
        let mut walk = WalkDir::new(self.from).min_depth(1).into_iter();
        while let Some(found) = walk.next().transpose()? {
            let relative = found.path().strip_prefix(self.from)?;
            if !leaves_out(relative) {
                self.place(relative)
                    .with_context(|| format!("cannot copy {}", found.path().display()))?;
            } else if found.file_type().is_dir() {
                walk.skip_current_dir();
            }
        }
        Ok(())
    }

    /// Copies `relative` and the folders above it, but nothing below it.
    pub fn copy(&self, relative: &Path) -> Result<()> {
        fs::create_dir_all(self.to)?;
        let mut steps: Vec<_> = folders_above(relative).collect();
        steps.reverse();
        steps.push(relative);
        for step in steps {
            self.place(step)
                .with_context(|| format!("cannot copy {}", self.from.join(step).display()))?;
        }
        Ok(())
    }

    fn place(&self, relative: &Path) -> io::Result<()> {
        let (source, target) = (
            literal(self.from).join(relative),
            literal(self.to).join(relative),
        );
        let metadata = fs::symlink_metadata(&source)?;
        if let Some(present) = files::optional(fs::symlink_metadata(&target))? {
            if metadata.is_dir() && present.is_dir() || paths::is_same_file(&source, &target) {
                return Ok(());
            }
            delete(&target)?;
        }
        if metadata.is_dir() {
            file::create_private_dir(&target)?;
            set_mode(&target, mode(&metadata) | 0o700)
        } else if metadata.is_symlink() {
            file::copy_link(&source, &target)
        } else if !metadata.is_file() || self.link(relative, &metadata) {
            Ok(())
        } else {
            copy_file(&source, &target, &metadata)
        }
    }

    /// Returns whether a link could stand in for a copy.
    fn link(&self, relative: &Path, metadata: &Metadata) -> bool {
        // Nobody rewrites a git object. Any other file could be changed under its other name.
        let is_git_object = metadata.permissions().readonly()
            && relative
                .components()
                .any(|name| name.as_os_str() == "objects");
        let folder = match self.linking {
            Linking::ToSource
                if file::has_other_names(&self.from.join(relative)).is_ok_and(|has| !has) =>
            {
                self.from
            }
            _ if is_git_object => self.from,
            Linking::ToEarlierCopy(earlier) if is_current(earlier, relative, metadata) => earlier,
            _ => return false,
        };
        fs::hard_link(
            literal(folder).join(relative),
            literal(self.to).join(relative),
        )
        .is_ok()
    }
}

fn is_current(copy: &Path, relative: &Path, original: &Metadata) -> bool {
    matches!(entry(copy, relative), Ok(Some(copied))
        if mode(&copied) == mode(original)
            && fingerprint(relative, &copied) == fingerprint(relative, original))
}

fn copy_file(source: &Path, target: &Path, metadata: &Metadata) -> io::Result<()> {
    // An owner who may not read a file may still give themselves the right.
    let is_closed = mode(metadata) & 0o400 == 0;
    if is_closed {
        set_mode(source, mode(metadata) | 0o400)?;
    }
    let copied = reflink_copy::reflink_or_copy(source, target);
    if is_closed {
        fs::set_permissions(source, metadata.permissions())?;
    }
    copied?;
    let copy = file::open_for_attributes(target)?;
    copy.set_modified(metadata.modified()?)?;
    copy.set_permissions(metadata.permissions())
}

/// Makes `top` and all below it outlast a power cut.
pub fn sync(top: &Path) -> Result<()> {
    let entries: Vec<_> = WalkDir::new(top).into_iter().collect::<Result<_, _>>()?;
    if entries.len() > MOST_SINGLE_SYNCS && file::sync_file_system(top)? {
        return Ok(());
    }
    for entry in entries {
        if !entry.file_type().is_symlink() {
            sync_one(entry.path())?;
        }
    }
    Ok(())
}

/// Makes one file, or the names in one folder, outlast a power cut.
pub fn sync_one(path: &Path) -> Result<()> {
    file::sync(&literal(path)).with_context(|| format!("cannot flush {} to disk", path.display()))
}

/// The bytes in the files at and below `top`, as far as they can be seen.
pub fn size(top: &Path) -> u64 {
    WalkDir::new(top)
        .into_iter()
        .filter_map(|entry| entry.ok()?.metadata().ok())
        .filter(|file| file.is_file())
        .map(|file| file.len())
        .sum()
}

/// Deletes whatever is at `path`, if anything is. It goes on past what it cannot delete, and then
/// fails.
pub fn delete(path: &Path) -> io::Result<()> {
    let path = &*literal(path);
    let Some(metadata) = files::optional(fs::symlink_metadata(path))? else {
        return Ok(());
    };
    if !metadata.is_dir() {
        return files::optional(file::remove(path, &metadata)).map(drop);
    }
    if fs::remove_dir_all(path).is_ok() {
        return Ok(());
    }
    open_up(path);
    let results: Vec<_> = files::list(path)?
        .iter()
        .map(|entry| delete(&entry.path()))
        .collect();
    results.into_iter().collect::<io::Result<()>>()?;
    fs::remove_dir(path)
}

/// Lets us list and empty a folder of our own. Some package caches make theirs read-only.
pub fn open_up(folder: &Path) {
    if let Ok(metadata) = fs::symlink_metadata(folder)
        && mode(&metadata) & 0o700 != 0o700
    {
        // If the folder is somebody else's, the next step fails and says so.
        _ = set_mode(folder, mode(&metadata) | 0o700);
    }
}

/// A hidden neighbour of `root`, on the same file system so that one rename swaps them.
pub fn beside(root: &Path, prefix: &str) -> PathBuf {
    root.with_file_name(format!("{prefix}{}", key(root)))
}

/// A file name that stands for `path`.
pub fn key(path: &Path) -> String {
    files::name_for(git::spelling(path))
}

/// Whether `error` comes from the file system, and is of this kind.
pub fn is_error(error: &anyhow::Error, kind: io::ErrorKind) -> bool {
    error.downcast_ref().map(io::Error::kind) == Some(kind)
}
