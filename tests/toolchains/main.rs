//! Real toolchains must work with treefence as they do without it.
//!
//! Each test describes a small project and what two agents and a person do in it. `case` plays that
//! twice through the real client, without treefence and with it, and compares the outcomes.
//! `machine` gives each run an ordinary user and ends its servers.
//!
//! Run as root, with `CLAUDE_BIN` naming the client and `TREEFENCE_TOOLCHAINS` the folder that
//! `.ci/install-toolchains` filled: `cargo test --test toolchains -- --ignored`.
#![cfg(target_os = "linux")]

mod case;
mod compiled;
mod git_hooks;
mod javascript;
mod machine;
mod python;
#[path = "../treefence/support/mod.rs"]
mod support;
mod system;
