//! Whose a path is, as seen from one worktree.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::{Checkout, GitDirs, paths};
use crate::sys::path::is_remote;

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
    listing: OnceCell<Listing>,
}

#[derive(Default)]
struct Listing {
    owned: Vec<Checkout>,
    siblings: Vec<Checkout>,
    failure: Option<String>,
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
            listing: OnceCell::new(),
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
        let is_below = |top: &Path| paths::below(top, folder).is_some();
        if let Some(main) = &self.worktree.main
            && is_below(main)
        {
            return Some(Place::Main(main.clone()));
        }
        if let Some(common) = self.common_dir()
            && is_below(common)
        {
            return Some(Place::SharedGit(common.into()));
        }
        if self.is_on_other_machine(folder) || !folder.is_dir() {
            return None;
        }
        let mut roots = self.siblings().iter().map(|sibling| &sibling.root);
        let root = roots.find(|root| is_below(root) && root.exists())?;
        Some(Place::Sibling(root.clone()))
    }

    /// The repository's other worktrees, less the scratch ones.
    pub fn siblings(&self) -> &[Checkout] {
        &self.listing().siblings
    }

    /// This worktree and its scratch ones.
    pub fn owned(&self) -> &[Checkout] {
        &self.listing().owned
    }

    /// Why the worktrees could not be listed, if an answer so far has needed them.
    pub fn failure(&self) -> Option<&str> {
        self.listing.get()?.failure.as_deref()
    }

    fn listing(&self) -> &Listing {
        self.listing.get_or_init(|| {
            let mut listing = Listing::default();
            match self.worktree.worktrees() {
                Ok(all) => {
                    (listing.owned, listing.siblings) =
                        all.into_iter().partition(|other| self.owns(other))
                }
                Err(error) => listing.failure = Some(format!("{error:#}")),
            }
            listing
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

    /// The place that has `folder` as its top, if there is one.
    fn place_at(&self, folder: &Path) -> Option<Place> {
        let is = |other: &Path| paths::same(folder, other);
        if is(&self.worktree.root) {
            return if self.is_lost { None } else { Some(Place::Own) };
        }
        if self.worktree.main.as_deref().is_some_and(is) {
            return Some(Place::Main(folder.into()));
        }
        let Some(GitDirs { own, common }) = &self.worktree.git else {
            let copy = self.siblings().iter().find(|copy| is(&copy.root))?;
            return Some(Place::Sibling(copy.root.clone()));
        };
        if is(own) {
            Some(Place::Own)
        } else if is(common) {
            Some(Place::SharedGit(folder.into()))
        } else if folder.parent() == Some(&common.join("worktrees")) {
            self.place_of_git_dir(folder, common)
        } else if self.is_on_other_machine(folder) {
            None
        } else {
            self.place_of_checkout(folder, common)
        }
    }

    /// Such a path is never looked at, since that could send the user's credentials to its host.
    fn is_on_other_machine(&self, path: &Path) -> bool {
        is_remote(path) && path.components().next() != self.worktree.root.components().next()
    }

    /// Another worktree's git dir belongs to whoever owns that worktree.
    fn place_of_git_dir(&self, folder: &Path, common: &Path) -> Option<Place> {
        let git = GitDirs {
            own: folder.into(),
            common: common.into(),
        };
        let other = self.worktree.sibling(git.registered_root()?, git);
        self.owns(&other).then_some(Place::Own)
    }

    fn place_of_checkout(&self, folder: &Path, common: &Path) -> Option<Place> {
        let git = super::moved::follow(GitDirs::of(folder).ok()??, folder);
        // A link to a checkout is not that checkout.
        if !paths::same(&git.common, common) || folder.is_symlink() {
            return None;
        }
        if !git.is_linked() {
            return if git.is_bare() {
                None
            } else {
                Some(Place::Main(folder.into()))
            };
        }
        if self.owns(&self.worktree.sibling(folder.into(), git)) {
            Some(Place::Own)
        } else {
            Some(Place::Sibling(folder.into()))
        }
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
