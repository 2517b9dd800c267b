//! Goes through a syntax tree as bash would, without running any of it.
//!
//! Each piece of syntax is a method of `Walker` that takes a `State` (directory, variables,
//! functions) and returns a `Flow`: the state if it succeeds, and the state if it fails. Where the
//! text leaves a branch open, both sides are walked and their states are joined, so a variable or
//! the directory may have several possible values. A command is then read once for each of them.
//!
//! For example:
//!
//! ```text
//! out=build; if grep -q x notes; then out=../dist; fi; rm -r "$out"
//! ```
//!
//! 1. The assignment gives a state in which `out` is `build`.
//! 2. Nobody knows what `grep` finds, so its flow has both a success and a failure.
//! 3. The `then` side is walked from the success, and sets `out` to `../dist`. The failure skips
//!    it. `fi` joins the two, and `out` now has two values.
//! 4. The first reading of `rm` expands `$out` to `../dist`, and notes that there was a choice of
//!    two. So a second reading follows, with `build`.
//! 5. Each reading starts `rm` on the machine, and its row in the program tables records a
//!    `RemoveTree`. The result is two effects, and the guard judges both.

mod builtins;
mod compounds;
mod flow;
mod frame;
mod glob;
mod lists;
mod loops;
mod redirects;
mod scripts;
mod simple;
mod state;
mod unparsed;
mod walker;
mod zsh_variables;

pub use scripts::{run_command, run_script};
