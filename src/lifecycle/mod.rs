//! Creating, rescuing and removing worktrees.
//!
//! [`work`] finds out what a worktree holds that exists nowhere else, and [`rescue`] stores that.
//! Nothing is deleted on any other evidence: when git or the disk cannot answer, the worktree
//! stays. Each operation holds a lock on its worktree, and orders its steps so that the next try
//! finishes one that was killed. `docs/worktrees.md` describes the behaviour and the formats.

mod base;
mod commands;
mod create;
mod diff;
mod fork;
mod furnish;
mod include;
mod interrupted;
mod land;
mod leftovers;
mod lock;
mod loose_work;
mod moved;
mod name;
pub mod occupants;
mod origin;
pub mod overview;
pub mod precaution;
mod project;
pub mod prune;
mod remove;
mod remover;
mod rescue;
mod restore;
mod stop;
mod submodules;
pub mod threatened;
mod trash;
mod tree;
mod work;

pub use create::create;
pub use diff::diff;
pub use include::included_files;
pub use land::{Check, Landing, MergeStyle, land};
pub use leftovers::{clear_leftovers, secure_notes};
pub use name::name_of;
pub use origin::{is_for_agents, is_hand_made, is_ours};
pub use project::Project;
pub use remove::{Removal, Removed, leftover_news, remove, remove_path};
pub use remover::Remover;
pub use rescue::{Rescue, Stored, standby};
pub use restore::restore;
pub use stop::stop_processes;
pub use work::State;

pub use crate::processes::{Process, WorkingFolders};
