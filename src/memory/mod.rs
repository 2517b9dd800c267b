//! Agent definitions and their memory. `docs/memory.md` describes the behaviour and the formats.
//!
//! `seed` gives a worktree the main checkout's notes, and `hiding` keeps them off its branch. The
//! `snapshot` holds each note as it was last merged, and the `edits` that the agent's calls have
//! made since. A `plan` replays those edits on main's note. Any other difference may be git's
//! doing, so it can add lines but never take one out. `collect` carries the plan out, and first
//! gives `removals` a copy of each note that loses something. `around_git` sets hidden notes aside
//! while git rewrites files.
//!
//! `definition` reads the agents that a [`Workspace`] can see, and `write_rules` judges their
//! writes. `review` and `profile` gather what `treefence memory` and `treefence agents` print.

mod around_git;
pub mod calls;
mod collect;
mod committed;
pub mod context;
pub mod definition;
pub mod edits;
mod flaws;
mod front_matter;
mod hiding;
mod includes;
mod index;
mod main_writes;
mod merge;
mod notes;
mod plan;
pub mod profile;
pub mod removals;
mod replay;
mod report;
pub mod review;
mod scope;
mod seed;
mod snapshot;
mod store;
mod workspace;
mod write_rules;

pub use around_git::{after_git, before_git};
pub use collect::merge_into_main;
pub use includes::missing_includes;
pub use main_writes::last_write;
pub use plan::MergePlan;
pub use report::Report;
pub use scope::Scope;
pub use seed::{begin, refresh, seed};
pub use workspace::Workspace;
pub use write_rules::refusal;

/// Whether a command or a path could be about a memory folder. It is asked on every call, so it
/// only looks for the name.
pub fn may_be_named_in(text: &str) -> bool {
    text.contains("agent-memory")
}
