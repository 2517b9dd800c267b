//! The rules on git's shared state. They go by who owns a thing, and ban no command as such.

use std::path::{Path, PathBuf};

use super::cause::Cause;
use super::places::Places;
use super::remotes;
use super::stash::Stash;
use crate::checkout::{AGENT_WORKTREES, GitDirs, Place, Territory, paths};
use crate::effect::{GitChange, Origin};

pub struct GitRules<'a> {
    territory: &'a Territory<'a>,
    pub stash: Stash,
}

impl<'a> GitRules<'a> {
    pub fn new(territory: &'a Territory) -> Self {
        Self {
            territory,
            stash: Stash::default(),
        }
    }

    /// What is wrong with `change`. A worktree that it may add is noted in `places`.
    pub fn cause(
        &mut self,
        places: &mut Places,
        repository: &Path,
        change: &GitChange,
        origin: &Origin,
    ) -> Option<Cause> {
        let is_ours = self
            .territory
            .common_dir()
            .is_some_and(|common| paths::same(common, repository));
        match change {
            GitChange::Checkout {
                root,
                git_dir,
                leaves,
            } => {
                if is_ours {
                    self.stash.note_tree(*leaves);
                }
                [root, git_dir]
                    .into_iter()
                    .map(|path| places.of(path))
                    .find(Place::is_protected)
                    .map(Cause::Checkout)
            }
            GitChange::Unknown(error) => Some(Cause::Failure(error.clone())),
            // Such as a submodule of the main checkout.
            _ if !is_ours => match places.of(repository) {
                place if place.is_protected() => Some(Cause::Checkout(place)),
                _ => None,
            },
            GitChange::Branch(wanted) => {
                let mut held = self.branches_elsewhere().into_iter();
                let (name, holder) =
                    held.find(|(name, _)| wanted.as_ref().is_none_or(|wanted| wanted == name))?;
                Some(Cause::Branch { name, holder })
            }
            GitChange::Stash(change) if self.stash.is_alternative(change, origin) => None,
            GitChange::Stash(change) => {
                let elsewhere = self.branches_elsewhere();
                self.stash.apply(repository, change, origin, |branch| {
                    elsewhere.iter().any(|(name, _)| name == branch)
                })
            }
            GitChange::AddRemote(name) => {
                places.added_remotes.push(name.clone());
                None
            }
            GitChange::Truncate => Some(Cause::Truncate),
            GitChange::Config(key) if remotes::owns_key(self.territory.worktree, key) => None,
            GitChange::Config(key) => Some(Cause::Config(key.clone())),
            GitChange::InstallHooks => Some(Cause::Hooks),
            GitChange::AddWorktree(root) => {
                if self.may_hold_new_worktree(root, places.of(root)) {
                    places.added_worktrees.push(root.clone());
                }
                None
            }
            GitChange::PruneWorktrees => {
                let is_locked = |git: &GitDirs| git.own.join("locked").exists();
                let mut siblings = self.territory.siblings().iter();
                let stale = siblings.find(|sibling| {
                    !sibling.exists() && !sibling.git.as_ref().is_some_and(is_locked)
                })?;
                Some(Cause::Prune(stale.root.clone()))
            }
        }
    }

    /// Each branch that another checkout has checked out, with that checkout.
    fn branches_elsewhere(&self) -> Vec<(String, PathBuf)> {
        let worktree = self.territory.worktree;
        let is_bare =
            worktree.main.is_none() && worktree.git.as_ref().is_some_and(|git| git.is_bare());
        let mut branches = Vec::new();
        if !is_bare && let Some(branch) = worktree.main_branch() {
            branches.push((branch, worktree.project().to_path_buf()));
        }
        for sibling in self.territory.siblings() {
            if let Some(branch) = sibling.branch() {
                branches.push((branch, sibling.root.clone()));
            }
        }
        branches
    }

    /// A new worktree may go in an unprotected place, or beside the other worktrees in main.
    fn may_hold_new_worktree(&self, root: &Path, place: Place) -> bool {
        let worktree = self.territory.worktree;
        let is_beside = root.parent() == worktree.root.parent()
            || root.starts_with(worktree.project().join(AGENT_WORKTREES));
        match place {
            Place::Main(_) => is_beside && !root.exists(),
            // Git takes only a new or empty folder, so no other checkout can lie below it.
            place => {
                !place.is_protected()
                    && root
                        .read_dir()
                        .map_or(true, |mut entries| entries.next().is_none())
            }
        }
    }
}
