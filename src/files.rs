//! Reading without hanging and writing without tearing.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

/// Settings, definitions and notes are far smaller than this.
const TEXT_LIMIT: u64 = 16 << 20;

/// The bytes of a regular file of at most `limit` bytes.
///
/// An agent chooses many of the paths that we read, so a FIFO or a device is an error and never a wait.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut file = File::options()
        .read(true)
        .custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY)
        .open(path)?;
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
    let mut bytes = vec![0; metadata.len() as usize];
    let length = file.read(&mut bytes)?;
    bytes.truncate(length);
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

/// Gives `path` new contents in one step, creating its folder. A link stays a link and a file keeps its mode.
pub fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let mut target = path.to_path_buf();
    // The kernel's own bound on a chain of links.
    for _ in 0..40 {
        let Ok(next) = fs::read_link(&target) else {
            break;
        };
        target.set_file_name(next);
    }
    let folder = target.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(folder)?;
    if let Some(old) = optional(fs::metadata(&target))? {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(contents)?;
    draft.persist(&target)?;
    Ok(())
}

/// Creates `folder` and its missing parents for their owner alone.
pub fn create_private_dir(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// A file name that stands for `key`, whatever its length and characters. Stable across releases (FNV-1a).
pub fn name_for(key: impl AsRef<[u8]>) -> String {
    let step = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3);
    format!(
        "{:016x}",
        key.as_ref().iter().fold(0xcbf2_9ce4_8422_2325, step)
    )
}
