//! treefence keeps Claude Code's agents inside their git worktrees.
//!
//! The library exists for the binary, its tests and the fuzzer, and promises no stable API.
//! `docs/architecture.md` is the map.
#![cfg(unix)]

pub mod analysis;
pub mod checkout;
pub mod cli;
pub mod dirs;
pub mod escapes;
pub mod fence;
pub mod files;
pub mod git;
pub mod hook;
pub mod journal;
pub mod lifecycle;
pub mod limits;
pub mod memory;
pub mod partial;
pub mod policy;
pub mod programs;
pub mod protocol;
pub mod secrets;
pub mod settings;
pub mod setup;
pub mod shell;
pub mod text;
