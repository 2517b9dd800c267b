//! Tests that run the real binary on real repositories. Those marked `ignore` need more than Rust
//! and git; `.ci/run` runs them.
#![cfg(unix)]

mod borrowing;
mod check;
mod children;
mod daily_loop;
mod delivery;
mod docs;
mod doctor;
mod doctor_in_client;
mod fence;
mod guard;
mod install;
mod log;
mod memory;
mod packaging;
mod processes;
mod side_by_side;
mod stored_log;
mod support;
mod worktrees;
