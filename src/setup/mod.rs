//! treefence's entries in Claude Code's settings.
//!
//! `hooks` says which hooks treefence needs, and reads the hooks that a settings file has. `edit`
//! adds or removes treefence's for `install` and `uninstall`; it edits a syntax tree, so the rest
//! of the file keeps its formatting. `sources` finds every file that the client takes hooks from,
//! plugins included. `client` finds the `claude` program and its version.

pub mod client;
pub mod edit;
pub mod hooks;
pub mod sources;
