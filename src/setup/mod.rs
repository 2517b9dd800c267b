//! treefence's entries in Claude Code's settings.

pub mod edit;
pub mod hooks;
pub mod sources;
