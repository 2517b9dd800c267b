//! Creating, rescuing, removing and sweeping worktrees. `docs/worktrees.md` describes the behaviour and the stored
//! formats.

mod base;
mod commands;
mod commits;
mod create;
mod furnish;
mod include;
mod leftovers;
mod lock;
mod loose_files;
mod merged;
mod name;
pub mod occupants;
mod origin;
pub mod overview;
mod processes;
mod project;
pub mod prune;
mod remove;
mod rescue;
mod restore;
mod submodules;
mod tree;
mod work;

pub use create::create;
pub use include::included_files;
pub use leftovers::{clear_leftovers, secure_notes};
pub use name::name_of;
pub use origin::{is_for_agents, is_ours};
pub use processes::{Process, WorkingFolders};
pub use project::Project;
pub use remove::{Removal, Remover, remove, remove_path};
pub use rescue::Rescue;
pub use restore::restore;
pub use work::State;
