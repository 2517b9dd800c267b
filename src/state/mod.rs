//! The small records that one hook call leaves for a later one.
//!
//! Each is one file, which expires by its age or goes with its worktree. They all help but none is
//! needed: a record that is missing, damaged or cannot be written counts as absent, and the caller
//! falls back on what the event itself says.

pub mod assignments;
pub mod call_start;
pub mod news;
pub mod pause;
pub mod ports;
pub mod scratch;
pub mod store;
pub mod subagent;
