//! Tests that run the real binary on real repositories. Those marked `ignore` need more than Rust and git; `.ci/run` runs them.

mod install;
mod memory;
mod support;
mod worktrees;
