//! File systems mounted inside a folder.

use std::path::{Path, PathBuf};

use anyhow::Result;

/// A volume is mounted by a junction. That counts as a link, so deleting never enters it.
pub fn first_in(_folder: &Path) -> Result<Option<PathBuf>> {
    Ok(None)
}
