//! The client runs the tool if the hook crashes or hangs, so both must end in a denial.

use std::env;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::support::fixture::script;
use crate::support::{Answer, Sandbox, TREEFENCE, run, system};

/// For each kind of rule, an event to which only that kind applies.
fn events(sandbox: &Sandbox, command: &str) -> [String; 3] {
    sandbox.settings(r#"private = ["SOUL.md"]"#);
    let in_worktree = (sandbox.worktree("feat"), None, command.to_owned());
    let memory = (
        sandbox.main.clone(),
        None,
        format!("{command}; ls .claude/agent-memory"),
    );
    let private = (sandbox.main.clone(), Some("a1"), command.to_owned());
    [in_worktree, memory, private].map(|(cwd, agent, command)| {
        let call = json!({
            "agent_id": agent,
            "tool_name": "Bash",
            "tool_input": {"command": command},
        });
        Sandbox::event("PreToolUse", &cwd, call).to_string()
    })
}

/// The hook asks git about an alias. This one's git runs the shell text `body`.
fn hook_with_git(sandbox: &Sandbox, body: &str) -> Command {
    script(sandbox.tmp.join("git"), body);
    let path = format!("{}:{}", sandbox.tmp.display(), env::var("PATH").unwrap());
    let mut hook = sandbox.command(TREEFENCE, &sandbox.root);
    hook.arg("hook").env("PATH", path);
    hook
}

#[track_caller]
fn assert_denied(answer: Answer, words: &str) {
    let reason = answer.denied();
    assert!(reason.contains(words), "{reason}");
}

#[test]
fn the_signal_of_either_timer_is_a_denial() {
    let sandbox = Sandbox::new();
    for event in events(&sandbox, "git some-alias") {
        for signal in ["PROF", "ALRM"] {
            let mut hook = hook_with_git(&sandbox, &format!("kill -{signal} $PPID"));
            assert_denied(run(&mut hook, &event).answer(), "time limit");
        }
    }
}

#[test]
#[ignore = "waits for the time limit of 30 seconds"]
fn a_hang_is_a_denial() {
    let sandbox = Sandbox::new();
    let [event, ..] = events(&sandbox, "git some-alias");
    let hang = "for second in $(seq 60); do kill -0 $PPID || exit; sleep 1; done";
    let mut hook = hook_with_git(&sandbox, hang);
    assert_denied(run(&mut hook, &event).answer(), "time limit");
}

/// Rust's standard library panics when it cannot close a folder that it has listed.
#[test]
#[cfg(target_os = "linux")]
fn a_panic_is_a_denial() {
    if crate::support::system::lacks_strace() {
        return;
    }
    let sandbox = Sandbox::new();
    for event in events(&sandbox, "rm $TMPDIR/*") {
        let mut strace = sandbox.command("strace", &sandbox.root);
        strace.args(["-o", "/dev/null", "-e", "inject=close:error=EIO", "-P"]);
        strace.arg(&sandbox.tmp).args([TREEFENCE, "hook"]);
        assert_denied(run(&mut strace, &event).answer(), "panicked");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_stack_overflow_is_a_denial() {
    let sandbox = Sandbox::new();
    let command = format!("{}x{}", "echo $(".repeat(45), ")".repeat(45));
    for event in events(&sandbox, &command) {
        let mut shell = sandbox.command("sh", &sandbox.root);
        shell.args(["-c", "ulimit -s 48; exec \"$0\" hook", TREEFENCE]);
        assert_denied(run(&mut shell, &event).answer(), "stack");
    }
}

#[test]
fn a_stash_that_git_cannot_list_is_not_taken_for_empty() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("a");
    sandbox.sh(
        &sandbox.main,
        "touch new && git stash -qu && echo broken > .git/refs/stash",
    );
    let refusal = sandbox.bash(&worktree, "git stash pop").denied();
    assert!(refusal.contains("cannot be checked"), "{refusal}");
}

#[test]
fn only_a_tool_call_is_blocked_by_an_unusable_event() {
    let sandbox = Sandbox::new();
    let code = |name| sandbox.hook(name, &sandbox.main, json!({"cwd": 1})).code;
    assert_eq!([code("PreToolUse"), code("Stop")], [2, 1]);
}

#[test]
fn a_failing_disk_hides_no_worktree() {
    if system::lacks_strace() {
        return;
    }
    let sandbox = Sandbox::new();
    let [worktree, _] = ["a", "b"].map(|name| sandbox.worktree(name));
    let answer = |failing: &Path, command: &str| {
        let call = json!({"tool_name": "Bash", "tool_input": {"command": command}});
        let mut strace = sandbox.command("strace", &sandbox.root);
        strace.args(["-qo", "/dev/null", "-e", "inject=all:error=EIO", "-P"]);
        strace.arg(failing).args([TREEFENCE, "hook"]);
        let event = Sandbox::event("PreToolUse", &worktree, call);
        run(&mut strace, &event.to_string()).answer()
    };
    let list = sandbox.main.join(".git/worktrees");
    let refusal = answer(&list, "git update-ref refs/heads/worktree-b HEAD").denied();
    assert!(refusal.contains("cannot list"), "{refusal}");
    assert_eq!(answer(&list, "echo x > new"), Answer::Pass);
    let refusal = answer(&worktree.join(".git"), "touch ~/repo/new").denied();
    assert!(refusal.contains("which checkout"), "{refusal}");
}
