//! The user's own commands: `setup`, and those for other version control.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::name::name_of;
use super::project::Project;
use crate::checkout::Checkout;
use crate::settings::PROJECT_FILE;
use crate::settings::worktrees::Commands;
use crate::state::ports;
use crate::{git, subprocess, sys};

/// How much of each stream of a failed command is shown.
const LAST_LINES: usize = 20;

pub(super) fn for_copies(project: &Project) -> Result<&Commands> {
    let commands = project.settings.worktrees.commands.as_ref();
    commands.with_context(|| format!("{PROJECT_FILE} has no [worktrees.commands]"))
}

/// A shell for `script` in `cwd`. Names and paths reach it as variables, never as shell text.
pub(super) fn shell(script: &str, cwd: &Path, worktree: &Checkout) -> Command {
    let mut command = Command::new(sys::process::posix_shell());
    command.args(["-ec", script]).current_dir(cwd);
    command
        .env("TREEFENCE_NAME", name_of(worktree))
        .env("TREEFENCE_PATH", &worktree.root);
    command.env("TREEFENCE_MAIN", worktree.project());
    // The commands that make and remove a copy run elsewhere, and need no port.
    if cwd == worktree.root
        && let Some(port) = ports::first_of(cwd)
    {
        command.env("TREEFENCE_PORT", port.to_string());
    }
    git::clear_inherited_variables(&mut command);
    command
}

/// Runs `script` in `cwd` and returns what it printed.
pub(super) fn run(script: &str, cwd: &Path, worktree: &Checkout) -> Result<String> {
    let ran = subprocess::run(&mut shell(script, cwd, worktree), b"", None)
        .with_context(|| format!("cannot run a shell in {}", cwd.display()))?;
    let (status, output) = (ran.status, String::from_utf8_lossy(&ran.stdout));
    let errors = String::from_utf8_lossy(&ran.stderr);
    let last_lines = [last_lines(&output), last_lines(&errors)]
        .concat()
        .join("\n");
    ensure!(
        status.success(),
        "`{}` failed ({status})\n{last_lines}",
        script.trim()
    );
    Ok(output.into_owned())
}

fn last_lines(text: &str) -> Vec<&str> {
    let mut lines: Vec<_> = text.lines().collect();
    lines.split_off(lines.len().saturating_sub(LAST_LINES))
}
