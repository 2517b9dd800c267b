//! What can be wrong with an effect.

use std::path::PathBuf;

use crate::checkout::Place;
use crate::effect::{Implied, Origin, Target};
use crate::limits::Exceeded;
use crate::settings::Mode;

#[derive(Debug)]
pub struct Violation {
    pub cause: Cause,
    pub origin: Origin,
}

#[derive(Debug)]
pub enum Cause {
    /// `place` holds the target or, for a recursive one, lies below it.
    Touch {
        target: Target,
        place: Place,
    },
    /// As `Touch`, for a path that the tool chooses for itself.
    Implied {
        how: Implied,
        target: Target,
        place: Place,
    },
    /// Empties or reinstalls a folder of `worktree.symlinkDirectories`.
    SharedFolder(PathBuf),
    /// Matches `protect` in the settings.
    Protected(PathBuf),
    /// Changes treefence's settings or records, or switches it off.
    Treefence(Option<PathBuf>),
    /// Lands or removes a worktree that is not the agent's, or else one that cannot be found.
    OthersWorktree(Option<PathBuf>),
    Checkout(Place),
    Branch {
        name: String,
        holder: PathBuf,
    },
    Stash {
        branch: String,
        after_idle_push: bool,
    },
    Config(String),
    Hooks,
    /// Makes the repository shallow or partial.
    Truncate,
    Prune(PathBuf),
    /// Signals the process `id`, which runs in `place`, and the agent's `own` ones.
    Signal {
        id: u32,
        place: Place,
        own: Vec<u32>,
    },
    Unparsed {
        path: PathBuf,
        problem: String,
    },
    Private(PathBuf),
    Limit(Exceeded),
    /// A query that the verdict depends on has failed, with this error.
    Failure(String),
}

impl Cause {
    /// No mode or pause lifts these. Otherwise an agent could make a pause last, for example.
    pub fn is_always_denied(&self) -> bool {
        matches!(
            self,
            Self::Treefence(_) | Self::OthersWorktree(_) | Self::Private(_)
        )
    }

    /// The checkout or git dir that would change.
    pub fn place(&self) -> Option<&Place> {
        match self {
            Self::Touch { place, .. } | Self::Implied { place, .. } | Self::Checkout(place) => {
                Some(place)
            }
            _ => None,
        }
    }

    pub fn can_be_approved(&self) -> bool {
        self.answer(Some(Mode::Ask)) == Some(Mode::Ask)
    }

    /// How to answer, given the mode in force. `None` lets the call pass.
    pub fn answer(&self, mode: Option<Mode>) -> Option<Mode> {
        // Nobody can approve what could not be read.
        let cannot_ask = matches!(self, Self::Limit(_)) && mode == Some(Mode::Ask);
        if self.is_always_denied() || cannot_ask {
            return Some(Mode::Deny);
        }
        mode
    }

    /// A short name for the log and for `check --json`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Touch { place, .. } | Self::Implied { place, .. } | Self::Checkout(place) => {
                match place {
                    Place::Sibling(_) => "other-worktree",
                    Place::SharedGit(_) => "shared-git-dir",
                    _ => "main-checkout",
                }
            }
            Self::SharedFolder(_) => "shared-folder",
            Self::Protected(_) => "protected",
            Self::Treefence(_) | Self::OthersWorktree(_) => "treefence",
            Self::Branch { .. } => "branch",
            Self::Stash { .. } => "stash",
            Self::Config(_) => "git-config",
            Self::Hooks => "git-hooks",
            Self::Truncate => "git-history",
            Self::Prune(_) => "worktree-prune",
            Self::Signal { .. } => "process",
            Self::Unparsed { .. } => "unparsed",
            Self::Private(_) => "private",
            Self::Limit(_) => "limit",
            Self::Failure(_) => "failure",
        }
    }
}
