//! A scratch repository in which the registered hooks are run as the client would run them.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::checkout::AGENT_WORKTREES;
use crate::git::Git;
use crate::setup::hooks::Handler;
use crate::{subprocess, sys};

const PATIENCE: Duration = Duration::from_secs(10);
const SESSION: &str = "treefence-doctor";

pub struct Trial<'a> {
    folder: TempDir,
    project: &'a Path,
    pub main: PathBuf,
    worktree: PathBuf,
}

impl<'a> Trial<'a> {
    pub fn new(project: &'a Path) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let main = sys::path::canonicalize(folder.path())?.join("main");
        let worktree = main.join(AGENT_WORKTREES).join("trial");
        fs::create_dir(&main)?;
        // The user's own config could ask for a signature.
        let git = || {
            Git::hookless(&main)
                .env("GIT_CONFIG_GLOBAL", "/dev/null")
                .args(["-c", "user.name=-x", "-c", "user.email=x"])
        };
        git().arg("init").bytes()?;
        git()
            .args(["commit", "--allow-empty", "-m", "trial"])
            .bytes()?;
        git()
            .args(["worktree", "add", "-b", "worktree-trial"])
            .arg(&worktree)
            .bytes()?;
        Ok(Self {
            folder,
            project,
            main,
            worktree,
        })
    }

    /// Sends one event to `handler`, and returns its reply, or null.
    pub fn send(&self, handler: &Handler, event: &str, command: &str) -> Result<Value> {
        let input = json!({"command": command});
        let event = json!({
            "hook_event_name": event, "session_id": SESSION, "cwd": self.worktree, "source": "startup",
            "tool_name": "Bash", "tool_input": input, "tool_use_id": "trial",
        });
        let expand =
            |word: &String| word.replace("${CLAUDE_PROJECT_DIR}", &self.project.to_string_lossy());
        let mut process = match &handler.args {
            Some(args) => self.command(expand(&handler.command), args.iter().map(expand)),
            None => self.command(
                sys::process::posix_shell(),
                ["-c".into(), handler.command.clone()],
            ),
        };
        let stdout = finish(
            process.env("CLAUDE_ENV_FILE", self.env_file()),
            &event.to_string(),
        )?;
        Ok(serde_json::from_str(&stdout).unwrap_or_default())
    }

    /// Runs `command` in a shell that starts as the client's do.
    pub fn shell(&self, command: &str) -> Result<String> {
        let prelude = fs::read_to_string(self.env_file()).unwrap_or_default();
        finish(
            &mut self.command(
                "bash",
                [
                    "-c".into(),
                    format!("{prelude}\neval {}", shell_words::quote(command)),
                ],
            ),
            "",
        )
    }

    pub fn command(
        &self,
        program: impl AsRef<OsStr>,
        args: impl IntoIterator<Item = String>,
    ) -> Command {
        let mut command = Command::new(program);
        command
            .args(args)
            .current_dir(&self.worktree)
            .env("XDG_STATE_HOME", self.state());
        command
            .env("CLAUDE_PROJECT_DIR", self.project)
            .env("CLAUDE_CODE_SESSION_ID", SESSION);
        command
    }

    /// What the hooks get as `XDG_STATE_HOME`.
    pub fn state(&self) -> PathBuf {
        self.folder.path().join("state")
    }

    fn env_file(&self) -> PathBuf {
        self.folder.path().join("env.sh")
    }
}

/// Runs `command` to a good end, and returns what it printed.
pub fn finish(command: &mut Command, input: &str) -> Result<String> {
    let ran = subprocess::run(command, input.as_bytes(), Some(PATIENCE))?;
    let errors = String::from_utf8_lossy(&ran.stderr);
    ensure!(
        ran.status.success(),
        "it ended with {}: {}",
        ran.status,
        errors.trim()
    );
    Ok(String::from_utf8_lossy(&ran.stdout).into_owned())
}
