//! What a new worktree gets besides its tracked files. Each step can run again after a kill.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};

use super::project::Project;
use super::tree::{self, Copier};
use super::{commands, submodules};
use crate::checkout::Checkout;
use crate::{memory, sys};

/// The folders in `linked` become links to the main checkout's. `included` is what `.worktreeinclude` lists in the main checkout.
pub(super) fn furnish(
    project: &Project,
    worktree: &Checkout,
    linked: &[String],
    included: &[PathBuf],
) -> Result<()> {
    add_files(worktree, linked, included)?;
    for script in &project.settings.worktrees.setup {
        commands::run(script, &worktree.root, worktree).context("the worktree's setup failed")?;
    }
    Ok(())
}

/// All of [`furnish`] but the `setup` commands.
pub(super) fn add_files(
    worktree: &Checkout,
    linked: &[String],
    included: &[PathBuf],
) -> Result<()> {
    if let Some(main) = &worktree.main {
        if worktree.git.is_some() {
            add_submodules(main, worktree);
            link_folders(main, &worktree.root, linked)?;
            let copier = Copier::new(main, &worktree.root);
            let mut lacking = included
                .iter()
                .filter(|path| tree::is_free(&worktree.root, path));
            lacking.try_for_each(|path| copier.copy(path))?;
        }
        memory::seed(worktree)?;
    }
    Ok(())
}

/// A submodule that cannot be had leaves the worktree as useful as the client's own, which has
/// none.
pub(super) fn add_submodules(main: &Path, worktree: &Checkout) {
    if let Err(error) = submodules::populate(main, &worktree.root) {
        eprintln!(
            "treefence: a submodule is missing from {}: {error:#}",
            worktree.root.display()
        );
    }
}

fn link_folders(main: &Path, root: &Path, folders: &[String]) -> Result<()> {
    for folder in folders.iter().map(path_clean::clean) {
        let stays_inside = folder
            .components()
            .all(|step| matches!(step, Component::Normal(_)));
        if stays_inside && main.join(&folder).exists() && tree::is_free(root, &folder) {
            let link = root.join(&folder);
            fs::create_dir_all(link.parent().unwrap_or(root))?;
            sys::file::link_to_folder(&main.join(&folder), &link)
                .with_context(|| format!("cannot link {}", link.display()))?;
        }
    }
    Ok(())
}
