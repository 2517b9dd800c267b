//! The person's `/cd`, which shows only in the place of the session's transcript.

use std::path::Path;

use serde_json::json;

use crate::support::client::{self, bash, meanwhile};
use crate::support::{Answer, Sandbox, write};

#[test]
fn a_session_belongs_where_the_person_has_moved_it() {
    let sandbox = Sandbox::new();
    let (first, second) = (sandbox.worktree("first"), sandbox.worktree("second"));
    let touch = |cwd: &Path, project: &str, target: &Path| {
        let fields = json!({
            "transcript_path": format!("/projects/{project}/1.jsonl"),
            "tool_name": "Bash",
            "tool_input": {"command": format!("touch {}/new", target.display())},
        });
        sandbox.ask(cwd, fields)
    };
    let start = json!({"source": "startup", "transcript_path": "/projects/first/1.jsonl"});
    sandbox.hook("SessionStart", &first, start).ok();
    let main = &sandbox.main;
    touch(main, "first", main).denied();
    assert_eq!(touch(&second, "second", &second), Answer::Pass);
    touch(main, "second", main).denied();
    touch(&second, "second", &first).denied();
    assert_eq!(touch(main, "main", main), Answer::Pass);
}

/// Runs the client on a terminal, and types each line once the text before it has appeared.
const TYPIST: &str = r#"
import os, pty, signal, sys, time
client, main = sys.argv[1:]
pid, terminal = pty.fork()
if pid == 0:
    os.execv(client, [client, "--allowedTools=Bash", "--permission-mode=acceptEdits"])
signal.alarm(60)
def await_text(text):
    seen = b""
    while text.encode() not in seen:
        seen += os.read(terminal, 4096)
for cue, line in [("accept", "/cd " + main), ("Moved", "<<main>>")]:
    await_text(cue)
    for keys in [line, "\r"]:
        time.sleep(1)
        os.write(terminal, keys.encode())
while not os.path.exists(main + "/finished"):
    os.read(terminal, 4096)
os.kill(pid, signal.SIGKILL)
"#;

#[test]
#[ignore = "needs Claude Code"]
fn cd_in_the_client_takes_a_session_to_main() {
    let sandbox = Sandbox::new();
    sandbox.treefence(&sandbox.main, &["install"]).ok();
    let worktree = sandbox.worktree("first");
    let trusted = json!({"hasTrustDialogAccepted": true});
    let config = json!({
        "hasCompletedOnboarding": true,
        "customApiKeyResponses": {"approved": ["unused"]},
        "projects": {sandbox.main.to_str().unwrap(): trusted, worktree.to_str().unwrap(): trusted},
    });
    write(
        sandbox.claude_config().join(".claude.json"),
        config.to_string(),
    );
    let mut typist = sandbox.command("python3", &worktree);
    typist
        .args(["-c", TYPIST, &client::binary()])
        .arg(&sandbox.main);
    typist
        .env("ANTHROPIC_API_KEY", "unused")
        .env("TERM", "xterm");
    typist.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
    let finish = meanwhile(|_| write(sandbox.main.join("finished"), ""));
    let transcript = client::play(
        &mut typist,
        vec![("main", vec![bash("touch chosen"), finish])],
    );
    assert!(
        sandbox.main.join("chosen").exists(),
        "{:?}",
        transcript.results
    );
}

#[test]
#[ignore = "needs Claude Code"]
fn the_agents_own_cd_moves_nothing() {
    let sandbox = Sandbox::new();
    sandbox.treefence(&sandbox.main, &["install"]).ok();
    let mut command = client::command(&sandbox);
    command.current_dir(sandbox.worktree("first"));
    command.arg("--add-dir").arg(&sandbox.main);
    let steps = vec![
        bash(format!("cd {}", sandbox.main.display())),
        bash("pwd"),
        bash("touch leak"),
    ];
    let transcript = client::play(&mut command, vec![("main", steps)]);
    assert_eq!(Path::new(&transcript.results[1].text), sandbox.main);
    assert!(
        transcript.results[2].text.contains("treefence"),
        "{:?}",
        transcript.results
    );
    assert!(!sandbox.main.join("leak").exists());
}

#[test]
#[ignore = "needs Claude Code"]
fn resuming_without_the_worktree_moves_nothing() {
    const SESSION: &str = "5341befe-4d47-4de4-9792-d747f8947730";
    let sandbox = Sandbox::new();
    sandbox.treefence(&sandbox.main, &["install"]).ok();
    let mut first = client::command(&sandbox);
    first.args(["--worktree", "x", "--session-id", SESSION]);
    client::play(&mut first, vec![("main", vec![bash("true")])]);
    sandbox.sh(&sandbox.main, "git worktree remove -ff x");
    let mut resumed = client::command(&sandbox);
    resumed.args(["--resume", SESSION]);
    let transcript = client::play(&mut resumed, vec![("main", vec![bash("touch leak")])]);
    assert_eq!(transcript.results.len(), 1);
    assert!(
        !sandbox.main.join("leak").exists(),
        "{:?}",
        transcript.results
    );
}
