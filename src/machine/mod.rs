//! What every language shares.

mod disk;
mod git;
mod host;
pub mod streams;
pub mod view;

pub use disk::Disk;
pub use git::GitFacts;
pub use host::{Entry, FileKind, Host, Lines, Script, sample};
