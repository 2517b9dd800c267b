//! The one gateway to the `git` program.

mod ignore;
mod records;

use std::ffi::OsStr;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
pub use ignore::{exclude, ignores};
pub use records::{COMMIT_MARK, join_paths, records, records_by_commit, spelling};

use crate::file_lock::FileLock;
use crate::sys::file::path_from;
use crate::{subprocess, sys};

/// Variables that tie git to one repository or one command. A hook may inherit them from a git
/// process far above it.
const INHERITED_VARIABLES: [&str; 22] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_ATTR_SOURCE",
    "GIT_CEILING_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_GLOB_PATHSPECS",
    "GIT_GRAFT_FILE",
    "GIT_ICASE_PATHSPECS",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NAMESPACE",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// How many paths one run of git is given by name. Windows takes a command line of 32 KB.
pub const MOST_PATHSPECS: usize = 100;

/// One run of git, which never prompts and takes no lock just to read.
pub struct Git {
    command: Command,
    /// How many settings [`Self::config`] has given.
    settings: usize,
}

impl Git {
    pub fn at(folder: &Path) -> Self {
        let mut command = Command::new("git");
        command.arg("-C").arg(folder).stdin(Stdio::null());
        command
            .env("GIT_TERMINAL_PROMPT", "0")
            .env("GIT_OPTIONAL_LOCKS", "0");
        clear_inherited_variables(&mut command);
        let mut git = Self {
            command,
            settings: 0,
        };
        for (key, value) in sys::GIT_SETTINGS {
            git = git.config(key, value);
        }
        git
    }

    /// Starts none of the repository's hooks and monitors: an agent may have written them, and we
    /// run outside its fence.
    pub fn hookless(folder: &Path) -> Self {
        Self::at(folder)
            .config("core.hooksPath", "/dev/null")
            .config("core.fsmonitor", "false")
    }

    /// Works on exactly this checkout. Left to search, git would fall through to main when a `.git`
    /// file is gone.
    pub fn in_tree(root: &Path, git_dir: &Path) -> Self {
        Self::hookless(root)
            .env("GIT_DIR", git_dir)
            .env("GIT_WORK_TREE", root)
    }

