//! The questions that the walk asks of a file system, and the real one's answers.

use std::borrow::Cow;
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{fs, io};

use crate::path::{HOST_IS_WINDOWS, from_native, to_native};
use crate::{files, limits, sys};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Missing,
    File,
    Dir,
    Link,
    /// The path is not fully known, or an earlier program may have made it.
    Unknown,
}

/// All paths are absolute, and in the machine's spelling.
pub trait FileSystem: Debug {
    /// What is at `path`, without following a link at its end. `None` if nothing is.
    fn kind(&self, path: &str) -> Option<FileKind>;
    /// The folder's entries, in any order.
    fn list(&self, folder: &str) -> io::Result<Vec<(Rc<str>, FileKind)>>;
    fn link_target(&self, path: &Path) -> Option<PathBuf>;
    /// On Windows, the path with the case and the long names that it has on disk.
    fn stored_spelling(&self, path: &str) -> Option<String>;
    /// A regular file of a script's size.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;
}

#[derive(Debug)]
pub struct RealFileSystem;

impl FileSystem for RealFileSystem {
    fn kind(&self, path: &str) -> Option<FileKind> {
        Some(kind_of(
            fs::symlink_metadata(on_disk(path)).ok()?.file_type(),
        ))
    }

    fn list(&self, folder: &str) -> io::Result<Vec<(Rc<str>, FileKind)>> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(on_disk(folder))? {
            let entry = entry?;
            // An entry without a type has just been deleted.
            if let Ok(file_type) = entry.file_type() {
                let name: Rc<str> = entry.file_name().to_string_lossy().into();
                entries.push((name, kind_of(file_type)));
            }
        }
        Ok(entries)
    }

    fn link_target(&self, path: &Path) -> Option<PathBuf> {
        fs::read_link(on_disk(&path.to_string_lossy())).ok()
    }

    fn stored_spelling(&self, path: &str) -> Option<String> {
        Some(from_native(&fs::canonicalize(on_disk(path)).ok()?).into_owned())
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        files::read(&on_disk(path), limits::SCRIPT_BYTES)
    }
}

/// Git Bash can make a file called `nul`, which must not be taken for the device.
fn on_disk(path: &str) -> Cow<'_, Path> {
    if !HOST_IS_WINDOWS {
        return Path::new(path).into();
    }
    sys::path::literal(&to_native(path)).into_owned().into()
}

fn kind_of(file_type: fs::FileType) -> FileKind {
    if file_type.is_dir() {
        FileKind::Dir
    } else if file_type.is_symlink() {
        FileKind::Link
    } else {
        FileKind::File
    }
}
