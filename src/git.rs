//! The one gateway to the `git` program.

use std::ffi::OsStr;
use std::fs;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, bail};

use crate::files;

/// Variables that tie git to one repository. A hook may inherit them from a git process far above it.
const REPOSITORY_VARIABLES: [&str; 16] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_CEILING_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// One run of git, which never prompts and takes no lock just to read.
pub struct Git {
    command: Command,
}

impl Git {
    pub fn at(folder: &Path) -> Self {
        let mut command = Command::new("git");
        command.arg("-C").arg(folder).stdin(Stdio::null());
        command.env("GIT_TERMINAL_PROMPT", "0").env("GIT_OPTIONAL_LOCKS", "0");
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        Self { command }
    }

    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.command.arg(arg);
        self
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Feeds `bytes` to git from a file, so that neither side can block on a full pipe.
    pub fn stdin(mut self, bytes: &[u8]) -> Result<Self> {
        let mut file = tempfile::tempfile()?;
        file.write_all(bytes)?;
        file.rewind()?;
        self.command.stdin(file);
        Ok(self)
    }

    /// For callers that give meaning to exit codes.
    pub fn output(&mut self) -> Result<Output> {
        tracing::debug!(command = ?self.command);
        self.command.output().context("cannot run git")
    }

    pub fn succeeds(mut self) -> bool {
        self.output().is_ok_and(|output| output.status.success())
    }

    /// What git printed, or an error in git's own words.
    pub fn bytes(mut self) -> Result<Vec<u8>> {
        let output = self.output()?;
        if !output.status.success() {
            let words: Vec<_> = self.command.get_args().skip(2).map(OsStr::to_string_lossy).collect();
            bail!(
                "`git {}` failed: {}",
                shell_words::join(words),
                String::from_utf8_lossy(&output.stderr).trim()
            );
        }
        Ok(output.stdout)
    }

    /// Like [`Self::bytes`], without the final newline.
    pub fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).trim_end_matches('\n').to_owned())
    }
}

/// Whether git ignores `relative` in the checkout at `root`.
pub fn ignores(root: &Path, relative: &str) -> bool {
    Git::at(root).args(["check-ignore", "-q", "--", relative]).succeeds()
}

/// Makes git ignore `relative` in every checkout of the repository, without touching a tracked file.
pub fn exclude(root: &Path, common_dir: &Path, relative: &str) -> Result<()> {
    if ignores(root, relative) {
        return Ok(());
    }
    let path = common_dir.join("info/exclude");
    let mut patterns = files::optional(fs::read(&path))?.unwrap_or_default();
    let line = format!("/{relative}");
    if patterns.split(|byte| *byte == b'\n').any(|known| known == line.as_bytes()) {
        return Ok(());
    }
    if !patterns.is_empty() && !patterns.ends_with(b"\n") {
        patterns.push(b'\n');
    }
    writeln!(patterns, "{line}")?;
    files::replace(&path, &patterns).with_context(|| format!("cannot write {}", path.display()))
}