    /// For refs, objects and the index, which outlive a checkout's folder.
    pub fn in_git_dir(git_dir: &Path) -> Self {
        Self::in_tree(git_dir, git_dir)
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

    /// Overrides a setting for this run.
    pub fn config(mut self, key: &str, value: &str) -> Self {
        let number = self.settings;
        self.settings += 1;
        self.env(&format!("GIT_CONFIG_KEY_{number}"), key)
            .env(&format!("GIT_CONFIG_VALUE_{number}"), value)
            .env("GIT_CONFIG_COUNT", (number + 1).to_string())
    }

    /// Ends the arguments, and spares git all files but those at and below `paths`. Given none or
    /// too many, git looks at every file.
    pub fn narrowed_to(self, paths: &[impl AsRef<OsStr>]) -> Self {
        let git = self.env("GIT_LITERAL_PATHSPECS", "1").arg("--");
        if paths.is_empty() || paths.len() > MOST_PATHSPECS {
            return git;
        }
        // Threads that look at a few files cost more than they save.
        git.config("core.preloadIndex", "false").args(paths)
    }

    pub fn stdin_from(mut self, file: File) -> Self {
        self.command.stdin(file);
        self
    }

    /// For output that may not fit in memory.
    pub fn stdout_to(mut self, file: File) -> Self {
        self.command.stdout(file);
        self
    }

    pub fn stdin(self, bytes: &[u8]) -> Result<Self> {
        Ok(self.stdin_from(subprocess::file_with(bytes)?))
    }

    /// Feeds `paths` to a command that was given `-z --stdin`.
    pub fn stdin_paths(self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        self.stdin(&join_paths(paths))
    }

    /// For callers that give meaning to exit codes.
    pub fn output(&mut self) -> Result<Output> {
        tracing::debug!(command = ?self.command);
        self.command.output().context("cannot run git")
    }

    /// Like [`Self::output`], for a change that must not stop halfway. Neither Ctrl-C nor our own
    /// end stops git, and it holds `lock` until it is done.
    pub fn output_undisturbed(mut self, lock: &FileLock) -> Result<Output> {
        sys::process::detach(&mut self.command);
        subprocess::run_on(&mut self.command, lock.share()?, None).context("cannot run git")
    }

    /// What git printed, or `None` if it answered "no" with exit code 1. Any other failure is an
    /// error: it says nothing about the answer.
    pub fn query(mut self) -> Result<Option<Vec<u8>>> {
        self.command.env("LC_ALL", "C");
        let output = self.output()?;
        // Git also exits with 1 after some errors, which it then names.
        let names_error = output
            .stderr
            .lines()
            .any(|line| line.starts_with(b"error:") || line.starts_with(b"fatal:"));
        if output.status.code() == Some(1) && !names_error {
            return Ok(None);
        }
        self.stdout_of(output).map(Some)
    }

    /// The answer of a command that says yes or no by its exit code.
    pub fn says_yes(self) -> Result<bool> {
        Ok(self.query()?.is_some())
    }

    /// Like [`Self::query`], without the final newline.
    pub fn query_text(self) -> Result<Option<String>> {
        Ok(self.query()?.map(|bytes| line_from(&bytes)))
    }

    /// The id of the object that `revision` names, or `None` if it names none.
    pub fn resolve(self, revision: &str) -> Result<Option<String>> {
        // In this form git succeeds and prints nothing for "none", so no failure can pass for it.
        let mut git = self
            .env("LC_ALL", "C")
            .args(["rev-parse", "--revs-only", revision]);
        let output = git.output()?;
        let is_damaged = ["error:", "broken"]
            .iter()
            .any(|word| output.stderr.contains_str(word));
        if is_damaged && output.stdout.is_empty() {
            bail!(
                "cannot resolve {revision}: {}",
                output.stderr.trim().as_bstr()
            );
        }
        let object = line_from(&git.stdout_of(output)?);
        Ok(Some(object).filter(|object| !object.is_empty()))
    }

    /// What git printed, or an error in git's own words.
    pub fn bytes(mut self) -> Result<Vec<u8>> {
        let output = self.output()?;
        self.stdout_of(output)
    }

    fn stdout_of(&self, output: Output) -> Result<Vec<u8>> {
        if !output.status.success() {
            bail!(
                "`{}` failed: {}",
                self.spelled(),
                String::from_utf8_lossy(&output.stderr).trim()
            );
        }
        Ok(output.stdout)
    }

    pub fn run(self) -> Result<()> {
        self.bytes().map(drop)
    }

    /// Lets git print to the person, through its pager on a terminal.
    pub fn show(mut self) -> Result<()> {
        let status = self.command.status().context("cannot run git")?;
        // A reader that leaves early ends git with a signal, which is no failure.
        if status.code().is_some_and(|code| code != 0) {
            bail!("`{}` failed", self.spelled());
        }
        Ok(())
    }

    /// The paths that a command printed under `-z`.
    pub fn paths(self) -> Result<Vec<PathBuf>> {
        Ok(records(&self.bytes()?).map(path_from).collect())
    }

    /// Runs a command that talks to a remote, and ends it after `limit`.
    pub fn run_within(self, limit: Duration) -> Result<()> {
        let mut git = self
            .env("GIT_ASKPASS", "")
            .env("SSH_ASKPASS_REQUIRE", "never")
            .env("GCM_INTERACTIVE", "never");
        let output = subprocess::run(&mut git.command, b"", Some(limit))
            .with_context(|| format!("`{}` failed", git.spelled()))?;
        git.stdout_of(output).map(drop)
    }

    /// Like [`Self::bytes`], without the final newline.
    pub fn text(self) -> Result<String> {
        Ok(line_from(&self.bytes()?))
    }

    fn spelled(&self) -> String {
        format!(
            "git {}",
            shell_words::join(self.command.get_args().skip(2).map(OsStr::to_string_lossy))
        )
    }
}

fn line_from(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes)
        .trim_end_matches('\n')
        .to_owned()
}

/// Lets a command, and any git that it starts, find its repository from its working directory.
pub fn clear_inherited_variables(command: &mut Command) {
    for name in INHERITED_VARIABLES {
        command.env_remove(name);
    }
}
