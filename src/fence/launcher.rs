//! How the client's shell gets into the fence.
//!
//! The client pastes the text of `CLAUDE_ENV_FILE` into the `-c` string of every shell that it
//! starts, ahead of the agent's command. While a ticket is waiting, our `launcher.sh` there
//! replaces that shell with `treefence --shell`, which starts the same shell again with the
//! library.
//!
//! If the user's own text came before ours, it must not run twice. The new shell then gets only the
//! rest of the string, and reads the old shell's variables, functions and options from descriptor 9
//! (`shell_state.sh`).

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, anyhow};
use bstr::ByteSlice;

use super::calls::{Mark, SessionDir, Ticket};
use super::entries::FencedCall;
use super::lifted::lifted_by;
use super::process::Process;
use super::{library_file, namespace};
use crate::lang::bash;
use crate::lang::bash::syntax::{CommandKind, Part};
use crate::settings::Settings;
use crate::state::store::SHELLS;
use crate::text;

/// The argument that makes the binary a launcher.
pub const SHELL: &str = "--shell";

/// The text for `CLAUDE_ENV_FILE`.
///
/// It acts only if it finds itself in the `-c` string. Were the file sourced, that string would not
/// be the call.
pub fn prelude(binary: &Path, library_folder: &Path) -> String {
    include_str!("launcher.sh")
        .replace(
            "@STATE@",
            &shell_words::quote(include_str!("shell_state.sh")),
        )
        .replace(
            "@SHELLS@",
            &text::quoted(&SHELLS.folder().unwrap_or_default()),
        )
        .replace("@LIBRARY@", &text::quoted(library_folder))
        .replace("@BINARY@", &text::quoted(binary))
}

/// `treefence --shell LIBRARY-FOLDER SHELL STRING [rest]`. Whatever goes wrong with the fence, the
/// shell starts.
pub fn launch(args: &[OsString]) -> u8 {
    let [library_folder, shell, string, wants_rest @ ..] = args else {
        return 1;
    };
    let rest = after_prelude(string.as_bytes());
    let mut command = Command::new(shell);
    if wants_rest.is_empty() {
        command.arg("-c").arg(string);
    } else {
        let restored = [b". /dev/fd/9 2>/dev/null; exec 9<&-", rest].concat();
        command.arg("-c").arg(OsStr::from_bytes(&restored));
    }
    command.env("TREEFENCE_SHELL", std::process::id().to_string());
    if let Err(error) = fence_call(&mut command, library_folder.as_ref(), rest) {
        tracing::warn!("no fence: {error:#}");
    }
    let error = command.exec();
    eprintln!("treefence: cannot start {}: {error}", shell.display());
    127
}

fn fence_call(shell: &mut Command, library_folder: &Path, rest: &[u8]) -> Result<()> {
    let session = env::var("CLAUDE_CODE_SESSION_ID")?;
    let folder = SessionDir::of(&session).context("the session has no folder")?;
    let command = agents_command(&String::from_utf8_lossy(rest)).context("there is no command")?;
    let Some(ticket) = folder.pick_up(&env::current_dir()?, &command) else {
        return Ok(());
    };
    let library = library_file::in_folder(library_folder)?;
    let settings = Settings::load(Some(ticket.worktree.project()));
    let mut folders = [Some(folder), SessionDir::in_git_dir(&ticket.worktree)]
        .into_iter()
        .flatten();
    let call = FencedCall {
        folder: folders.find(|folder| folder.begin(&ticket).is_ok()),
        shell: Process::current().context("/proc is missing")?,
        session,
        ticket,
    };
    if let Err(error) = call.preload(shell, &library, &settings) {
        call.folder
            .inspect(|folder| _ = folder.take_marks(&call.ticket.call_id));
        return Err(error);
    }
    if call.ticket.needs_namespace && lifted_by(&call.ticket.worktree, &settings).is_none() {
        let closes_main = namespace::enter_for(&call.ticket, &settings)?;
        if let Some(folder) = &call.folder {
            folder.mark(&call.ticket.call_id, &Mark::Namespace { closes_main });
        }
    }
    Ok(())
}

/// Prepares this process to become `command` inside the fence of `ticket`, with refusals on stderr.
pub fn fence_by_hand(command: &mut Command, ticket: Ticket, settings: &Settings) -> Result<()> {
    let library = library_file::install().and_then(|folder| library_file::in_folder(&folder));
    let entered = match namespace::obstacle() {
        Some(obstacle) => Err(anyhow!(obstacle)),
        None => namespace::enter_for(&ticket, settings),
    };
    let call = FencedCall {
        folder: None,
        shell: Process::current().context("the fence needs Linux")?,
        session: String::new(),
        ticket,
    };
    let preloaded = library.and_then(|library| call.preload(command, &library, settings));
    // Either layer is enough.
    match (preloaded, entered) {
        (Err(_), Err(error)) => Err(error),
        _ => Ok(()),
    }
}

fn after_prelude(string: &[u8]) -> &[u8] {
    string
        .split_once_str(": treefence-end")
        .map_or(string, |(_, rest)| rest)
}

/// The client ends the string with `eval '<command>' && pwd -P >| file`.
fn agents_command(string: &str) -> Option<String> {
    let list = bash::parse(string, bash::Dialect::Bash).list;
    let last = list.last()?;
    let pipelines = last.rest.iter().rev().map(|(_, pipeline)| pipeline);
    let words = pipelines.chain([&last.first]).find_map(|pipeline| {
        match &pipeline.commands.first()?.kind {
            CommandKind::Simple(simple) if simple.words.first()?.bare() == Some("eval") => {
                Some(&simple.words[..])
            }
            _ => None,
        }
    })?;
    let [_, command] = words else {
        return None;
    };
    let texts = command.0.iter().map(|part| match part {
        Part::Bare(text) => Some(text.as_str()),
        Part::Quoted(text) => Some(&**text),
        Part::Expansion { .. } => None,
    });
    texts.collect()
}
