//! Claude Code's JSON: typed events in, typed replies out.
//!
//! The client writes one event to the hook's stdin. `event` parses it into an [`Event`], and
//! `tools` picks out a call's command or paths. Fields stay raw JSON until they are needed
//! (`lazy`), so a large or oddly typed field that treefence ignores does no harm. `reply` builds
//! the JSON that goes back on stdout.

mod event;
mod lazy;
mod reply;
pub mod tools;

pub use event::{Call, Caller, Ending, Event, EventKind};
pub use reply::{Messages, Reply};
pub use tools::{Shell, Tool};
