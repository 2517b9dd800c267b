//! The verdict on a call, from its effects.
//!
//! A [`Situation`] says who is calling, which worktree they are kept in (`isolation`), and under
//! which settings. [`analyze`] turns the call into effects. The [`Judge`] takes these in order:
//! `places` says whose a path is, and the rules in `paths` and `git` say whether the effect is
//! allowed there. One that is not has a [`Cause`]. [`judge()`] adds the rules that also hold
//! outside a worktree, on `private` files and on memory. It picks one cause, and `message` puts
//! that into words. The fence and the check afterwards ask the same `Judge` about the writes that
//! they see, so the three cannot disagree.

mod cause;
mod git;
pub mod git_files;
mod implied;
mod isolation;
mod judge;
mod message;
mod paths;
mod places;
mod private;
pub mod remotes;
mod sharing;
mod signals;
mod situation;
mod stash;
mod verdict;
mod worktrees;

pub use cause::{Cause, Violation};
pub use isolation::{Isolation, Standing};
pub use judge::Judge;
pub use places::Places;
pub use sharing::is_in_tool_cache;
pub use situation::{Situation, load_settings};
pub use verdict::{Objection, Verdict, analyze, is_watched, judge};
