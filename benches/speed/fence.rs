//! What the fence, or the check in its place, adds to a shell call.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::hook::{bash, hook};
use crate::support::{self, Sandbox, TREEFENCE, write};
use crate::timing::{beside_true, compare, time};

/// Starts a session in `cwd` and makes its first shell call, as after a default install. Returns the line for the
/// shell.
pub fn start_session(sandbox: &Sandbox, cwd: &Path) -> String {
    let file = sandbox.tmp.join("env.sh");
    let event = Sandbox::event("SessionStart", cwd, json!({"source": "startup"}));
    support::run(
        sandbox
            .command(TREEFENCE, cwd)
            .arg("hook")
            .env("CLAUDE_ENV_FILE", &file),
        &event.to_string(),
    )
    .ok();
    let line = fs::read_to_string(file).unwrap_or_default();
    time(&mut shell(sandbox, cwd, &line), "");
    line
}

fn shell(sandbox: &Sandbox, cwd: &Path, line: &str) -> Command {
    let mut shell = sandbox.command("bash", cwd);
    shell
        .args(["-c", &format!("{line}\n: && eval 'true' && pwd -P")])
        .env("CLAUDE_CODE_SESSION_ID", "session-1");
    shell
}

pub fn run() {
    for (place, folder) in [("inside", "repo/.claude/worktrees"), ("beside", ".")] {
        let sandbox = Sandbox::new();
        let worktree = sandbox.worktree("feat");
        sandbox.sh(
            &sandbox.main,
            &format!("for n in $(seq 49); do git worktree add -q --detach ~/{folder}/w$n; done"),
        );
        let line = start_session(&sandbox, &worktree);
        let mut calls = vec![(
            format!("fenced shell, 50 worktrees {place} main"),
            &worktree,
        )];
        calls.extend(
            (place == "inside").then(|| ("shell outside any worktree".to_owned(), &sandbox.main)),
        );
        for (name, cwd) in calls {
            compare(
                &name,
                300,
                |_| time(&mut shell(&sandbox, cwd, &line), ""),
                |_| time(&mut shell(&sandbox, cwd, ""), ""),
            );
        }
    }
    for files in [10_000, 100_000] {
        let sandbox = Sandbox::new();
        let worktree = sandbox.worktree("feat");
        (0..files).for_each(|number| {
            write(
                sandbox.main.join(format!("d{}/f{number}", number % 200)),
                "",
            )
        });
        hook(&sandbox, &bash("PreToolUse", &worktree, "python3 build.py"));
        let event = bash("PostToolUse", &worktree, "python3 build.py");
        beside_true(
            &format!("check afterwards, {files} files"),
            &sandbox,
            20,
            |_| hook(&sandbox, &event),
        );
    }
}
