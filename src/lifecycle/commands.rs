//! The user's own commands: `setup`, and those for other version control.

use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::name::name_of;
use super::project::Project;
use crate::checkout::Checkout;
use crate::git;
use crate::settings::PROJECT_FILE;
use crate::settings::worktrees::Commands;

/// How much of a failed command's output is shown.
const LAST_LINES: usize = 20;

pub(super) fn for_copies(project: &Project) -> Result<&Commands> {
    let commands = project.settings.worktrees.commands.as_ref();
    commands.with_context(|| format!("{PROJECT_FILE} has no [worktrees.commands]"))
}

/// Runs `script` in `cwd` and returns what it printed. Names and paths reach it as variables, never as shell text.
pub(super) fn run(script: &str, cwd: &Path, worktree: &Checkout) -> Result<String> {
    // Files, since a server that the script leaves running would hold a pipe open for ever.
    let (output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let mut command = Command::new("sh");
    command.args(["-ec", script]).current_dir(cwd);
    command
        .stdin(Stdio::null())
        .stdout(output.try_clone()?)
        .stderr(errors.try_clone()?);
    command
        .env("TREEFENCE_NAME", name_of(worktree))
        .env("TREEFENCE_PATH", &worktree.root);
    command.env("TREEFENCE_MAIN", worktree.project());
    git::clear_inherited_variables(&mut command);
    let status = command
        .status()
        .with_context(|| format!("cannot run sh in {}", cwd.display()))?;
    let (output, errors) = (contents(output)?, contents(errors)?);
    let lines: Vec<_> = output.lines().chain(errors.lines()).collect();
    let last_lines = lines[lines.len().saturating_sub(LAST_LINES)..].join("\n");
    ensure!(
        status.success(),
        "`{}` failed ({status})\n{last_lines}",
        script.trim()
    );
    Ok(output)
}

fn contents(mut file: impl Read + Seek) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
