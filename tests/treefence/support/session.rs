//! A session in a worktree, whose shell calls go through the hooks and the shell as the client's
//! do.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use serde_json::{Value, json};

use super::{Answer, Ran, Sandbox, TREEFENCE, merged, run};

pub struct Session {
    pub sandbox: Sandbox,
    pub worktree: PathBuf,
    /// The text of `CLAUDE_ENV_FILE`.
    pub prelude: String,
    pub shell: &'static str,
    calls: Cell<usize>,
}

#[derive(Debug)]
pub struct Called {
    pub ran: Ran,
    pub for_agent: String,
    pub for_person: String,
}

impl Session {
    pub fn new() -> Self {
        Self::start(Sandbox::new(), |command| command)
    }

    /// `adjust` has its say on the SessionStart hook.
    pub fn start(sandbox: Sandbox, adjust: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        let worktree = sandbox.worktree("feat");
        let file = sandbox.tmp.join("env.sh");
        let mut hook = sandbox.command(TREEFENCE, &worktree);
        hook.arg("hook").env("CLAUDE_ENV_FILE", &file);
        let event = Sandbox::event("SessionStart", &worktree, json!({"source": "startup"}));
        run(adjust(&mut hook), &event.to_string()).ok();
        Self {
            prelude: fs::read_to_string(file).unwrap_or_default(),
            sandbox,
            worktree,
            shell: "bash",
            calls: Cell::new(0),
        }
    }

    /// The shell for `command`, in a session of its own.
    pub fn shell_for(&self, cwd: &Path, command: &str) -> Command {
        self.shell_with(self.prelude.trim(), cwd, command)
    }

    pub fn shell_with(&self, prelude: &str, cwd: &Path, command: &str) -> Command {
        let command = shell_words::quote(command);
        let string = format!("true && {prelude}\n: && eval {command} && pwd -P >| $TMPDIR/cwd");
        let mut shell = self.sandbox.command("setsid", cwd);
        shell.args(["--wait", self.shell, "-c", &string]);
        shell.env("CLAUDE_CODE_SESSION_ID", "session-1");
        shell
    }

    /// Sends PreToolUse, which must pass, and returns the call's fields.
    #[track_caller]
    pub fn announce(&self, cwd: &Path, command: &str, fields: Value) -> Value {
        self.calls.set(self.calls.get() + 1);
        let id = format!("call-{}", self.calls.get());
        let call =
            json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": id});
        let call = merged(call, fields);
        assert_eq!(
            self.sandbox.ask(cwd, call.clone()),
            Answer::Pass,
            "{command}"
        );
        call
    }

    #[track_caller]
    pub fn call_at(&self, cwd: &Path, command: &str, fields: Value) -> Called {
        let call = self.announce(cwd, command, fields);
        let start = Instant::now();
        let ran = run(&mut self.shell_for(cwd, command), "");
        let call = merged(
            call,
            json!({"duration_ms": start.elapsed().as_millis() + 10}),
        );
        let reply = match ran.code {
            0 => self.sandbox.hook("PostToolUse", cwd, call),
            _ => self.sandbox.hook(
                "PostToolUseFailure",
                cwd,
                merged(call, json!({"error": ran.stderr})),
            ),
        };
        let reply: Value = serde_json::from_str(&reply.ok()).unwrap_or_default();
        let text = |value: &Value| value.as_str().unwrap_or("").to_owned();
        Called {
            ran,
            for_agent: text(&reply["hookSpecificOutput"]["additionalContext"]),
            for_person: text(&reply["systemMessage"]),
        }
    }

    #[track_caller]
    pub fn call(&self, command: &str) -> Called {
        self.call_at(&self.worktree, command, json!({}))
    }

    /// Runs `script` in a way that the guard cannot read.
    #[track_caller]
    pub fn unread(&self, script: &str) -> Called {
        self.call(&self.hidden(script))
    }

    /// A command that runs `script`, and that the guard cannot read.
    pub fn hidden(&self, script: &str) -> String {
        fs::write(self.sandbox.tmp.join("script"), script).unwrap();
        "bash -ec \"$(tac $TMPDIR/script | tac)\"".into()
    }

    /// Asserts that `script` fails on the fence, and returns what the agent is told.
    #[track_caller]
    pub fn is_stopped(&self, script: &str) -> String {
        let called = self.unread(&format!("{script}\n"));
        assert!(
            called.for_agent.contains("The fence stopped"),
            "{script}: {called:?}"
        );
        called.for_agent
    }

    /// Asserts that `script` succeeds, and that nobody is told anything.
    #[track_caller]
    pub fn passes(&self, script: &str) -> String {
        let called = self.unread(&format!("{script}\n"));
        let is_quiet = called.for_agent.is_empty() && called.for_person.is_empty();
        assert!(called.ran.code == 0 && is_quiet, "{script}: {called:?}");
        called.ran.ok()
    }
}
