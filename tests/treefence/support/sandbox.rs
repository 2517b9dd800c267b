//! A throwaway home with a repository in it, and the real programs run there with a cleared
//! environment.

use std::ffi::{OsStr, OsString};
use std::io::{Seek, Write};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const TREEFENCE: &str = env!("CARGO_BIN_EXE_treefence");

pub struct Sandbox {
    _folder: TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
    /// The main checkout, on the branch `main`, with one commit.
    pub main: PathBuf,
    /// A folder outside the repository.
    pub tmp: PathBuf,
    /// The machine's PATH without any `claude`.
    pub path: OsString,
}

/// How a program ended. A signal gives the code -1.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Answer {
    Pass,
    Deny(String),
    Ask(String),
    Warn(String),
}

impl Sandbox {
    pub fn new() -> Self {
        Self::new_in(&env::temp_dir())
    }

    pub fn new_in(parent: &Path) -> Self {
        let folder = tempfile::Builder::new()
            .prefix("treefence-")
            .tempdir_in(parent)
            .unwrap();
        let root = folder.path().canonicalize().unwrap();
        let (home, tmp) = (root.join("home"), root.join("tmp"));
        let sandbox = Self {
            _folder: folder,
            main: home.join("repo"),
            path: path_without_client(&root),
            root,
            home,
            tmp,
        };
        fs::create_dir(&sandbox.tmp).unwrap();
        let config = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[protocol \
                      \"file\"]\nallow = always\n";
        write(sandbox.home.join(".gitconfig"), config);
        write(sandbox.main.join("README.md"), "# demo\nold text\n");
        write(sandbox.main.join("src/app.py"), "old = 1\n");
        write(
            sandbox.main.join(".gitignore"),
            ".claude/worktrees/\n.env\nnode_modules\n",
        );
        sandbox.sh(
            &sandbox.main,
            "git init -q && git add . && git commit -qm start",
        );
        sandbox
    }

    /// Adds a worktree where and as Claude Code would.
    pub fn worktree(&self, name: &str) -> PathBuf {
        let path = self.main.join(".claude/worktrees").join(name);
        self.git(
            &self.main,
            &[
                "worktree",
                "add",
                "-q",
                "-b",
                &format!("worktree-{name}"),
                path.to_str().unwrap(),
            ],
        );
        path
    }

    pub fn state(&self) -> PathBuf {
        self.root.join("state/treefence")
    }

    pub fn claude_config(&self) -> PathBuf {
        self.root.join("claude")
    }

    /// Writes the main checkout's `treefence.toml`.
    pub fn settings(&self, toml: &str) {
        write(self.main.join(".claude/treefence.toml"), toml);
    }

    pub fn command(&self, program: impl AsRef<OsStr>, cwd: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(cwd).env_clear();
        command
            .env("PATH", &self.path)
            .env("HOME", &self.home)
            .env("TMPDIR", &self.tmp);
        command
            .env("SHELL", "/bin/bash")
            .env("LANG", "C.UTF-8")
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("CLAUDE_CONFIG_DIR", self.claude_config());
        command
            .env("XDG_STATE_HOME", self.root.join("state"))
            .env("XDG_CONFIG_HOME", self.root.join("config"));
        command
    }

    /// Runs a bash script that must succeed, and returns what it printed.
    #[track_caller]
    pub fn sh(&self, cwd: &Path, script: &str) -> String {
        run(self.command("bash", cwd).args(["-ec", script]), "").ok()
    }

    #[track_caller]
    pub fn git(&self, cwd: &Path, args: &[&str]) -> String {
        run(self.command("git", cwd).args(args), "").ok()
    }

    pub fn treefence(&self, cwd: &Path, args: &[&str]) -> Ran {
        run(self.command(TREEFENCE, cwd).args(args), "")
    }

    /// An event as the client sends it, with `fields` on top.
    pub fn event(name: &str, cwd: &Path, fields: Value) -> Value {
        merged(
            json!({"session_id": "session-1", "cwd": cwd, "hook_event_name": name}),
            fields,
        )
    }

    pub fn hook(&self, name: &str, cwd: &Path, fields: Value) -> Ran {
        run(
            self.command(TREEFENCE, &self.root).arg("hook"),
            &Self::event(name, cwd, fields).to_string(),
        )
    }

    /// The answer to PreToolUse with these fields.
    #[track_caller]
    pub fn ask(&self, cwd: &Path, fields: Value) -> Answer {
        self.forget_refusals();
        self.hook("PreToolUse", cwd, fields).answer()
    }

    /// The answer to a Bash call.
    #[track_caller]
    pub fn bash(&self, cwd: &Path, command: &str) -> Answer {
        self.ask(
            cwd,
            json!({"tool_name": "Bash", "tool_input": {"command": command}}),
        )
    }

    /// The answer to a Bash call of a user whose login shell is `shell`.
    #[track_caller]
    pub fn bash_in(&self, shell: &str, cwd: &Path, command: &str) -> Answer {
        let fields = json!({"tool_name": "Bash", "tool_input": {"command": command}});
        run(
            self.command(TREEFENCE, &self.root)
                .arg("hook")
                .env("SHELL", format!("/bin/{shell}")),
            &Self::event("PreToolUse", cwd, fields).to_string(),
        )
        .answer()
    }

    #[track_caller]
    pub fn powershell(&self, cwd: &Path, command: &str) -> Answer {
        self.ask(
            cwd,
            json!({"tool_name": "PowerShell", "tool_input": {"command": command}}),
        )
    }

    /// So that the next call counts as a first try, even if it repeats one that was denied.
    pub fn forget_refusals(&self) {
        _ = fs::remove_dir_all(self.state().join("refused"));
    }

    /// Every record in the log's current file.
    pub fn log(&self) -> Vec<Value> {
        let text = fs::read_to_string(self.state().join("log.jsonl")).unwrap_or_default();
        text.lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}

impl Ran {
    /// The output of a run that must have succeeded, without its last newline.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{}{}", self.stdout, self.stderr);
        self.stdout.trim_end_matches('\n').to_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    #[track_caller]
    pub fn answer(self) -> Answer {
        assert_eq!((self.code, self.stderr.as_str()), (0, ""));
        if self.stdout.is_empty() {
            return Answer::Pass;
        }
        let reply = self.json();
        let output = &reply["hookSpecificOutput"];
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        match output["permissionDecision"].as_str() {
            Some("deny") => Answer::Deny(text(&output["permissionDecisionReason"])),
            Some("ask") => Answer::Ask(text(&output["permissionDecisionReason"])),
            None => Answer::Warn(text(&reply["systemMessage"])),
            Some(other) => panic!("the hook answered {other}"),
        }
    }
}

impl Answer {
    /// The reason of what must be a denial.
    #[track_caller]
    pub fn denied(self) -> String {
        let Self::Deny(reason) = self else {
            panic!("expected a denial, got {self:?}")
        };
        reason
    }
}

/// Replaces each folder on PATH that holds `claude` with links to its other programs.
fn path_without_client(root: &Path) -> OsString {
    let mut folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap()).collect();
    for (number, folder) in folders.iter_mut().enumerate() {
        if !folder.join("claude").is_file() {
            continue;
        }
        let links = root.join(format!("path-{number}"));
        fs::create_dir(&links).unwrap();
        for entry in fs::read_dir(&folder).unwrap().flatten() {
            if entry.file_name() != "claude" {
                symlink(entry.path(), links.join(entry.file_name())).unwrap();
            }
        }
        *folder = links;
    }
    env::join_paths(folders).unwrap()
}

pub fn run(command: &mut Command, stdin: &str) -> Ran {
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(stdin.as_bytes()).unwrap();
    input.rewind().unwrap();
    let output = command
        .stdin(input)
        .output()
        .unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ran {
        code: output.status.code().unwrap_or(-1),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

/// Writes a file and the folders above it.
pub fn write(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

/// The fields of two JSON objects together.
pub fn merged(mut base: Value, more: Value) -> Value {
    base.as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    base
}
