//! Files: their identity, modes, links and times.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{self as unix, DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// The same for every name of one file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FileId {
    device: u64,
    inode: u64,
}

impl FileId {
    /// A final link is not followed.
    pub fn of(path: &Path) -> io::Result<Self> {
        fs::symlink_metadata(path).map(Self::from)
    }

    pub fn of_open(file: &File) -> io::Result<Self> {
        file.metadata().map(Self::from)
    }

    fn from(metadata: Metadata) -> Self {
        Self {
            device: metadata.dev(),
            inode: metadata.ino(),
        }
    }
}

/// Whether the file at `path` has another name too.
pub fn has_other_names(path: &Path) -> io::Result<bool> {
    Ok(fs::symlink_metadata(path)?.nlink() > 1)
}

/// Opens a file to read. Opening a FIFO or a terminal returns at once.
pub fn open_without_waiting(path: &Path) -> io::Result<File> {
    File::options()
        .read(true)
        .custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY)
        .open(path)
}

/// Options that create a file for its owner alone.
pub fn private_options() -> OpenOptions {
    let mut options = File::options();
    options.mode(0o600);
    options
}

/// Creates `folder` and its missing parents for their owner alone.
pub fn create_private_dir(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Makes temporary files that get the mode of any new file, so that they can take one's place.
pub fn draft_builder() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.permissions(Permissions::from_mode(0o666));
    builder
}

/// The permission bits, as `chmod` has them.
pub fn mode(metadata: &Metadata) -> u32 {
    metadata.mode() & 0o7777
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

/// Unlike the modification time, this cannot be set back, and it covers `chmod` and `mv`.
pub fn changed_at(metadata: &Metadata) -> SystemTime {
    let (seconds, nanoseconds) = (metadata.ctime().unsigned_abs(), metadata.ctime_nsec());
    SystemTime::UNIX_EPOCH + Duration::new(seconds, nanoseconds as u32)
}

pub fn link_to_folder(folder: &Path, link: &Path) -> io::Result<()> {
    unix::symlink(folder, link)
}

/// Makes a link at `copy` that leads where `link` does.
pub fn copy_link(link: &Path, copy: &Path) -> io::Result<()> {
    unix::symlink(fs::read_link(link)?, copy)
}

/// The path that git or one of our records spells with these bytes.
pub fn path_from(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// Makes one file, or the names in one folder, outlast a power cut.
pub fn sync(path: &Path) -> io::Result<()> {
    match File::open(path).and_then(|file| file.sync_all()) {
        // Only a file that can be opened can be flushed by itself.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => rustix::fs::sync(),
        // Some network file systems cannot flush a folder.
        Err(error) if error.kind() == io::ErrorKind::InvalidInput => {}
        other => other?,
    }
    Ok(())
}

/// Flushes the whole file system that holds `path`. Returns false if the system cannot.
#[cfg(target_os = "linux")]
pub fn sync_file_system(path: &Path) -> io::Result<bool> {
    rustix::fs::syncfs(File::open(path)?)?;
    Ok(true)
}

/// Flushes the whole file system that holds `path`. Returns false if the system cannot.
#[cfg(not(target_os = "linux"))]
pub fn sync_file_system(_path: &Path) -> io::Result<bool> {
    Ok(false)
}

/// A file name that changes when the file is written or replaced.
pub fn stamp(path: &Path) -> io::Result<String> {
    let file = fs::metadata(path)?;
    let (inode, size) = (file.ino(), file.len());
    let (seconds, nanoseconds) = (file.mtime(), file.mtime_nsec());
    Ok(format!("{inode}-{size}-{seconds}.{nanoseconds}"))
}

/// Opens a file so that its times and permissions can be set.
pub fn open_for_attributes(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// Waits until no other process has locked `file`, and locks it until it is closed.
pub fn lock(file: &File) -> io::Result<()> {
    file.lock()
}

pub const CAN_DELETE_OPEN_FILES: bool = true;

/// Deletes anything but a folder. What a link leads to is not touched.
pub fn remove(path: &Path, _metadata: &Metadata) -> io::Result<()> {
    fs::remove_file(path)
}

pub fn move_folder(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}
