//! File systems mounted inside a folder. Deleting the folder would empty them.

use std::path::{Path, PathBuf};

use anyhow::Result;

/// A mount point at or below the resolved `folder`.
#[cfg(target_os = "linux")]
pub fn first_in(folder: &Path) -> Result<Option<PathBuf>> {
    use anyhow::Context;
    use bstr::ByteSlice;

    // A bind mount has the device of its source, so only the kernel's own list shows it.
    let table = std::fs::read("/proc/self/mountinfo").context("cannot list the mounts")?;
    let unescape = |point: &[u8]| {
        let point = point.replace(r"\040", " ").replace(r"\011", "\t");
        super::file::path_from(&point.replace(r"\012", "\n").replace(r"\134", r"\"))
    };
    Ok(table
        .lines()
        .filter_map(|line| line.split_str(" ").nth(4))
        .map(unescape)
        .find(|point| point.starts_with(folder)))
}

/// A mount point at or below the resolved `folder`.
#[cfg(not(target_os = "linux"))]
pub fn first_in(folder: &Path) -> Result<Option<PathBuf>> {
    use std::os::unix::fs::MetadataExt;

    let device = std::fs::metadata(folder.parent().unwrap_or(folder))?.dev();
    // What cannot be entered cannot be emptied either.
    for entry in walkdir::WalkDir::new(folder).into_iter().flatten() {
        if entry.file_type().is_dir() && std::fs::symlink_metadata(entry.path())?.dev() != device {
            return Ok(Some(entry.into_path()));
        }
    }
    Ok(None)
}
