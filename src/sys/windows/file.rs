//! Files: their identity, modes, links and times.
//!
//! A new file takes its access rights from its folder, and a user's profile is private already.
//! Of a mode, only the owner's right to write has a counterpart.

use std::fs::{self, File, Metadata, OpenOptions};
use std::os::windows::fs::{self as windows, FileTypeExt, MetadataExt, OpenOptionsExt};
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, io, thread};

use winapi_util::file::information;
use windows_sys::Win32::Foundation::ERROR_SHARING_VIOLATION;
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT, FILE_READ_ATTRIBUTES,
    FILE_WRITE_ATTRIBUTES, LOCKFILE_EXCLUSIVE_LOCK, LockFileEx,
};
use windows_sys::Win32::System::IO::OVERLAPPED;

use super::path::{canonicalize, link_target};

/// Virus scanners and indexers hold a new file for a moment.
const RETRY_MILLISECONDS: [u64; 5] = [20, 50, 100, 300, 1000];

/// The same for every name of one file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FileId {
    volume: u64,
    index: u64,
}

impl FileId {
    /// A final link is not followed.
    pub fn of(path: &Path) -> io::Result<Self> {
        Self::of_open(&open_entry(path, FILE_READ_ATTRIBUTES)?)
    }

    pub fn of_open(file: &File) -> io::Result<Self> {
        let found = information(file)?;
        Ok(Self {
            volume: found.volume_serial_number(),
            index: found.file_index(),
        })
    }
}

/// Opens a file, a folder or a link itself. Access to attributes works on a file in use too.
fn open_entry(path: &Path, access: u32) -> io::Result<File> {
    File::options()
        .access_mode(access)
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT)
        .open(path)
}

/// A file name that changes when the file is written or replaced.
pub fn stamp(path: &Path) -> io::Result<String> {
    let file = open_entry(path, FILE_READ_ATTRIBUTES)?;
    let (index, metadata) = (FileId::of_open(&file)?.index, file.metadata()?);
    let (size, time) = (metadata.len(), metadata.last_write_time());
    Ok(format!("{index}-{size}-{time}"))
}

/// Whether the file at `path` has another name too.
pub fn has_other_names(path: &Path) -> io::Result<bool> {
    Ok(information(open_entry(path, FILE_READ_ATTRIBUTES)?)?.number_of_links() > 1)
}

/// Opens a file or a folder to read.
pub fn open_without_waiting(path: &Path) -> io::Result<File> {
    File::options()
        .read(true)
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
        .open(path)
}

/// Opens a file so that its times and permissions can be set.
pub fn open_for_attributes(path: &Path) -> io::Result<File> {
    open_entry(path, FILE_READ_ATTRIBUTES | FILE_WRITE_ATTRIBUTES)
}

/// Waits until no other process has locked `file`, and locks it until it is closed.
pub fn lock(file: &File) -> io::Result<()> {
    // A lock keeps readers out too, so it covers one byte far past the end.
    let mut range = OVERLAPPED::default();
    range.Anonymous.Anonymous.OffsetHigh = 1 << 30;
    let handle = file.as_raw_handle();
    // SAFETY: the handle is open and synchronous, so `range` is not used after the call.
    if unsafe { LockFileEx(handle, LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &mut range) } == 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(())
}

/// Some file systems keep the name of a deleted file unusable until its last handle is closed.
pub const CAN_DELETE_OPEN_FILES: bool = false;

/// Options that create a file with the rights of its folder.
pub fn private_options() -> OpenOptions {
    File::options()
}

/// Creates `folder` and its missing parents, with the rights of the folder above them.
pub fn create_private_dir(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)
}

/// Makes temporary files that get the rights of any new file, so that they can take one's place.
pub fn draft_builder() -> tempfile::Builder<'static, 'static> {
    tempfile::Builder::new()
}

/// The permission bits, as `chmod` would have them.
pub fn mode(metadata: &Metadata) -> u32 {
    if metadata.is_dir() {
        0o755
    } else if metadata.permissions().readonly() {
        0o444
    } else {
        0o644
    }
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = fs::symlink_metadata(path)?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    fs::set_permissions(path, permissions)
}

/// A copy keeps the modification time of its source, but has a creation time of its own.
pub fn changed_at(metadata: &Metadata) -> SystemTime {
    let latest = metadata.modified().ok().max(metadata.created().ok());
    latest.unwrap_or(SystemTime::UNIX_EPOCH)
}

/// A junction, since a symbolic link needs a privilege.
pub fn link_to_folder(folder: &Path, link: &Path) -> io::Result<()> {
    junction::create(folder, link)
}

/// Makes a link at `copy` that leads where `link` does.
pub fn copy_link(link: &Path, copy: &Path) -> io::Result<()> {
    let target = fs::read_link(link)?;
    if !fs::symlink_metadata(link)?.file_type().is_symlink_dir() {
        return windows::symlink_file(target, copy);
    }
    windows::symlink_dir(&target, copy).or_else(|error| match link_target(link) {
        Some(folder) if folder.is_absolute() => link_to_folder(&folder, copy),
        _ => Err(error),
    })
}

/// Deletes anything but a folder. What a link or a junction leads to is not touched.
pub fn remove(path: &Path, metadata: &Metadata) -> io::Result<()> {
    if metadata.file_type().is_symlink_dir() {
        return fs::remove_dir(path);
    }
    let removed = fs::remove_file(path);
    // Not every file system deletes a read-only file, such as a git object.
    if removed.is_err() && metadata.is_file() && metadata.permissions().readonly() {
        set_mode(path, 0o600)?;
        return fs::remove_file(path);
    }
    removed
}

/// Renames a folder. That fails while any process stands in it or has a file there open.
pub fn move_folder(from: &Path, to: &Path) -> io::Result<()> {
    let here = env::current_dir().and_then(|here| canonicalize(&here));
    if let Some(parent) = from.parent()
        && here.is_ok_and(|here| here.starts_with(from))
    {
        env::set_current_dir(parent)?;
    }
    for pause in RETRY_MILLISECONDS {
        match fs::rename(from, to) {
            Err(error) if is_in_use(&error) => thread::sleep(Duration::from_millis(pause)),
            done => return done,
        }
    }
    fs::rename(from, to).map_err(|error| {
        let message = format!("close the programs that use it, and try again: {error}");
        io::Error::new(error.kind(), message)
    })
}

fn is_in_use(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::PermissionDenied
        || error.raw_os_error() == Some(ERROR_SHARING_VIOLATION as i32)
}

/// The path that git or one of our records spells with these bytes.
pub fn path_from(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

/// Makes one file, or the names in one folder, outlast a power cut.
pub fn sync(path: &Path) -> io::Result<()> {
    // NTFS keeps a journal of names.
    if path.is_dir() {
        return Ok(());
    }
    match File::options().write(true).open(path) {
        // Only a file that can be written can be flushed.
        Err(error) if is_in_use(&error) => Ok(()),
        opened => opened?.sync_all(),
    }
}

/// Only an administrator can flush a whole volume, so this returns false.
pub fn sync_file_system(_path: &Path) -> io::Result<bool> {
    Ok(false)
}
