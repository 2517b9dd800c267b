//! Keeping ssh working inside a user namespace.
//!
//! Root's files seem to be nobody's there, and ssh rejects the user's config, and any included
//! file, unless it is root's or the user's. So each such file is covered with a copy that the user
//! owns.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::mount::mount_bind;
use rustix::process::geteuid;

use crate::path::pattern;
use crate::{dirs, files};

/// ssh's own bound on includes within includes.
const DEPTH: u32 = 16;

pub fn adopt_config() {
    follow(
        Path::new("/etc/ssh/ssh_config"),
        Path::new("/etc/ssh"),
        DEPTH,
    );
    if let Some(folder) = dirs::home().map(|home| home.join(".ssh")) {
        adopt(&folder.join("config"), &folder, DEPTH);
    }
}

fn adopt(file: &Path, base: &Path, depth: u32) {
    let is_foreign = fs::metadata(file).is_ok_and(|metadata| metadata.uid() != geteuid().as_raw());
    if is_foreign && let Err(error) = cover_with_copy(file) {
        tracing::warn!(%error, "ssh may reject {}", file.display());
    }
    follow(file, base, depth);
}

/// Adopts what `file` includes. A relative path counts from `base`.
fn follow(file: &Path, base: &Path, depth: u32) {
    if depth == 0 {
        return;
    }
    let text = files::read_text(file).unwrap_or_default();
    for mut words in text.lines().map(str::split_whitespace) {
        if words
            .next()
            .is_some_and(|keyword| keyword.eq_ignore_ascii_case("include"))
        {
            let included = words.flat_map(|word| matching(&base.join(word.trim_matches('"'))));
            included.for_each(|file| adopt(&file, base, depth - 1));
        }
    }
}

/// The files that fit a wildcard in the last part of `path`.
fn matching(path: &Path) -> Vec<PathBuf> {
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
        return Vec::new();
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let fits = |entry: &fs::DirEntry| {
        pattern::matches(
            &name.to_string_lossy(),
            &entry.file_name().to_string_lossy(),
        )
    };
    entries.filter(fits).map(|entry| entry.path()).collect()
}

/// The mount keeps the copy alive after its name is gone.
fn cover_with_copy(file: &Path) -> io::Result<()> {
    let mut copy = tempfile::NamedTempFile::new()?;
    copy.write_all(&fs::read(file)?)?;
    Ok(mount_bind(copy.path(), file)?)
}
