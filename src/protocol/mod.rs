//! Claude Code's JSON: typed events in, typed replies out.

mod event;
mod reply;
pub mod tools;

pub use event::{Call, Caller, Ending, Event, Kind};
pub use reply::{Messages, Reply};
pub use tools::Tool;
