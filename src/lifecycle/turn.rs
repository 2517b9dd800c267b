//! Taking turns with other treefence processes. The kernel ends the turn of one that is killed.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::files;

pub(super) struct Turn {
    path: PathBuf,
    _locked: File,
}

impl Turn {
    /// Waits until nobody else has a turn on `key`.
    pub fn wait(folder: &Path, key: &[u8]) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let path = folder.join(files::name_for(key));
        loop {
            let file = File::create(&path)?;
            file.lock()?;
            // The last holder has deleted the file that we waited on, and a newcomer may hold its successor.
            if files::optional(fs::metadata(&path))?.map(|now| now.ino())
                == Some(file.metadata()?.ino())
            {
                return Ok(Self {
                    path,
                    _locked: file,
                });
            }
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        // A file that stays behind is merely used again.
        _ = fs::remove_file(&self.path);
    }
}
