//! Whose a path is, as seen from one worktree.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::{Checkout, GitDirs, paths};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    Own,
    Outside,
    /// These three hold the top of the place.
    Main(PathBuf),
    Sibling(PathBuf),
    /// The git dir that all checkouts share.
    SharedGit(PathBuf),
}

pub struct Territory<'a> {
    pub worktree: &'a Checkout,
    /// A worktree that is gone owns nothing.
    is_lost: bool,
    /// Whether another worktree is a scratch one, made from this one.
    is_scratch: Box<dyn Fn(&Checkout) -> bool + 'a>,
    /// Listing them takes time in proportion to their number, so an ordinary call never does.
    owned_and_siblings: OnceCell<(Vec<Checkout>, Vec<Checkout>)>,
}

impl<'a> Territory<'a> {
    pub fn new(
        worktree: &'a Checkout,
        is_lost: bool,
        is_scratch: impl Fn(&Checkout) -> bool + 'a,
    ) -> Self {
        Self {
            worktree,
            is_lost,
            is_scratch: Box::new(is_scratch),
            owned_and_siblings: OnceCell::new(),
        }
    }

    /// The innermost checkout or git dir around the resolved `path` decides.
    pub fn place(&self, path: &Path) -> Place {
        path.ancestors()
            .find_map(|folder| self.place_at(folder))
            .unwrap_or(Place::Outside)
    }

    /// A protected place that lies below `folder`.
    pub fn protected_below(&self, folder: &Path) -> Option<Place> {
        let is_below = |top: &&Path| paths::below(top, folder).is_some();
        let main = self
            .worktree
            .main
            .as_deref()
            .filter(is_below)
            .map(|main| Place::Main(main.into()));
        let git = || {
            self.common_dir()
                .filter(is_below)
                .map(|common| Place::SharedGit(common.into()))
        };
        let sibling = || {
            self.siblings()
                .iter()
                .map(|sibling| sibling.root.as_path())
                .filter(is_below)
                .find(|root| root.exists())
        };
        main.or_else(git).or_else(|| {
            folder
                .is_dir()
                .then(sibling)
                .flatten()
                .map(|root| Place::Sibling(root.into()))
        })
    }

    /// The repository's other worktrees, less the scratch ones.
    pub fn siblings(&self) -> &[Checkout] {
        &self.owned_and_siblings().1
    }

    /// This worktree and its scratch ones.
    pub fn owned(&self) -> &[Checkout] {
        &self.owned_and_siblings().0
    }

    fn owned_and_siblings(&self) -> &(Vec<Checkout>, Vec<Checkout>) {
        self.owned_and_siblings.get_or_init(|| {
            self.worktree
                .worktrees()
                .into_iter()
                .partition(|other| self.owns(other))
        })
    }

    pub fn common_dir(&self) -> Option<&'a Path> {
        self.worktree.git.as_ref().map(|git| git.common.as_path())
    }

    fn owns(&self, other: &Checkout) -> bool {
        let inside = paths::below(&other.root, &self.worktree.root);
        // The client's own worktrees are other agents', wherever they lie.
        inside.is_some_and(|inside| !inside.starts_with(super::AGENT_WORKTREES))
            || (self.is_scratch)(other)
    }

    fn place_at(&self, folder: &Path) -> Option<Place> {
        let is = |other: &Path| paths::same(folder, other);
        if is(&self.worktree.root) {
            return (!self.is_lost).then_some(Place::Own);
        }
        if self.worktree.main.as_deref().is_some_and(is) {
            return Some(Place::Main(folder.into()));
        }
        let Some(GitDirs { own, common }) = &self.worktree.git else {
            return self
                .siblings()
                .iter()
                .any(|copy| is(&copy.root))
                .then(|| Place::Sibling(folder.into()));
        };
        if is(own) {
            return Some(Place::Own);
        }
        if is(common) {
            return Some(Place::SharedGit(folder.into()));
        }
        if folder
            .parent()
            .is_none_or(|parent| parent != common.join("worktrees"))
        {
            let git = GitDirs::of(folder)
                .ok()
                .flatten()
                .filter(|git| paths::same(&git.common, common));
            // A link to a checkout is not that checkout.
            let git = git.filter(|_| !folder.is_symlink())?;
            if !git.is_linked() {
                return (!git.is_bare()).then(|| Place::Main(folder.into()));
            }
            let other = Checkout {
                root: folder.into(),
                main: self.worktree.main.clone(),
                git: Some(git),
            };
            return Some(if self.owns(&other) {
                Place::Own
            } else {
                Place::Sibling(other.root)
            });
        }
        // Another worktree's git dir belongs to whoever owns that worktree.
        let git = GitDirs {
            own: folder.into(),
            common: common.clone(),
        };
        let other = Checkout {
            root: git.registered_root()?,
            main: self.worktree.main.clone(),
            git: Some(git),
        };
        self.owns(&other).then_some(Place::Own)
    }
}

impl Place {
    pub fn top(&self) -> Option<&Path> {
        match self {
            Self::Own | Self::Outside => None,
            Self::Main(top) | Self::Sibling(top) | Self::SharedGit(top) => Some(top),
        }
    }

    pub fn is_protected(&self) -> bool {
        self.top().is_some()
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Own => "own worktree",
            Self::Outside => "outside the repository",
            Self::Main(_) => "main checkout",
            Self::Sibling(_) => "another worktree",
            Self::SharedGit(_) => "shared git dir",
        }
    }
}
