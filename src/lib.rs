//! treefence keeps Claude Code's agents inside their git worktrees.
//!
//! The library exists for the binary, its tests and the fuzzer, and promises no stable API.
//! `docs/architecture.md` is the map.
#![cfg_attr(
    windows,
    allow(dead_code, unused_imports, reason = "only the fence uses them")
)]

pub mod analysis;
mod borrowing;
mod checkout;
pub mod cli;
mod dirs;
pub mod effect;
mod escapes;
mod fence;
mod file_lock;
pub mod files;
mod git;
mod guard;
pub mod hook;
mod lang;
mod lifecycle;
mod limits;
mod log;
pub mod machine;
mod memory;
pub mod path;
mod processes;
pub mod programs;
pub mod protocol;
mod rebuildable;
mod secrets;
mod settings;
mod setup;
mod state;
mod subprocess;
pub mod sys;
mod text;
