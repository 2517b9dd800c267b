//! What a parent may do in its children's worktrees, and what the person may approve.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{process, thread};

use serde_json::{Value, json};

use crate::support::fixture::Bystander;
use crate::support::{Answer, Sandbox, merged};

/// Unlike `Sandbox::bash`, it lets a call count as a repeat.
fn bash(sandbox: &Sandbox, who: Value, cwd: &Path, command: &str) -> Answer {
    let call = json!({"tool_name": "Bash", "tool_input": {"command": command}});
    sandbox.hook("PreToolUse", cwd, merged(who, call)).answer()
}

/// SubagentStart from the running process `client`.
fn start_in(sandbox: &Sandbox, worktree: &Path, id: &str, client: u32) {
    let ran = sandbox.send("SubagentStart", worktree, json!({"agent_id": id}), |hook| {
        hook.env("CLAUDE_PID", client.to_string())
    });
    ran.ok();
}

#[test]
fn a_parent_owns_its_childs_worktree_while_the_child_is_stopped() {
    let sandbox = Sandbox::new();
    let [parent, child, sibling, _] =
        ["lead", "agent-a1", "agent-b2", "other"].map(|it| sandbox.worktree(it));
    sandbox.hook("SessionStart", &parent, json!({})).ok();
    start_in(&sandbox, &child, "a1", process::id());
    start_in(&sandbox, &sibling, "b2", process::id());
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
    start_in(&sandbox, &child, "a1", process::id());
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

#[test]
fn calls_that_are_repeated_in_turn_each_reach_the_person() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    let both =
        || ["touch ~/repo/1", "touch ~/repo/2"].map(|it| bash(&sandbox, json!({}), &worktree, it));
    assert!(matches!(both(), [Answer::Deny(_), Answer::Deny(_)]));
    assert!(matches!(both(), [Answer::Ask(_), Answer::Ask(_)]));
}

#[test]
fn only_what_the_person_was_not_asked_about_is_reported_afterwards() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    let reported = |command: &str, change: &str| {
        let call = json!({"tool_name": "Bash", "tool_input": {"command": command},
                          "tool_use_id": command, "duration_ms": 50});
        sandbox
            .hook("PreToolUse", &worktree, call.clone())
            .answer()
            .denied();
        // File times move in ticks.
        thread::sleep(Duration::from_millis(20));
        assert!(matches!(
            sandbox.hook("PreToolUse", &worktree, call.clone()).answer(),
            Answer::Ask(_)
        ));
        sandbox.sh(&sandbox.main, change);
        sandbox.hook("PostToolUse", &worktree, call).ok()
    };
    assert_eq!(reported("make && cp README.md ~/repo/a", "touch a"), "");
    assert_eq!(reported("cd ~/repo && make", "touch src/b"), "");
    let news = reported("make && cp README.md ~/repo/c", "touch c unasked");
    assert!(news.contains("unasked"), "{news}");
}

/// Starts and stops the subagent `id` in a worktree of its own, with a commit.
fn ended_child(sandbox: &Sandbox, id: &str) -> PathBuf {
    let child = sandbox.worktree(&format!("agent-{id}"));
    sandbox.subagent("SubagentStart", &child, id);
    sandbox.commit(&child, id);
    sandbox.subagent("SubagentStop", &child, id);
    child
}

#[test]
fn a_session_from_main_that_stands_in_one_child_still_has_them_all() {
    let sandbox = Sandbox::new();
    sandbox.hook("SessionStart", &sandbox.main, json!({})).ok();
    let [a, _] = ["a", "b"].map(|id| ended_child(&sandbox, id));
    sandbox.worktree("other");
    for command in [
        "cd ~/repo && treefence land agent-b agent-a",
        "make -C ../agent-b",
    ] {
        assert_eq!(sandbox.bash(&a, command), Answer::Pass, "{command}");
    }
    for command in [
        "touch ../other/x",
        "treefence land agent-b",
        "cd ~/repo && treefence pause",
    ] {
        sandbox.bash(&a, command).denied();
    }
    // It starts where its parent's shell stands, but was given no worktree.
    assert_eq!(sandbox.subagent("SubagentStart", &a, "plain"), "");
    let plain = json!({"agent_id": "plain"});
    assert_eq!(bash(&sandbox, plain, &a, "cd ~/repo && make"), Answer::Pass);
    bash(&sandbox, json!({"agent_id": "a"}), &a, "make -C ../agent-b").denied();
}

#[test]
fn children_stay_their_sessions_when_it_enters_a_worktree() {
    let sandbox = Sandbox::new();
    sandbox.hook("SessionStart", &sandbox.main, json!({})).ok();
    ended_child(&sandbox, "a");
    let enter = json!({"tool_name": "EnterWorktree", "tool_input": {}});
    let busy = sandbox.worktree("agent-b");
    start_in(&sandbox, &busy, "b", process::id());
    sandbox.hook("PostToolUse", &busy, enter.clone()).ok();
    bash(
        &sandbox,
        json!({"agent_id": "b"}),
        &busy,
        "touch ../agent-a/x",
    )
    .denied();
    let entered = sandbox.worktree("integration");
    sandbox.hook("PostToolUse", &entered, enter).ok();
    assert_eq!(
        sandbox.bash(&entered, "treefence land agent-a"),
        Answer::Pass
    );
}

#[test]
fn a_child_ends_with_its_client() {
    let sandbox = Sandbox::new();
    let [parent, child] = ["lead", "agent-a"].map(|name| sandbox.worktree(name));
    sandbox.hook("SessionStart", &parent, json!({})).ok();
    let client = Bystander::at(&sandbox.tmp);
    start_in(&sandbox, &child, "a", client.pid());
    assert!(
        sandbox
            .bash(&parent, "treefence land agent-a")
            .denied()
            .contains("not yours")
    );
    drop(client);
    sandbox
        .hook("SessionStart", &parent, json!({"session_id": "next"}))
        .ok();
    assert_eq!(
        sandbox.bash(&parent, "treefence land agent-a"),
        Answer::Pass
    );
}

#[test]
fn a_landing_in_main_is_not_blamed_on_a_running_agent() {
    let sandbox = Sandbox::new();
    ended_child(&sandbox, "a");
    let busy = sandbox.worktree("agent-b");
    let call = |id: &str, command: &str| json!({"session_id": id, "tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": id, "duration_ms": 5000});
    thread::sleep(Duration::from_millis(20));
    assert_eq!(sandbox.ask(&busy, call("child", "make")), Answer::Pass);
    sandbox.treefence(&sandbox.main, &["land", "agent-a"]).ok();
    sandbox
        .hook(
            "PostToolUse",
            &sandbox.main,
            call("parent", "treefence land agent-a"),
        )
        .ok();
    assert_eq!(
        sandbox
            .hook("PostToolUse", &busy, call("child", "make"))
            .ok(),
        ""
    );
}
