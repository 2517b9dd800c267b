//! `.worktreeinclude`: the ignored files that each new worktree gets a copy of.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::checkout::AGENT_WORKTREES;
use crate::files;
use crate::git::{self, Git};
use crate::sys::file::path_from;

/// The files of the checkout at `root` that `.worktreeinclude` lists and git ignores, relative to
/// `root`.
pub fn included_files(root: &Path) -> Result<Vec<PathBuf>> {
    let list = root.join(".worktreeinclude");
    let patterns = files::optional(files::read_text(&list))
        .with_context(|| format!("cannot read {}", list.display()))?;
    let Some(patterns) = patterns else {
        return Ok(Vec::new());
    };
    // Git applies the patterns, so that they mean exactly what they would in a `.gitignore`.
    let mut decoded = tempfile::NamedTempFile::new()?;
    decoded.write_all(patterns.as_bytes())?;
    let listed =
        Git::hookless(root).args(["ls-files", "-z", "--others", "--ignored", "--exclude-from"]);
    let mut listed = listed.arg(decoded.path()).paths()?;
    // A final slash marks another checkout.
    listed.retain(|path| {
        !path.as_os_str().as_encoded_bytes().ends_with(b"/") && !path.starts_with(AGENT_WORKTREES)
    });
    // `./` keeps a name that starts with a colon from being read as a pathspec.
    let ignored = Git::hookless(root).args(["check-ignore", "-z", "--stdin", "--no-index"]);
    let ignored = ignored
        .stdin_paths(listed.iter().map(|path| Path::new(".").join(path)))?
        .query()?
        .unwrap_or_default();
    Ok(git::records(&ignored)
        .map(|path| path_clean::clean(path_from(path)))
        .collect())
}
