//! `treefence run`.

use std::env;
use std::ffi::OsString;
use std::process::Command;

use anyhow::{Context, Result};
use clap::Args;

use super::status::Status;
use crate::checkout::Checkout;
use crate::fence::calls::Ticket;
use crate::fence::launcher;
use crate::settings::Settings;
use crate::sys;

/// Run a command inside the fence of the worktree that you are in
#[derive(Args)]
#[command(after_help = "Example:\n  treefence run -- make test")]
pub struct Run {
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

impl Run {
    pub fn run(self) -> Result<Status> {
        let worktree = Checkout::around(&env::current_dir()?)?.filter(Checkout::is_worktree);
        let worktree =
            worktree.context("the fence goes round a worktree, and this folder is in none")?;
        let settings = Settings::load(Some(worktree.project()));
        let ticket = Ticket {
            call_id: String::new(),
            agent_id: String::new(),
            worktree,
            is_lost: false,
            is_background: false,
            needs_namespace: true,
        };
        let mut command = Command::new(&self.command[0]);
        launcher::fence_by_hand(&mut command, ticket, &settings)
            .context("cannot set up the fence")?;
        let error = sys::process::replace_with(command.args(&self.command[1..]));
        Err(error).with_context(|| format!("cannot run {}", self.command[0].display()))
    }
}
