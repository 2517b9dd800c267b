//! Where a client works, which decides the definitions and the memory that it finds.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::checkout::{Checkout, copies, paths};
use crate::dirs;

pub struct Workspace<'a> {
    pub(super) cwd: PathBuf,
    pub(super) checkout: Option<&'a Checkout>,
}

impl<'a> Workspace<'a> {
    /// `checkout` is the one around `cwd`.
    pub fn new(cwd: &Path, checkout: Option<&'a Checkout>) -> Self {
        Self {
            cwd: paths::resolve(cwd),
            checkout,
        }
    }

    /// The main checkout, or the working directory outside a repository.
    pub fn project(&self) -> &Path {
        self.checkout.map_or(&self.cwd, Checkout::project)
    }

    /// The project's worktrees and copies, by path.
    pub fn worktrees(&self) -> Result<Vec<Checkout>> {
        let is_copied_from_here = |copy: &Checkout| {
            copy.main
                .as_ref()
                .is_some_and(|main| self.cwd.starts_with(main))
        };
        let mut worktrees = match self.checkout {
            Some(checkout) => checkout.worktrees()?,
            None => copies::all()
                .into_iter()
                .map(Checkout::from)
                .filter(is_copied_from_here)
                .collect(),
        };
        worktrees.sort_by(|a, b| a.root.cmp(&b.root));
        Ok(worktrees)
    }

    /// The folders whose `.claude` the client may be using, the likeliest first. The client uses
    /// the folder that it was started in.
    pub(super) fn project_dirs(&self) -> Vec<PathBuf> {
        let home = dirs::home().map(|home| paths::resolve(&home));
        let is_inside = |folder: &Path| match self.checkout {
            Some(checkout) => folder.starts_with(&checkout.root),
            None => {
                home.as_ref().is_none_or(|home| !home.starts_with(folder)) || folder == self.cwd
            }
        };
        let started_in =
            env::var_os("CLAUDE_PROJECT_DIR").map(|folder| paths::resolve(folder.as_ref()));
        let mut project_dirs: Vec<_> = started_in
            .into_iter()
            .filter(|folder| is_inside(folder))
            .collect();
        for folder in self.cwd.ancestors().take_while(|folder| is_inside(folder)) {
            if !project_dirs.iter().any(|known| known == folder) {
                project_dirs.push(folder.to_path_buf());
            }
        }
        project_dirs
    }

    /// Like [`Self::project_dirs`], but in a worktree it gives the main checkout.
    pub(super) fn main_project_dirs(&self) -> Vec<PathBuf> {
        match self.checkout {
            Some(checkout) if checkout.is_worktree() && checkout.main.is_some() => {
                vec![self.project().to_path_buf()]
            }
            _ => self.project_dirs(),
        }
    }

    /// The places from which a path in a note should be relative, the innermost first.
    pub(super) fn roots(&self) -> Vec<&Path> {
        let Some(checkout) = self.checkout else {
            return Vec::new();
        };
        let mut roots = vec![checkout.root.as_path()];
        roots.extend(checkout.main.as_deref());
        roots
    }
}
