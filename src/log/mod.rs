//! The log of who did what, one JSON object to a line.
//!
//! Hooks run side by side, so each appends its line under a lock and rotates the files if they are
//! full. The reader goes through them from oldest to newest, and passes over a line that a kill has
//! torn. `docs/log.md` describes the format.

pub mod reader;
mod record;
mod writer;

pub use record::{Outcome, Record, Text};
pub use writer::append;
