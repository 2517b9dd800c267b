//! The command line: one file for each subcommand.

mod care;
mod install;
pub mod output;

use std::env;
use std::io;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::{hook, text};

/// Keep Claude Code's agents inside their git worktrees
#[derive(Parser)]
#[command(version, after_help = "Example:\n  treefence install && treefence doctor")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Install(install::Install),
    Uninstall(install::Uninstall),
    #[command(flatten)]
    Care(care::Command),
    /// Answer one hook event from stdin; Claude Code calls this
    #[command(after_help = "Example:\n  treefence hook < event.json")]
    Hook,
}

/// How a subcommand that ran to its end turned out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Success = 0,
    /// A refusal or a finding.
    Failure = 1,
}

/// Runs the process's command line and returns its exit code.
pub fn run() -> u8 {
    if env::var_os("TREEFENCE_LOG").is_some() {
        tracing_subscriber::fmt().with_writer(io::stderr).with_max_level(tracing::Level::DEBUG).init();
    }
    // The hook runs on every tool call, and cannot afford to build clap's tables.
    if env::args_os().skip(1).eq(["hook"]) {
        return hook::run();
    }
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        // clap would exit with 2, which the client takes for a refusal of the tool call.
        Err(error) => return u8::from(error.print().is_err() || error.use_stderr()),
    };
    match dispatch(cli.command) {
        Ok(code) => code,
        Err(error) if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) => 0,
        Err(error) => {
            format!("treefence: {error:#}").lines().for_each(|line| eprintln!("{}", text::inert(line)));
            1
        }
    }
}

fn dispatch(command: Command) -> Result<u8> {
    let status = match command {
        Command::Install(install) => install.run(),
        Command::Uninstall(uninstall) => uninstall.run(),
        Command::Care(command) => command.run(),
        Command::Hook => return Ok(hook::run()),
    };
    Ok(status? as u8)
}
