//! The check afterwards: finding what changed outside the worktree while a command ran.
//!
//! Before the call, a [`Baseline`] copies the few small files of git that keep no history. After
//! it, `files` goes by change times, `refs` by git's reflogs, and `git_dir` and `index` by the
//! baseline. Each yields a [`Change`], which the policy judges as it would an effect of a command.
//! `evidence` then says whether this command can be shown to have made it.
//! `findings` keeps the changes that no other agent's call accounts for, and `report` words them.

mod baseline;
mod change;
mod evidence;
mod files;
mod findings;
mod git_dir;
mod git_state;
mod index;
mod other_calls;
mod refs;
pub mod report;

pub use baseline::Baseline;
pub use findings::{Scope, findings};
