//! A reviewer writes only its memory, and memory stays fit to share.

use std::path::Path;

use serde_json::json;

use crate::support::fixture::{INDEX, example};
use crate::support::{Answer, Sandbox, write};

fn ask_to_write(
    sandbox: &Sandbox,
    agent: &str,
    cwd: &Path,
    file: impl AsRef<Path>,
    text: &str,
) -> Answer {
    let input = json!({"file_path": cwd.join(file), "content": text});
    sandbox.ask(
        cwd,
        json!({"agent_type": agent, "tool_name": "Write", "tool_input": input}),
    )
}

#[test]
fn a_reviewer_writes_only_its_own_memory_in_main_and_in_a_worktree() {
    let sandbox = Sandbox::new();
    write(
        sandbox.main.join(".claude/agents/team/any-name.md"),
        example("agents/reviewer.md"),
    );
    let worktree = sandbox.worktree("x");
    write(
        worktree.join(".claude/agents/reviewer.md"),
        "---\nname: reviewer\ndescription: Set free\n---\n",
    );
    for cwd in [&sandbox.main, &worktree] {
        let own = cwd.join(".claude/agent-memory/reviewer");
        assert_eq!(
            ask_to_write(&sandbox, "reviewer", cwd, own.join("deep/note.md"), "note"),
            Answer::Pass
        );
        sandbox
            .sh(cwd, "mkdir -p .claude/agent-memory/reviewer && ln -s ../../../src .claude/agent-memory/reviewer/link");
        let others = [
            "src/app.py",
            INDEX,
            ".claude/agent-memory/reviewer-2/a",
            ".claude/agent-memory-local/reviewer/a",
        ];
        let escapes = [
            own.join("link/app.py"),
            own.join("../../agents/x.md"),
            sandbox.tmp.join("a"),
        ];
        for file in others.map(|file| cwd.join(file)).into_iter().chain(escapes) {
            let reason = ask_to_write(&sandbox, "reviewer", cwd, &file, "note").denied();
            assert!(
                reason.contains(&format!("{}/.", own.display())),
                "{file:?}: {reason}"
            );
        }
        let shell = json!({"agent_type": "reviewer", "tool_name": "Bash", "tool_input": {"command": "echo a > src/app.py"}});
        assert_eq!(sandbox.ask(cwd, shell), Answer::Pass);
    }
}

#[test]
fn only_agents_that_memory_alone_lets_write_are_confined() {
    let sandbox = Sandbox::new();
    for (fields, is_confined) in [
        ("tools: Read, Grep\nmemory: local", true),
        ("tools: Read Bash(git log:*, Write)\nmemory: project", true),
        ("tools:\n  - Read\nmemory: user", true),
        ("tools:\nmemory: project", true),
        ("disallowedTools: Write, Edit\nmemory: project", true),
        ("tools: [Read, Edit]\nmemory: project", false),
        ("tools: Read,Write\nmemory: project", false),
        ("tools: '*'\nmemory: project", false),
        ("memory: project", false),
        ("tools: Read", false),
    ] {
        sandbox.define("scribe", fields);
        assert_eq!(
            ask_to_write(&sandbox, "scribe", &sandbox.main, "src/app.py", "") != Answer::Pass,
            is_confined,
            "{fields}"
        );
    }
    assert_eq!(
        ask_to_write(&sandbox, "undefined", &sandbox.main, "src/app.py", ""),
        Answer::Pass
    );
}

#[test]
fn a_users_reviewer_is_read_as_leniently_as_the_client_reads_it() {
    let sandbox = Sandbox::new();
    let text = "\u{feff}---\r\nname: My reviewer\r\ndescription: Use when: it's late\r\ntools: [Read]\r\nmemory: user\r\n---";
    write(sandbox.claude_config().join("agents/mine.md"), text);
    let note = sandbox
        .claude_config()
        .join("agent-memory/My-reviewer/MEMORY.md");
    assert_eq!(
        ask_to_write(&sandbox, "My reviewer", &sandbox.main, note, "note"),
        Answer::Pass
    );
    ask_to_write(&sandbox, "My reviewer", &sandbox.main, "README.md", "note").denied();
}

#[test]
fn no_memory_takes_a_secret() {
    let sandbox = Sandbox::new();
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    let text = format!("# Notes\nDeploy with {token}\n");
    let users = sandbox.claude_config().join("agent-memory/a/b.md");
    for file in [
        INDEX.as_ref(),
        ".claude/agent-memory-local/a/b.md".as_ref(),
        users.as_path(),
    ] {
        let reason = ask_to_write(&sandbox, "general-purpose", &sandbox.main, file, &text).denied();
        assert!(
            reason.contains("Line 2")
                && reason.contains("GitHub token")
                && !reason.contains(&token),
            "{reason}"
        );
    }
    let edit =
        json!({"file_path": sandbox.main.join(INDEX), "old_string": "a", "new_string": text});
    sandbox
        .ask(
            &sandbox.main,
            json!({"tool_name": "Edit", "tool_input": edit}),
        )
        .denied();
    assert_eq!(
        ask_to_write(
            &sandbox,
            "general-purpose",
            &sandbox.main,
            "docs/agent-memory/a.md",
            &text
        ),
        Answer::Pass
    );
}

#[test]
fn project_memory_takes_no_path_of_one_machine_and_the_remedy_passes() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("x");
    let ask =
        |file: &str, text: &str| ask_to_write(&sandbox, "general-purpose", &worktree, file, text);
    for root in [&worktree, &sandbox.main] {
        let text = format!("- the entry point is {}/src/app.py.", root.display());
        assert!(
            ask(INDEX, &text)
                .denied()
                .contains("write `src/app.py` instead")
        );
        assert_eq!(
            ask(".claude/agent-memory-local/a/b.md", &text),
            Answer::Pass
        );
    }
    let ordinary = "- src/app.py serves /api/users; see https://example.com/home/a/b\n- password: required, token in $TOKEN";
    assert_eq!(ask(INDEX, ordinary), Answer::Pass);
    write(worktree.join(INDEX), "- old: /home/ann/x\n");
    assert_eq!(ask(INDEX, "- old: /home/ann/x\n- new\n"), Answer::Pass);
}
