//! A mount namespace in which the protected folders are read-only, for code that bypasses the C
//! library and so the fence's library too.
//!
//! It costs a program more than the library does: privileges, and hard links and renames across the
//! edge of the worktree. So only calls that run Go or Bun code get it, and `treefence run`.

mod layout;
mod refusal;
#[cfg(target_os = "linux")]
mod ssh;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "other.rs")]
mod system;

use std::os::unix::fs::MetadataExt;
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::Result;
use layout::Layout;
pub use refusal::refusal_in;

use super::calls::Ticket;
use crate::analysis::Analysis;
use crate::path::partial::base_name;
use crate::settings::Settings;
use crate::state::scratch;

/// The argument that makes the binary try a namespace and exit.
pub const PROBE: &str = "--probe-fence";

/// Whether the call should get a namespace, and can have one.
pub fn is_needed(analysis: &Analysis) -> bool {
    analysis.commands().any(runs_go_or_bun)
        && !analysis.commands().any(gains_privileges)
        && !analysis.takes_worktree()
        && obstacle().is_none()
}

fn runs_go_or_bun(argv: &[String]) -> bool {
    let mut operands = argv.iter().skip(1).filter(|word| !word.starts_with('-'));
    match argv.first().map(|program| base_name(program)) {
        Some("go") => operands.any(|word| matches!(word.as_str(), "run" | "test" | "generate")),
        Some("bun") => operands
            .take(2)
            .any(|word| word == "test" || is_script(word)),
        _ => false,
    }
}

fn is_script(word: &str) -> bool {
    let ending = word.rsplit_once('.').map(|(_, ending)| ending);
    matches!(
        ending,
        Some("js" | "jsx" | "cjs" | "mjs" | "ts" | "tsx" | "cts" | "mts")
    )
}

fn gains_privileges(argv: &[String]) -> bool {
    let program = argv.first().and_then(|name| which::which(name).ok());
    program.is_some_and(|program| fs::metadata(program).is_ok_and(|file| file.mode() & 0o6000 != 0))
}

/// Moves this process into a namespace, and returns whether the main checkout is read-only there.
pub fn enter_for(ticket: &Ticket, settings: &Settings) -> Result<bool> {
    let layout = Layout::new(
        &scratch::territory(&ticket.worktree, ticket.is_lost),
        settings,
    );
    system::enter(&layout)?;
    Ok(layout.closes(ticket.worktree.project()))
}

/// Why this process cannot have a namespace, if it cannot.
///
/// It is tried in a child: where a policy forbids only the later steps, the process is left in a
/// namespace that is useless.
pub fn obstacle() -> Option<String> {
    let probe = env::current_exe().and_then(|binary| {
        Command::new(binary)
            .arg(PROBE)
            .stdin(Stdio::null())
            .output()
    });
    match probe {
        Ok(output) if output.status.success() => None,
        Ok(output) => Some(String::from_utf8_lossy(&output.stderr).trim().to_owned()),
        Err(error) => Some(error.to_string()),
    }
}

/// The child's side of [`obstacle`].
pub fn probe() -> u8 {
    let layout = Layout {
        read_only: vec![env::temp_dir()],
        writable: Vec::new(),
    };
    match system::enter(&layout) {
        Ok(()) => 0,
        Err(error) => {
            eprintln!("{error:#}");
            1
        }
    }
}
