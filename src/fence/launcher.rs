//! How the client's shell gets into the fence.
//!
//! The client pastes the text of `CLAUDE_ENV_FILE` into the `-c` string of every shell that it starts, ahead of the
//! agent's command. Our `launcher.sh` there replaces that shell with `treefence --shell`, which enters the fence and
//! starts the same shell on the same string, as the same process. The second time round it does nothing.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use jiff::Timestamp;

use super::{Layout, exempt};
use crate::checkout::{Checkout, copies};
use crate::journal::shelf::{FENCED, UNINSTALLED};
use crate::journal::{pause, scratch};
use crate::settings::claude::ClaudeSettings;
use crate::settings::{Mode, Settings};
use crate::shell::syntax::{Kind, Part};
use crate::{shell, text};

/// The argument that makes the binary a launcher.
pub const SHELL: &str = "--shell";

/// The text for `CLAUDE_ENV_FILE`. It starts no process unless the shell stands below a `.git` file.
///
/// It acts only if it finds itself in the `-c` string. Were the file sourced, that string would not be the call.
pub fn prelude(binary: &Path) -> String {
    include_str!("launcher.sh")
        .replace("@ARMED@", &Timestamp::now().as_millisecond().to_string())
        .replace(
            "@COPIES@",
            &text::quoted(&copies::register().unwrap_or_default()),
        )
        .replace("@BINARY@", &text::quoted(binary))
}

/// `treefence --shell ARMED SHELL STRING`. Whatever goes wrong with the fence, the shell starts.
pub fn launch(args: &[OsString]) -> u8 {
    let [armed, shell, string] = args else {
        return 1;
    };
    if let Err(error) = fence_call(armed, string) {
        tracing::warn!("no fence: {error:#}");
    }
    let error = Command::new(shell)
        .arg("-c")
        .arg(string)
        .env("TREEFENCE_SHELL", std::process::id().to_string())
        .exec();
    eprintln!("treefence: cannot start {}: {error}", shell.display());
    127
}

fn fence_call(armed: &OsStr, string: &OsStr) -> Result<()> {
    let Some(worktree) = Checkout::around(&env::current_dir()?)?.filter(Checkout::is_worktree)
    else {
        return Ok(());
    };
    let settings = Settings::load(Some(worktree.project()));
    let armed = Timestamp::from_millisecond(armed.to_string_lossy().parse()?)?;
    let is_uninstalled = UNINSTALLED
        .get("")
        .is_some_and(|time: Timestamp| time > armed);
    let has_ticket = agents_command(&string.to_string_lossy())
        .is_some_and(|command| exempt::has_ticket(&worktree.root, &command));
    if is_uninstalled || has_ticket || lifted_by(&worktree, &settings).is_some() {
        return Ok(());
    }
    // Noted first, since the records are read-only afterwards.
    let session = env::var("CLAUDE_CODE_SESSION_ID").unwrap_or_default();
    if FENCED.get::<bool>(&session).is_none() {
        FENCED.put(&session, &true);
    }
    super::enter(&layout(&worktree, &settings)).inspect_err(|_| FENCED.put(&session, &false))
}

pub fn layout(worktree: &Checkout, settings: &Settings) -> Layout {
    Layout::new(&scratch::territory(worktree, false), settings)
}

/// Forgets what is known of the session's shells. Those in the client's own sandbox may be refused a namespace, and
/// cannot say so.
pub fn reset(session: &str, project: &Path) {
    if is_sandboxed(project) {
        FENCED.put(session, &false);
    } else {
        FENCED.remove(session);
    }
}

pub fn is_sandboxed(project: &Path) -> bool {
    ClaudeSettings::load(Some(project)).value("/sandbox/enabled") == Some(true)
}

/// Whether the session's shells are known to get into the fence.
pub fn has_fenced(session: &str) -> bool {
    FENCED.get(session) == Some(true)
}

/// What a person has done to lift the fence, if anything.
pub fn lifted_by(checkout: &Checkout, settings: &Settings) -> Option<&'static str> {
    match () {
        () if !settings.fence() => Some("`fence = false`"),
        () if settings.mode == Some(Mode::Warn) => Some("`mode = \"warn\"`"),
        () => pause::until(checkout).map(|_| "a pause"),
    }
}

/// The client ends the string with `eval '<command>' && pwd -P >| file`.
fn agents_command(string: &str) -> Option<String> {
    let list = shell::parse(string).list;
    let last = list.last()?;
    let pipelines = last
        .rest
        .iter()
        .rev()
        .map(|(_, pipeline)| pipeline)
        .chain([&last.first]);
    let mut words = pipelines.filter_map(|pipeline| match &pipeline.commands.first()?.kind {
        Kind::Simple(simple) => Some(&simple.words[..]),
        _ => None,
    });
    let [_, command] =
        words.find(|words| words.first().and_then(|name| name.bare()) == Some("eval"))?
    else {
        return None;
    };
    let texts = command.0.iter().map(|part| match part {
        Part::Bare(text) => Some(text.as_str()),
        Part::Quoted(text) => Some(&**text),
        Part::Expansion { .. } => None,
    });
    texts.collect()
}
