//! The command line: one file for each subcommand.

mod agents;
mod check;
mod diff;
mod doctor;
mod drop;
mod install;
mod land;
mod list;
mod log;
mod manual;
mod memory;
mod output;
mod pause;
mod prune;
mod remove;
mod restore;
mod run;
mod show;
mod status;

use std::ffi::OsString;
use std::{env, io};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::{fence, hook, text};

/// Keep Claude Code's agents inside their git worktrees
#[derive(Parser)]
#[command(
    version,
    after_help = "Example:\n  treefence install && treefence doctor"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Install(install::Install),
    Uninstall(install::Uninstall),
    Doctor(doctor::Doctor),
    Check(check::Check),
    Log(log::Log),
    Pause(pause::Pause),
    Resume(pause::Resume),
    Run(run::Run),
    List(list::List),
    Diff(diff::Diff),
    Land(land::Land),
    Prune(prune::Prune),
    Remove(remove::Remove),
    Restore(restore::Restore),
    Drop(drop::Drop),
    Memory(memory::Memory),
    Agents(agents::Agents),
    Completions(manual::Completions),
    Man(manual::Man),
    /// Answer one hook event from stdin; Claude Code calls this
    #[command(after_help = "Example:\n  treefence hook < event.json")]
    Hook,
}

/// Runs a command line and returns its exit code.
pub fn run(args: Vec<OsString>) -> u8 {
    if env::var_os("TREEFENCE_LOG").is_some() {
        tracing_subscriber::fmt()
            .with_writer(io::stderr)
            .with_max_level(tracing::Level::DEBUG)
            .init();
    }
    // The hook and the launcher run on every tool call, and cannot afford to build clap's tables.
    match &args[..] {
        [_, only] if only == "hook" => hook::run(),
        _ => fence::run_helper(&args).unwrap_or_else(|| run_subcommand(args)),
    }
}

#[cold]
fn run_subcommand(args: Vec<OsString>) -> u8 {
    let cli = match Cli::try_parse_from(&args) {
        Ok(cli) => cli,
        // clap would exit with 2, which the client takes for a refusal of the tool call.
        Err(error) => return u8::from(error.print().is_err() || error.use_stderr()),
    };
    match dispatch(cli.command, &args) {
        Ok(code) => code,
        Err(error)
            if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) =>
        {
            0
        }
        Err(error) => {
            text::report(&error);
            1
        }
    }
}

fn dispatch(command: Command, args: &[OsString]) -> Result<u8> {
    if matches!(command, Command::Land(_) | Command::Remove(_)) {
        fence::aside::step_out(args)?;
    }
    let status = match command {
        Command::Install(command) => command.run(),
        Command::Uninstall(command) => command.run(),
        Command::Doctor(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Log(command) => command.run(),
        Command::Pause(command) => command.run(),
        Command::Resume(command) => command.run(),
        Command::Run(command) => command.run(),
        Command::List(command) => command.run(),
        Command::Diff(command) => command.run(),
        Command::Land(command) => command.run(),
        Command::Prune(command) => command.run(),
        Command::Remove(command) => command.run(),
        Command::Restore(command) => command.run(),
        Command::Drop(command) => command.run(),
        Command::Memory(command) => command.run(),
        Command::Agents(command) => command.run(),
        Command::Completions(command) => command.run(Cli::command()),
        Command::Man(command) => command.run(Cli::command()),
        Command::Hook => return Ok(hook::run()),
    };
    Ok(status? as u8)
}
