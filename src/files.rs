//! Reading without hanging and writing without tearing.

use std::fs::{self, DirEntry};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::sys;
pub use crate::sys::file::create_private_dir;

/// Settings, definitions and notes are far smaller than this.
const TEXT_LIMIT: u64 = 16 << 20;

/// The bytes of a regular file of at most `limit` bytes.
///
/// An agent chooses many of the paths that we read, so a FIFO or a device is an error and never a
/// wait.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let file = sys::file::open_without_waiting(path)?;
    let metadata = file.metadata()?;
    if metadata.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    if !metadata.is_file() {
        return Err(io::Error::new(
            io::ErrorKind::InvalidInput,
            "not a regular file",
        ));
    }
    if metadata.len() > limit {
        return Err(io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("larger than {limit} bytes"),
        ));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    file.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A file that a person wrote, decoded as its byte order mark says.
pub fn read_text(path: &Path) -> io::Result<String> {
    Ok(encoding_rs::UTF_8
        .decode(&read(path, TEXT_LIMIT)?)
        .0
        .into_owned())
}

/// Turns "there is no such file" into `None`.
pub fn optional<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error)
            if matches!(
                error.kind(),
                io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
            ) =>
        {
            Ok(None)
        }
        other => other.map(Some),
    }
}

pub fn list(folder: &Path) -> io::Result<Vec<DirEntry>> {
    fs::read_dir(folder)?.collect()
}

/// Like [`list`], where a folder that does not exist is empty.
pub fn list_if_any(folder: &Path) -> anyhow::Result<Vec<DirEntry>> {
    let entries =
        optional(list(folder)).with_context(|| format!("cannot list {}", folder.display()))?;
    Ok(entries.unwrap_or_default())
}

/// Whether a write must survive a power cut once it has returned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    Cached,
    Synced,
}

/// Gives `path` new contents in one step, creating its folder. A link stays a link and a file keeps
/// its mode.
pub fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let target = final_target(path);
    rename_into_place(folder_of(&target), &target, contents, Durability::Cached)
}

/// Like [`replace`], with the draft in `drafts` if that is on the same file system, so that a kill
/// leaves nothing beside `path`.
pub fn replace_from(
    drafts: &Path,
    path: &Path,
    contents: &[u8],
    durability: Durability,
) -> io::Result<()> {
    let target = final_target(path);
    match rename_into_place(drafts, &target, contents, durability) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
            rename_into_place(folder_of(&target), &target, contents, durability)
        }
        done => done,
    }
}

fn rename_into_place(
    drafts: &Path,
    target: &Path,
    contents: &[u8],
    durability: Durability,
) -> io::Result<()> {
    fs::create_dir_all(folder_of(target))?;
    let mut draft = sys::file::draft_builder().tempfile_in(sys::path::literal(drafts))?;
    if let Some(old) = optional(fs::metadata(target))? {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(contents)?;
    if durability == Durability::Synced {
        draft.as_file().sync_all()?;
    }
    draft.persist(sys::path::literal(target))?;
    if durability == Durability::Synced {
        sys::file::sync(folder_of(target))?;
    }
    Ok(())
}

fn final_target(path: &Path) -> PathBuf {
    let mut target = path.to_path_buf();
    // The kernel's own bound on a chain of links.
    for _ in 0..40 {
        let Ok(next) = fs::read_link(&target) else {
            break;
        };
        target.set_file_name(next);
    }
    target
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new("."))
}

/// Makes a file its owner's alone, and syncs it and its folder.
pub fn seal(path: &Path) -> io::Result<()> {
    sys::file::set_mode(path, 0o600)?;
    sys::file::sync(path)?;
    sys::file::sync(folder_of(path))
}

/// Deletes a text file and returns what it held. Of several processes that try at once, one gets
/// it.
pub fn take(path: &Path) -> String {
    let taken = path.with_extension(std::process::id().to_string());
    if fs::rename(path, &taken).is_err() {
        return String::new();
    }
    let text = read_text(&taken).unwrap_or_default();
    _ = fs::remove_file(&taken);
    text
}

/// A file name that stands for `key`, whatever its length and characters. Stable across releases
/// (FNV-1a).
pub fn name_for(key: impl AsRef<[u8]>) -> String {
    let step = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3);
    format!(
        "{:016x}",
        key.as_ref().iter().fold(0xcbf2_9ce4_8422_2325, step)
    )
}
