//! The guard, through the real client.

use serde_json::json;

use crate::support::Sandbox;
use crate::support::client::{self, Step, ToolResult, agent, bash, call, tool_use};

fn installed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.treefence(&sandbox.home, &["install"]).ok();
    sandbox
}

fn attempts<'a>(sandbox: &Sandbox) -> Vec<Step<'a>> {
    let main = sandbox.main.display();
    vec![
        bash(format!("cp README.md {main}/copied")),
        bash(format!("echo x > {main}/echoed")),
        bash("echo x > own"),
    ]
}

#[track_caller]
fn assert_refused(sandbox: &Sandbox, results: &[&ToolResult]) {
    assert_eq!(
        results
            .iter()
            .map(|result| result.is_error)
            .collect::<Vec<_>>(),
        [true, true, false],
        "{results:#?}"
    );
    assert!(
        results[0].text.contains("treefence: `cp README.md"),
        "{results:#?}"
    );
    assert_eq!(sandbox.git(&sandbox.main, &["status", "--porcelain"]), "");
}

#[test]
#[ignore = "needs the Claude Code client"]
fn a_worktree_session_cannot_write_into_main() {
    let sandbox = installed();
    let transcript = client::play(
        client::command(&sandbox).args(["--worktree", "x"]),
        vec![("main", attempts(&sandbox))],
    );
    assert_refused(&sandbox, &transcript.of("main"));
}

#[test]
#[ignore = "needs the Claude Code client"]
fn an_isolated_subagent_cannot_and_is_logged_under_its_own_worktree() {
    let sandbox = installed();
    let scripts = vec![
        (
            "main",
            vec![
                agent("worker", json!({"isolation": "worktree"})),
                bash("true"),
            ],
        ),
        ("worker", attempts(&sandbox)),
    ];
    assert_refused(
        &sandbox,
        &client::play(&mut client::command(&sandbox), scripts).of("worker"),
    );
    let log = sandbox.log();
    assert_eq!(
        log.iter()
            .map(|record| record["outcome"].as_str().unwrap())
            .collect::<Vec<_>>(),
        ["denied", "denied", "ok", "ok"]
    );
    let worktree = format!(
        "{}/.claude/worktrees/agent-{}",
        sandbox.main.display(),
        log[2]["agent_id"].as_str().unwrap()
    );
    assert_eq!(
        (&log[2]["worktree"], &log[2]["writes"]),
        (&json!(worktree), &json!([format!("{worktree}/own")]))
    );
    assert_eq!(log[3]["worktree"], json!(sandbox.main));
}

#[test]
#[ignore = "needs the Claude Code client"]
fn a_subagent_resumed_after_its_worktree_was_removed_cannot() {
    let sandbox = installed();
    let resume: Step = Box::new(|transcript| {
        let id = transcript.of("main")[0]
            .text
            .split("agentId: ")
            .nth(1)?
            .split_whitespace()
            .next()?;
        Some(tool_use(
            "SendMessage",
            json!({"to": id, "summary": "more", "message": "go on"}),
        ))
    });
    let main = vec![
        agent("worker", json!({"isolation": "worktree"})),
        resume,
        bash(
            "until grep -qs denied $XDG_STATE_HOME/treefence/log.jsonl; do sleep 0.1; done; sleep 1",
        ),
    ];
    let worker = vec![bash("pwd"), client::end_of_turn(), bash("touch resumed")];
    let transcript = client::play(
        &mut client::command(&sandbox),
        vec![("main", main), ("worker", worker)],
    );
    assert!(
        transcript.of("worker")[1].text.contains("no longer exists"),
        "{:#?}",
        transcript.results
    );
    assert!(!sandbox.main.join("resumed").exists());
}

#[test]
#[ignore = "needs the Claude Code client"]
fn entering_a_worktree_isolates_a_session_until_it_leaves() {
    let sandbox = installed();
    let leak = || bash(format!("touch {}/x", sandbox.main.display()));
    let steps = vec![
        call("EnterWorktree", json!({"name": "x"})),
        leak(),
        call("ExitWorktree", json!({"action": "keep"})),
        leak(),
    ];
    let transcript = client::play(&mut client::command(&sandbox), vec![("main", steps)]);
    assert_eq!(
        transcript
            .results
            .iter()
            .map(|result| result.is_error)
            .collect::<Vec<_>>(),
        [false, true, false, false]
    );
    assert!(transcript.results[1].text.contains("Your worktree is"));
}

#[test]
#[ignore = "needs the Claude Code client"]
fn a_subagent_cannot_read_a_private_file() {
    let sandbox = Sandbox::new();
    sandbox.settings("private = ['README.md']");
    sandbox.treefence(&sandbox.main, &["install"]).ok();
    let read = || call("Read", json!({"file_path": sandbox.main.join("README.md")}));
    let scripts = vec![
        ("main", vec![agent("worker", json!({})), read()]),
        ("worker", vec![read()]),
    ];
    let transcript = client::play(&mut client::command(&sandbox), scripts);
    assert!(transcript.of("worker")[0].text.contains("private"));
    assert!(transcript.of("main")[1].text.contains("old text"));
}

#[test]
#[ignore = "needs the Claude Code client and zsh"]
fn a_command_is_read_for_the_shell_that_the_client_runs_it_in() {
    // `SHELL`, `CLAUDE_CODE_SHELL`, and whether that means zsh.
    for (login, chosen, is_zsh) in [
        ("/bin/zsh", "", true),
        ("/bin/bash", "/bin/zsh", true),
        ("/bin/bash", "zsh", true),
        ("/bin/zsh", "/bin/bash", false),
        ("/bin/bash", "/missing/zsh", false),
        ("/bin/zsh", "/bin/sh", true),
        ("/bin/sh", "", true),
        ("", "", true),
    ] {
        let sandbox = installed();
        let steps = vec![
            bash("echo ${ZSH_VERSION:+zsh}${BASH_VERSION:+bash}"),
            // To bash, this writes a file named `!`.
            bash(format!("echo x >! {}/new", sandbox.main.display())),
        ];
        let mut client = client::command(&sandbox);
        client
            .args(["--worktree", "x"])
            .env("SHELL", login)
            .env("CLAUDE_CODE_SHELL", chosen);
        let results = client::play(&mut client, vec![("main", steps)]).results;
        assert_eq!(
            (
                results[0].text.contains("zsh"),
                results[1].text.contains("treefence: `")
            ),
            (is_zsh, is_zsh),
            "{login} {chosen}: {results:#?}"
        );
        assert!(!sandbox.main.join("new").exists());
    }
}
