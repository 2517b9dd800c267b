//! What a worktree is called, and which one a person means by a name.

use std::path::{Path, PathBuf};

use anyhow::{Error, anyhow};

use super::{Checkout, paths};

/// A name as it was given on a command line.
pub struct GivenName {
    text: String,
    folder: String,
    path: PathBuf,
}

/// How a name fits a worktree, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Name,
    Path,
    Branch,
    StartOfName,
}

impl GivenName {
    /// `path` is where `text` leads if it is taken for a path.
    pub fn new(text: &str, path: PathBuf) -> Self {
        let folder = folder_for(text);
        Self {
            text: text.into(),
            folder,
            path,
        }
    }

    pub fn from_here(text: &str) -> Self {
        Self::new(text, paths::resolve(text.as_ref()))
    }

    /// `branch` is asked only if it matters.
    pub fn fit(&self, root: &Path, branch: impl FnOnce() -> Option<String>) -> Option<Fit> {
        let name = root.file_name().unwrap_or_default().to_string_lossy();
        if name == self.folder {
            Some(Fit::Name)
        } else if paths::same(root, &self.path) {
            Some(Fit::Path)
        } else if branch().as_deref() == Some(&self.text) {
            Some(Fit::Branch)
        } else if name.starts_with(&self.folder) {
            Some(Fit::StartOfName)
        } else {
            None
        }
    }

    /// The worktrees that it fits best, and how.
    pub fn among<'w>(
        &self,
        worktrees: impl IntoIterator<Item = &'w Checkout>,
    ) -> Option<(Fit, Vec<&'w Checkout>)> {
        best(worktrees, |worktree| {
            self.fit(&worktree.root, || worktree.branch())
        })
    }

    pub fn ambiguous(&self, names: impl IntoIterator<Item = String>) -> Error {
        let names = Vec::from_iter(names).join(", ");
        anyhow!(
            "{} could mean any of {names}; give more of the name",
            self.text
        )
    }
}

/// The candidates with the best fit. `None` if none fits.
pub fn best<T>(
    candidates: impl IntoIterator<Item = T>,
    fit: impl Fn(&T) -> Option<Fit>,
) -> Option<(Fit, Vec<T>)> {
    let fitting = candidates
        .into_iter()
        .filter_map(|it| Some((fit(&it)?, it)));
    let mut fitting: Vec<_> = fitting.collect();
    let best = fitting.iter().map(|(fit, _)| *fit).min()?;
    fitting.retain(|(fit, _)| *fit == best);
    Some((best, fitting.into_iter().map(|(_, it)| it).collect()))
}

/// The folder that Claude Code gives a worktree called `name`.
pub fn folder_for(name: &str) -> String {
    name.replace('/', "+")
}

/// What `worktree` is called on the command line: the name of its folder.
pub fn name_of(worktree: &Checkout) -> String {
    let name = worktree.root.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}
