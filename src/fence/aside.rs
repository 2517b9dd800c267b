//! Letting `treefence land` and `remove` work in a fenced call, while the rest of the call stays
//! fenced.
//!
//! They must change other checkouts. The fence judges their arguments as they start, like those of
//! any program that it cannot see into.

use std::env;
use std::ffi::OsString;
use std::process::Command;

use anyhow::{Context, Result};

use super::wire::VARIABLE;
use crate::checkout::Checkout;
use crate::state::scratch;
use crate::sys;

/// Holds the value of [`VARIABLE`] meanwhile.
const ASIDE: &str = "TREEFENCE_FENCE_ASIDE";

/// Starts our own command line `args` again with the fence off, if it is on.
pub fn step_out(args: &[OsString]) -> Result<()> {
    let Some(entries) = env::var_os(VARIABLE) else {
        return Ok(());
    };
    let mut again = Command::new(env::current_exe()?);
    again.args(&args[1..]);
    again.env_remove(VARIABLE).env(ASIDE, entries);
    Err(sys::process::replace_with(&mut again)).context("cannot leave the fence")
}

/// Puts the agent's own `command` back inside the fence, with `trial` as a scratch worktree of
/// `owner`.
pub fn step_back_in(command: &mut Command, trial: &Checkout, owner: &Checkout) {
    if let (Some(entries), Some(git)) = (env::var_os(ASIDE), &trial.git) {
        scratch::note_owner(git, owner);
        command.env_remove(ASIDE).env(VARIABLE, entries);
    }
}
