//! Rescues in the default install, where the client or a command removes the worktree.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::support::client::{self, Step, agent, bash, call, tool_use};
use crate::support::fixture::{column, read};
use crate::support::{Answer, Sandbox, write};

#[test]
fn a_command_that_removes_a_worktree_is_rescued_and_not_hindered() {
    let commands = [
        "git worktree remove --force .claude/worktrees/w",
        "git worktree remove -f w && git branch -D worktree-w",
        "rm -rf .claude/worktrees",
        "cd .claude/worktrees && rm -r * && git worktree prune",
        "rm -rf .claude/worktrees/$(echo w | rev)",
        "git worktree remove -f $(echo w | rev)",
        "git worktree list --porcelain | awk '/^worktree.*claude/ {print $2}' | xargs -n1 git worktree remove -f",
        "find .claude/worktrees -mindepth 1 -delete",
        "git clean -ffdxq",
        "git -c alias.wipe='clean --force -dxq --force' wipe",
        "sh $TMPDIR/tidy.sh",
    ];
    for command in commands {
        let sandbox = Sandbox::new();
        write(sandbox.tmp.join("tidy.sh"), "rm -rf .claude/worktrees/w\n");
        let worktree = sandbox.worktree("w");
        sandbox.commit(&worktree, "own");
        sandbox.sh(&worktree, "echo A=1 > .env && echo edit > README.md");
        let before = sandbox.state_of(&worktree);
        assert_eq!(sandbox.bash(&sandbox.main, command), Answer::Pass);
        sandbox.sh(&sandbox.main, command);
        let call = json!({"tool_name": "Bash", "tool_input": {"command": command}});
        let news = sandbox.hook("PostToolUse", &sandbox.main, call).ok();
        assert!(news.contains("treefence restore w"), "{command}: {news}");
        sandbox.treefence(&sandbox.main, &["prune"]).ok();
        sandbox.collect_garbage();
        sandbox.treefence(&sandbox.main, &["restore", "w"]).ok();
        assert_eq!(sandbox.state_of(&worktree), before, "{command}");
    }
}

#[test]
fn no_rescue_is_taken_without_work_or_without_a_removal_or_twice() {
    let sandbox = Sandbox::new();
    let [_, busy] = ["idle", "busy"].map(|name| sandbox.worktree(name));
    write(busy.join("new"), "work");
    for command in [
        "git worktree remove idle",
        "rm -rf build $(date)",
        "find . -name '*.pyc' -delete",
        "git clean -fdx",
        "git worktree prune",
    ] {
        sandbox.bash(&sandbox.main, command);
        assert_eq!(sandbox.list()["rescues"], json!([]), "{command}");
    }
    for _ in 0..2 {
        sandbox.bash(&sandbox.main, "rm -rf .claude/worktrees");
    }
    // The person did not allow the call, and the work goes on.
    write(busy.join("new"), "");
    assert_eq!(column(&sandbox.list()["rescues"], "id"), ["busy@1"]);
    assert_eq!(
        read(sandbox.main.join(".git/treefence/rescues/busy@1/files/new")),
        "work"
    );
}

#[test]
fn a_standby_copy_is_replaced_at_each_turn_and_listed_once_its_worktree_is_gone() {
    let sandbox = Sandbox::new();
    let [worktree, tidied] = ["x", "tidied"].map(|name| sandbox.worktree(name));
    let end_turn = |cwd: &Path| assert_eq!(sandbox.hook("Stop", cwd, json!({})).ok(), "");
    for value in ["A=1", "A=22"] {
        for worktree in [&worktree, &tidied] {
            write(worktree.join(".env"), value);
            end_turn(worktree);
        }
    }
    fs::remove_file(tidied.join(".env")).unwrap();
    end_turn(&tidied);
    assert_eq!(sandbox.list()["rescues"], json!([]));
    sandbox.sh(
        &sandbox.main,
        "git worktree remove x && git worktree remove tidied",
    );
    let news = sandbox.hook("SessionStart", &sandbox.main, json!({"source": "startup"}));
    assert!(news.ok().contains("treefence restore x"));
    assert_eq!(column(&sandbox.list()["rescues"], "id"), ["x@1"]);
    sandbox.treefence(&sandbox.main, &["restore", "x"]).ok();
    assert_eq!(read(worktree.join(".env")), "A=22");
    sandbox.treefence(&sandbox.main, &["drop", "x"]).ok();
    assert_eq!(
        sandbox.git(&sandbox.main, &["for-each-ref", "refs/treefence"]),
        ""
    );
}

