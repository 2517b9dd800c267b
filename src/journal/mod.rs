//! What treefence keeps on disk between calls, under `$XDG_STATE_HOME/treefence`.

pub mod assignments;
pub mod call_start;
pub mod log;
pub mod news;
pub mod pause;
pub mod reader;
mod record;
pub mod scratch;
pub mod shelf;

pub use record::{Outcome, Record, Text};
