//! From effects, checkouts and settings to a verdict and its message.

mod git;
pub mod git_files;
mod message;
mod paths;
mod private;
mod sharing;
mod situation;
mod stash;
mod verdict;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use private::private_read;
pub use sharing::is_in_tool_cache;
pub use situation::{Situation, load_settings};
pub use verdict::{Objection, Verdict, analyze, is_watched, judge};

use crate::analysis::Analysis;
use crate::checkout::{Checkout, Place, Territory};
use crate::effect::{Action, Effect, Origin, Report, Target};
use crate::limits::Exceeded;
use crate::machine::Disk;
use crate::settings::{Mode, Settings};

/// An agent that has, or had, a worktree.
#[derive(Debug)]
pub struct Isolation {
    pub worktree: Checkout,
    pub standing: Standing,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Standing {
    AtHome,
    /// The session belongs in main, and only stands in the worktree for now.
    Visiting,
    /// The agent's shell has moved out of its worktree, to this folder.
    Strayed(PathBuf),
    Lost,
}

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
    /// Empties or reinstalls a folder of `worktree.symlinkDirectories`.
    SharedFolder(PathBuf),
    /// Matches `protect` in the settings.
    Protected(PathBuf),
    /// Changes treefence's settings or records, or switches it off.
    Treefence(Option<PathBuf>),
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
    Prune(PathBuf),
    Unparsed {
        path: PathBuf,
        problem: String,
    },
    Private(PathBuf),
    Limit(Exceeded),
}

/// Judges the effects of one call, in order.
pub struct Judge<'a> {
    territory: &'a Territory<'a>,
    settings: &'a Settings,
    effects: &'a [Effect],
    disk: &'a Disk,
    /// The place of each folder that has been asked about.
    places: RefCell<BTreeMap<OsString, Place>>,
    /// treefence's settings and records, each as it is spelled and resolved.
    own_files: OnceCell<Vec<(PathBuf, PathBuf)>>,
    shared_folders: OnceCell<Vec<PathBuf>>,
    /// The scratch worktrees that the call has added so far.
    pub added_worktrees: Vec<PathBuf>,
    stash: stash::Stash,
}

impl<'a> Judge<'a> {
    pub fn new(territory: &'a Territory, settings: &'a Settings, analysis: &'a Analysis) -> Self {
        Self {
            territory,
            settings,
            effects: &analysis.effects,
            disk: &analysis.disk,
            places: RefCell::default(),
            own_files: OnceCell::new(),
            shared_folders: OnceCell::new(),
            added_worktrees: Vec::new(),
            stash: stash::Stash::default(),
        }
    }

    /// The first violation, except that one which no mode lifts comes before the others.
    pub fn first_violation(&mut self, exceeded: Option<&Exceeded>) -> Option<Violation> {
        if let Some(limit) = exceeded {
            return Some(Violation {
                cause: Cause::Limit(limit.clone()),
                origin: Origin::default(),
            });
        }
        let effects = self.effects.iter();
        let violations = effects.filter_map(|effect| {
            Some(Violation {
                cause: self.cause(effect)?,
                origin: effect.origin.clone(),
            })
        });
        violations.min_by_key(|violation| !matches!(violation.cause, Cause::Treefence(_)))
    }

    /// What is wrong with the next effect, if anything.
    pub fn cause(&mut self, effect: &Effect) -> Option<Cause> {
        match &effect.action {
            Action::Touch(target) => self.touch(target),
            Action::Report(Report::Git { repository, change }) => {
                self.git(repository, change, &effect.origin)
            }
            Action::Report(Report::Administers) => Some(Cause::Treefence(None)),
            Action::Mention { path, problem } => {
                self.place(path).is_protected().then(|| Cause::Unparsed {
                    path: path.clone(),
                    problem: problem.to_string(),
                })
            }
            Action::Start(_) | Action::Report(Report::UnseenCode | Report::Search(..)) => None,
        }
    }
}

impl Cause {
    /// How to answer, given the mode in force. `None` lets the call pass.
    pub fn answer(&self, mode: Option<Mode>) -> Option<Mode> {
        match self {
            // Otherwise an agent could turn a lax mode or a pause into a lasting one.
            Self::Treefence(_) | Self::Private(_) => Some(Mode::Deny),
            // Nobody can approve what could not be read.
            Self::Limit(_) if mode == Some(Mode::Ask) => Some(Mode::Deny),
            _ => mode,
        }
    }

    /// A short name for the log and for `check --json`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Touch {
                place: Place::Sibling(_),
                ..
            }
            | Self::Checkout(Place::Sibling(_)) => "other-worktree",
            Self::Touch {
                place: Place::SharedGit(_),
                ..
            }
            | Self::Checkout(Place::SharedGit(_)) => "shared-git-dir",
            Self::Touch { .. } | Self::Checkout(_) => "main-checkout",
            Self::SharedFolder(_) => "shared-folder",
            Self::Protected(_) => "protected",
            Self::Treefence(_) => "treefence",
            Self::Branch { .. } => "branch",
            Self::Stash { .. } => "stash",
            Self::Config(_) => "git-config",
            Self::Hooks => "git-hooks",
            Self::Prune(_) => "worktree-prune",
            Self::Unparsed { .. } => "unparsed",
            Self::Private(_) => "private",
            Self::Limit(_) => "limit",
        }
    }
}
