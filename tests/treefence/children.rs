//! A parent in the real client lands its child's work however the child ended, and never before.

use serde_json::json;

use crate::support::client::{self, Step, agent, bash, end_of_turn, meanwhile, tool_use};
use crate::support::{Sandbox, TREEFENCE};

const AWAIT_WORK: &str = "until [ -e ../agent-*/work ]; do sleep 0.1; done";

fn in_both_installs(test: impl Fn(&Sandbox)) {
    for install in [&["install"][..], &["install", "--worktrees"]] {
        let sandbox = Sandbox::new();
        sandbox.define("brief", "maxTurns: 1\nisolation: worktree");
        sandbox.sh(&sandbox.main, "git add .; git commit -qm agent");
        sandbox.treefence(&sandbox.home, install).ok();
        test(&sandbox);
    }
}

fn childs_id(sandbox: &Sandbox) -> String {
    sandbox.sh(&sandbox.main, "ls .claude/worktrees | sed -n s/agent-//p")
}

/// Plays both scripts, and then has the parent land the child's file `work`.
#[track_caller]
fn lands<'a>(sandbox: &Sandbox, mut parent: Vec<Step<'a>>, child: Vec<Step<'a>>) {
    let is_in_use = format!("{TREEFENCE} list --json | jq -e '.worktrees[0].in_use'");
    parent.push(bash(format!(
        "{AWAIT_WORK}; while {is_in_use}; do sleep 0.1; done"
    )));
    parent.push(bash(format!("{TREEFENCE} land agent-")));
    let transcript = client::play(
        client::command(sandbox).args(["--worktree", "lead"]),
        vec![("main", parent), ("child", child)],
    );
    let worktrees = sandbox.sh(&sandbox.main, "cd .claude/worktrees; echo * */work");
    assert_eq!(worktrees, "lead lead/work", "{:#?}", transcript.results);
}

#[test]
#[ignore = "needs the Claude Code client"]
fn a_child_that_ran_out_of_turns() {
    in_both_installs(|sandbox| {
        let fields = json!({"subagent_type": "brief", "run_in_background": true});
        let await_end = "until grep -qr '\"finished\"' $CLAUDE_CONFIG_DIR/projects \
                         --include '*.meta.json'; do sleep 0.1; done";
        let parent = vec![agent("child", fields), bash(await_end)];
        lands(sandbox, parent, vec![bash("touch work"), bash("true")]);
    });
}

#[test]
#[ignore = "needs the Claude Code client"]
fn a_child_that_was_stopped() {
    in_both_installs(|sandbox| {
        let fields = json!({"isolation": "worktree", "run_in_background": true});
        let parent = vec![
            agent("child", fields),
            bash(AWAIT_WORK),
            Box::new(|_| Some(tool_use("TaskStop", json!({"task_id": childs_id(sandbox)})))),
        ];
        lands(sandbox, parent, vec![bash("touch work; sleep 20")]);
    });
}

#[test]
#[ignore = "needs the Claude Code client"]
fn a_child_that_left_a_server_running() {
    in_both_installs(|sandbox| {
        let parent = vec![
            agent("child", json!({"isolation": "worktree"})),
            bash(format!("{TREEFENCE} land agent-")),
            meanwhile(|transcript| {
                let refusal = &transcript.of("main")[1].text;
                assert!(refusal.contains("in use by sleep ("), "{refusal}");
            }),
            bash("kill $(cat ../agent-*/work)"),
        ];
        let server = "setsid sleep 60 > /dev/null 2>&1 & echo $! > work";
        lands(sandbox, parent, vec![bash(server)]);
    });
}

#[test]
#[ignore = "needs the Claude Code client"]
fn a_resumed_child_is_not_landed_until_it_ends_again() {
    in_both_installs(|sandbox| {
        let resume = |_: &_| {
            let message = json!({"to": childs_id(sandbox), "message": "more", "summary": "more"});
            Some(tool_use("SendMessage", message))
        };
        let parent = vec![
            agent("child", json!({"isolation": "worktree"})),
            Box::new(resume),
        ];
        let child = vec![
            bash("touch first"),
            end_of_turn(),
            meanwhile(|_| {
                let ran = sandbox.treefence(&sandbox.main, &["land", "agent-"]);
                ran.fails_with("in use by Claude Code");
            }),
            bash("touch work"),
        ];
        lands(sandbox, parent, child);
    });
}
