//! What treefence keeps on disk between calls, under `$XDG_STATE_HOME/treefence`.

pub mod log;
mod record;

pub use record::{Outcome, Record};
