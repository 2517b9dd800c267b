//! The check afterwards: finding what changed outside the worktree while a command ran.
//!
//! Before the call, a [`Baseline`] copies the few small files of git that keep no history. After
//! it, change times show which files were touched, and git's reflogs show which branches moved.
//! The policy says which of these changes are the agent's own business.

mod baseline;
mod files;

pub use baseline::Baseline;
pub use files::changed_since;
