//! What a parent may do in its children's worktrees, and what the person may approve.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Answer, Sandbox, merged};

/// Unlike `Sandbox::bash`, it lets a call count as a repeat.
fn bash(sandbox: &Sandbox, who: Value, cwd: &Path, command: &str) -> Answer {
    let call = json!({"tool_name": "Bash", "tool_input": {"command": command}});
    sandbox.hook("PreToolUse", cwd, merged(who, call)).answer()
}

#[test]
fn a_parent_owns_its_childs_worktree_while_the_child_is_stopped() {
    let sandbox = Sandbox::new();
    let [parent, child, sibling, _] =
        ["lead", "agent-a1", "agent-b2", "other"].map(|it| sandbox.worktree(it));
    sandbox.hook("SessionStart", &parent, json!({})).ok();
    sandbox.subagent("SubagentStart", &child, "a1");
    sandbox.subagent("SubagentStart", &sibling, "b2");
    sandbox.commit(&child, "work");
    let commands = [
        "cd ../agent-a1 && make test",
        "treefence land agent-a1 --check 'make test'",
        "treefence remove agent-a",
        "treefence land worktree-agent-a1",
        "git worktree remove --force ../agent-a1",
        "git branch -D worktree-agent-a1",
    ];
    let passes = || commands.map(|command| sandbox.bash(&parent, command) == Answer::Pass);
    assert_eq!(passes(), [false; 6]);
    sandbox.subagent("SubagentStop", &child, "a1");
    assert_eq!(passes(), [true; 6]);
    for command in [
        "touch ../other/x",
        "treefence remove agent-a1 other",
        "treefence land agent-",
        "treefence remove lead",
        "treefence remove unheard-of",
        "treefence remove $(cat name)",
        "cd ~/repo && treefence land agent-a1",
        "treefence land agent-a1 --check 'touch ~/repo/x'",
    ] {
        sandbox.bash(&parent, command).denied();
    }
    for command in commands {
        bash(&sandbox, json!({"agent_id": "b2"}), &sibling, command).denied();
    }
    sandbox.subagent("SubagentStart", &child, "a1");
    assert_eq!(passes(), [false; 6]);
    let stop = json!({"tool_name": "TaskStop", "tool_input": {"task_id": "a1"}});
    sandbox.hook("PostToolUse", &parent, stop).ok();
    assert_eq!(passes(), [true; 6]);
}

#[test]
fn a_session_from_main_goes_back_and_merges_in_one_call() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("agent-a1");
    sandbox.hook("SessionStart", &sandbox.main, json!({})).ok();
    let merge = "cd ~/repo && git merge worktree-agent-a1 && make";
    assert_eq!(sandbox.bash(&worktree, merge), Answer::Pass);
    sandbox
        .bash(&worktree, "touch ~/repo/x; cd ~/repo")
        .denied();
    bash(&sandbox, json!({"agent_id": "a1"}), &worktree, merge).denied();
}

#[test]
fn a_session_that_repeats_a_denied_call_has_the_person_asked() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    let session = |command| bash(&sandbox, json!({}), &worktree, command);
    let copy = "cp README.md ~/repo/.env";
    assert!(session(copy).denied().contains("repeat the call"));
    assert!(matches!(session(copy), Answer::Ask(question) if question.contains("repo/.env")));
    // One question approves one call, and another command is a first try.
    session(copy).denied();
    session("cp README.md ~/repo/other").denied();

    for _ in 0..2 {
        let refusal = bash(&sandbox, json!({"agent_id": "a1"}), &worktree, copy).denied();
        assert!(!refusal.contains("repeat the call"));
        session("treefence pause").denied();
    }
    sandbox.settings("mode = 'deny'");
    for _ in 0..2 {
        assert!(!session(copy).denied().contains("repeat the call"));
    }
}