/// Plays `scripts` under the default install, and returns the `.env` of each rescue.
fn rescued_in_client(sandbox: &Sandbox, scripts: Vec<(&str, Vec<Step>)>) -> Vec<String> {
    sandbox.treefence(&sandbox.main, &["install"]).ok();
    let mut client = client::command(sandbox);
    client.args(["--output-format=stream-json", "--verbose"]);
    let (transcript, ran) = client::try_play(&mut client, scripts);
    assert!(
        ran.stdout.contains("brings the worktree back"),
        "the person was not told"
    );
    assert!(
        transcript.of("main").iter().all(|result| !result.is_error),
        "{:?}",
        transcript.results
    );
    let list = sandbox.list();
    let restore = |rescue: &serde_json::Value| {
        sandbox
            .treefence(&sandbox.main, &["restore", rescue["id"].as_str().unwrap()])
            .ok();
        read(Path::new(rescue["path"].as_str().unwrap()).join(".env"))
    };
    let mut found: Vec<_> = list["rescues"]
        .as_array()
        .unwrap()
        .iter()
        .map(restore)
        .collect();
    found.sort();
    found
}

#[test]
#[ignore = "needs Claude Code"]
fn the_ignored_files_of_a_subagent_outlive_the_clients_removal() {
    let sandbox = Sandbox::new();
    sandbox.define("brief", "maxTurns: 2\nisolation: worktree");
    let isolated = |script| agent(script, json!({"isolation": "worktree"}));
    let stop: Step = Box::new(|transcript| {
        let launched = &transcript.of("main")[4].text;
        let id = launched
            .split("agentId: ")
            .nth(1)?
            .split_whitespace()
            .next()?;
        Some(tool_use("TaskStop", json!({"task_id": id})))
    });
    let main = vec![
        isolated("idle"),
        isolated("kept"),
        isolated("finished"),
        agent("brief", json!({"subagent_type": "brief"})),
        agent(
            "stopped",
            json!({"isolation": "worktree", "run_in_background": true}),
        ),
        bash("until grep -qs stopped .claude/worktrees/*/.env; do sleep 0.1; done"),
        stop,
        bash("while grep -qs stopped .claude/worktrees/*/.env; do sleep 0.1; done"),
    ];
    let scripts = vec![
        ("main", main),
        ("idle", vec![bash("true")]),
        ("kept", vec![bash("touch .env new")]),
        ("finished", vec![bash("printf finished > .env")]),
        (
            "brief",
            vec![bash("true"), bash("printf brief > .env"), bash("true")],
        ),
        ("stopped", vec![bash("printf stopped > .env; sleep 20")]),
    ];
    assert_eq!(
        rescued_in_client(&sandbox, scripts),
        ["brief", "finished", "stopped"]
    );
}

#[test]
#[ignore = "needs Claude Code"]
fn a_session_that_discards_a_worktree_leaves_a_rescue() {
    let steps = vec![
        call("EnterWorktree", json!({"name": "x"})),
        bash("git commit -qm own --allow-empty && printf exited > .env"),
        call(
            "ExitWorktree",
            json!({"action": "remove", "discard_changes": true}),
        ),
        call("EnterWorktree", json!({"name": "y"})),
        bash("printf removed > .env"),
        call("ExitWorktree", json!({"action": "keep"})),
        bash("git worktree remove -ff y"),
    ];
    assert_eq!(
        rescued_in_client(&Sandbox::new(), vec![("main", steps)]),
        ["exited", "removed"]
    );
}

#[test]
fn the_person_is_asked_before_a_command_removes_what_cannot_be_rescued() {
    let sandbox = Sandbox::new();
    write(sandbox.worktree("a").join("new"), "work");
    write(sandbox.main.join(".git/treefence/drafts"), "not a folder");
    let answer = sandbox.bash(&sandbox.main, "rm -rf .claude/worktrees/a");
    assert!(matches!(answer, Answer::Ask(why) if why.contains("cannot rescue the work in a")));
}
