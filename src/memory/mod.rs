//! Agent definitions and their memory. `docs/memory.md` describes the behaviour and the stored format.

mod committed;
pub mod context;
pub mod definition;
mod flaws;
mod front_matter;
mod hiding;
mod homecoming;
mod index;
mod lane;
mod merge;
mod notes;
pub mod profile;
pub mod review;
mod scope;
mod seed;
mod site;
mod snapshot;

pub use homecoming::{Homecoming, Report, bring_home};
pub use lane::refusal;
pub use scope::Scope;
pub use seed::{begin, missing_includes, refresh, seed};
pub use site::Site;

/// Whether a command or a path could be about a memory folder. It is asked on every call, so it only looks for the
/// name.
pub fn may_be_named_in(text: &str) -> bool {
    text.contains("agent-memory")
}
