//! With no fence, what changed in main during a command is reported to the user.

use std::path::Path;
use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::support::{Answer, Sandbox};

/// The answer after a call of `command` in `worktree`, during which `meanwhile` happens.
fn call(sandbox: &Sandbox, worktree: &Path, command: &str, meanwhile: impl FnOnce()) -> Answer {
    let call = json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "t1", "duration_ms": 50});
    // File times move in ticks.
    thread::sleep(Duration::from_millis(20));
    assert_eq!(sandbox.ask(worktree, call.clone()), Answer::Pass);
    meanwhile();
    sandbox.hook("PostToolUse", worktree, call).answer()
}

#[test]
fn the_user_hears_of_each_changed_file_once_and_nothing_is_reverted() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    let changing = |script: &'static str| {
        call(&sandbox, &worktree, "make", || {
            _ = sandbox.sh(&sandbox.main, script)
        })
    };
    assert_eq!(
        changing("touch .claude/worktrees/feat/own .git/other"),
        Answer::Pass
    );
    let Answer::Warn(news) = changing("echo x > .env; chmod +x README.md; rm src/app.py") else {
        panic!("nothing was reported")
    };
    assert!(
        news.contains(".env, README.md, the entries of ./src"),
        "{news}"
    );
    assert_eq!(changing("echo y > .env"), Answer::Pass);
    let record = sandbox.log().pop().unwrap();
    assert_eq!(
        (&record["cause"], &record["writes"]),
        (
            &json!("changed while this command ran"),
            &json!([sandbox.main.join(".env")])
        )
    );
    assert_eq!(sandbox.sh(&sandbox.main, "cat .env"), "y");
}

#[test]
fn changes_that_are_accounted_for_are_left_out() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    sandbox.settings("allow = ['*.log']");
    let answer = call(&sandbox, &worktree, "make", || {
        sandbox.sh(&sandbox.main, "touch a.log theirs; rm src/app.py");
        let theirs = json!({"session_id": "other", "tool_name": "Bash", "tool_input": {"command": "touch theirs; rm src/app.py"}});
        sandbox.hook("PostToolUse", &sandbox.main, theirs).ok();
    });
    assert_eq!(answer, Answer::Pass);
}

#[test]
fn a_call_that_was_fully_understood_is_not_checked() {
    let sandbox = Sandbox::new();
    let answer = call(
        &sandbox,
        &sandbox.worktree("feat"),
        "cp README.md a | wc",
        || _ = sandbox.sh(&sandbox.main, "touch x"),
    );
    assert_eq!(answer, Answer::Pass);
}
