//! Claude Code's JSON: typed events in, typed replies out.

mod event;
mod reply;
pub mod tools;

pub use event::{Call, Caller, Ending, Event, Kind};
pub use reply::Reply;
pub use tools::Tool;
