//! A lock between treefence processes. The kernel releases the lock of one that is killed.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::files;
use crate::sys::file::{CAN_DELETE_OPEN_FILES, FileId, lock};

/// Held until it is dropped.
pub struct FileLock {
    path: PathBuf,
    file: File,
}

impl FileLock {
    /// Waits until no other process holds the lock called `key` in `folder`.
    pub fn acquire(folder: &Path, key: &[u8]) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let path = folder.join(files::name_for(key));
        loop {
            let file = File::create(&path)?;
            lock(&file)?;
            // The last holder deletes the file, so another process may have locked a new one.
            if files::optional(FileId::of(&path))? == Some(FileId::of_open(&file)?) {
                return Ok(Self { path, file });
            }
        }
    }

    /// A child that has this file open goes on holding the lock if we are killed.
    pub fn share(&self) -> io::Result<File> {
        self.file.try_clone()
    }
}

impl Drop for FileLock {
    fn drop(&mut self) {
        // A file that stays behind is used again.
        if CAN_DELETE_OPEN_FILES {
            _ = fs::remove_file(&self.path);
        }
    }
}
