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
pub mod plugins;
pub mod profile;
pub mod records;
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
