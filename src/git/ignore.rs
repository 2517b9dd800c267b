//! What git ignores.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use super::Git;
use crate::files;

/// Whether git ignores `relative` in the checkout at `root`.
pub fn ignores(root: &Path, relative: &str) -> Result<bool> {
    Git::hookless(root)
        .args(["check-ignore", "-q", "--", relative])
        .says_yes()
}

/// Makes git ignore `relative` in every checkout of the repository, without touching a tracked
/// file.
pub fn exclude(root: &Path, common_dir: &Path, relative: &str) -> Result<()> {
    if ignores(root, relative).unwrap_or(false) {
        return Ok(());
    }
    let path = common_dir.join("info/exclude");
    let mut patterns = files::optional(fs::read(&path))?.unwrap_or_default();
    let line = format!("/{relative}");
    if patterns
        .split(|byte| *byte == b'\n')
        .any(|known| known == line.as_bytes())
    {
        return Ok(());
    }
    if !patterns.is_empty() && !patterns.ends_with(b"\n") {
        patterns.push(b'\n');
    }
    writeln!(patterns, "{line}")?;
    files::replace(&path, &patterns).with_context(|| format!("cannot write {}", path.display()))
}
