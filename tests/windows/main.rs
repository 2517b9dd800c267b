//! The Windows binary on real repositories. `.ci/windows` runs these tests under wine.
#![cfg(windows)]

mod commands;
mod failsafe;
mod guard;
mod scene;
mod setup;
mod worktrees;
