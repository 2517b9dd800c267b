//! The ignored memory that `.worktreeinclude` leaves out.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::notes::{self, Notes};
use super::scope::CHECKOUT_FOLDERS;
use crate::git::{self, Git};
use crate::sys::file::path_from;

/// The lines to add to `.worktreeinclude` for the ignored memory of `main` that the client's own
/// worktrees would lack.
///
/// `included` is what `.worktreeinclude` copies now.
pub fn missing_includes(main: &Path, included: &[PathBuf]) -> Result<Vec<String>> {
    let notes = Notes::in_main(main).readable;
    let not_included = notes
        .keys()
        .filter(|path| !included.iter().any(|file| file == *path));
    let ignored = Git::hookless(main)
        .args(["check-ignore", "-z", "--stdin"])
        .stdin_paths(not_included.filter(|path| notes::is_reached_without_links(main, path)))?
        .query()?
        .unwrap_or_default();
    let misses_any =
        |folder: &&str| git::records(&ignored).any(|path| path_from(path).starts_with(folder));
    Ok(CHECKOUT_FOLDERS
        .into_iter()
        .filter(misses_any)
        .map(|folder| format!("{folder}/"))
        .collect())
}
