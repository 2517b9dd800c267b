//! Worktree creation and removal under the real client.

use std::fs;

use serde_json::json;

use crate::support::client::{self, agent, bash, call};
use crate::support::fixture::{column, read, script};
use crate::support::{Sandbox, write};

fn installed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .treefence(&sandbox.main, &["install", "--worktrees"])
        .ok();
    sandbox
}

#[test]
#[ignore = "needs Claude Code"]
fn treefence_makes_the_same_worktree_as_the_client() {
    let sandbox = Sandbox::new();
    sandbox.sh(
        &sandbox.main,
        "mkdir docs && touch docs/a && echo .env > .worktreeinclude && git add . && git commit -qm more",
    );
    sandbox.add_origin();
    sandbox.commit(&sandbox.main, "unpushed");
    sandbox.sh(
        &sandbox.main,
        "git push -q origin HEAD:refs/pull/7/head && mkdir node_modules && echo A=1 > .env && chmod 600 .env",
    );
    let cases = [
        (
            "feat/a",
            "feat+a",
            json!({"symlinkDirectories": ["node_modules"]}),
        ),
        ("#7", "pr-7", json!({})),
        (
            "x",
            "x",
            json!({"baseRef": "head", "sparsePaths": ["docs"]}),
        ),
    ];
    // Only on Linux does treefence know when the client started.
    let numbers = if cfg!(target_os = "linux") {
        r" \d+"
    } else {
        r" \d+( start .*)?\)"
    };
    for (name, folder, settings) in cases {
        sandbox.claude_settings(json!({"worktree": settings}));
        let observe = || {
            client::play(
                client::command(&sandbox).args(["--worktree", name]),
                vec![("main", vec![])],
            );
            let worktree = sandbox.main.join(".claude/worktrees").join(folder);
            let lock = read(
                sandbox
                    .main
                    .join(".git/worktrees")
                    .join(folder)
                    .join("locked"),
            );
            let lock = regex_lite::Regex::new(numbers)
                .unwrap()
                .replace_all(lock.trim(), " N")
                .into_owned();
            let seen = (
                sandbox.state_of(&worktree),
                sandbox.git(&worktree, &["status", "-sb"]),
                lock,
            );
            sandbox.sh(
                &sandbox.main,
                &format!("git worktree remove -ff {folder} && git branch -qD worktree-{folder}"),
            );
            seen
        };
        let native = observe();
        sandbox
            .treefence(&sandbox.main, &["install", "--worktrees"])
            .ok();
        assert_eq!(observe(), native);
    }
    assert_eq!(
        sandbox
            .log()
            .iter()
            .filter(|record| record["outcome"] == "created")
            .count(),
        3
    );
}

#[test]
#[ignore = "needs Claude Code"]
fn a_session_keeps_its_worktree_through_a_plain_subagent_and_prune_clears_it() {
    let sandbox = installed();
    let scripts = vec![
        (
            "main",
            vec![agent("plain", json!({})), bash("git branch --show-current")],
        ),
        ("plain", vec![]),
    ];
    let transcript = client::play(client::command(&sandbox).args(["--worktree", "x"]), scripts);
    assert_eq!(transcript.of("main")[1].text, "worktree-x");
    assert!(
        sandbox
            .treefence(&sandbox.main, &["prune"])
            .ok()
            .contains("removed x")
    );
}

#[test]
#[ignore = "needs Claude Code"]
fn an_isolated_subagents_worktree_stays_only_if_it_holds_work() {
    let sandbox = installed();
    let isolated = |script| agent(script, json!({"isolation": "worktree"}));
    let scripts = vec![
        ("main", vec![isolated("idle"), isolated("busy")]),
        ("idle", vec![bash("git branch --show-current")]),
        ("busy", vec![bash("echo A=1 > .env")]),
    ];
    let transcript = client::play(&mut client::command(&sandbox), scripts);
    assert!(transcript.of("idle")[0].text.starts_with("worktree-agent-"));
    assert!(
        transcript.results.iter().all(|result| !result.is_error),
        "{transcript:?}"
    );
    assert_eq!(
        column(&sandbox.list()["worktrees"], "state_detail"),
        ["1 ignored file (.env)"]
    );
}

#[test]
#[ignore = "needs Claude Code"]
fn exit_worktree_discards_into_a_rescue() {
    let sandbox = installed();
    let steps = vec![
        call("EnterWorktree", json!({"name": "x"})),
        bash("git commit -qm own --allow-empty && echo A=1 > .env"),
        call(
            "ExitWorktree",
            json!({"action": "remove", "discard_changes": true}),
        ),
    ];
    let transcript = client::play(&mut client::command(&sandbox), vec![("main", steps)]);
    let worktree = sandbox.main.join(".claude/worktrees/x");
    assert!(
        transcript.results[2].text.contains("removed") && !worktree.exists(),
        "{:?}",
        transcript.results
    );
    sandbox.treefence(&sandbox.main, &["restore", "x"]).ok();
    assert_eq!(
        sandbox.sh(&worktree, "git log -1 --format=%s; cat .env"),
        "own\nA=1"
    );
}

#[test]
#[ignore = "needs Claude Code"]
fn an_agent_that_another_hook_keeps_running_still_has_its_worktree() {
    for is_on_command_line in [false, true] {
        let sandbox = installed();
        // It leaves the worktree at once, so that no running process gives it away.
        let objector = sandbox.tmp.join("object-once");
        script(
            &objector,
            "cd; mkdir objected 2>/dev/null || exit 0; echo 'Not yet.' >&2; exit 2",
        );
        let hooks = json!({"hooks": {"SubagentStop": [{"hooks": [{"type": "command", "command": objector, "args": []}]}]}});
        let mut command = client::command(&sandbox);
        if is_on_command_line {
            command.args(["--settings", &hooks.to_string()]);
        } else {
            write(
                sandbox.main.join(".claude/settings.local.json"),
                hooks.to_string(),
            );
        }
        let scripts = vec![
            (
                "main",
                vec![agent("kept", json!({"isolation": "worktree"}))],
            ),
            ("kept", vec![]),
        ];
        let transcript = client::play(&mut command, scripts);
        assert!(transcript.context["kept"].contains("Not yet."));
        let worktrees = || {
            fs::read_dir(sandbox.main.join(".claude/worktrees"))
                .unwrap()
                .count()
        };
        assert_eq!(worktrees(), 1);
        client::play(&mut client::command(&sandbox), vec![("main", vec![])]);
        assert_eq!(worktrees(), 0);
    }
}

#[test]
#[ignore = "needs Claude Code"]
fn the_launch_folders_settings_apply_and_a_stale_base_is_reported() {
    let sandbox = installed();
    let origin = sandbox.add_origin();
    let unpushed = sandbox.commit(&sandbox.main, "unpushed");
    let launch = |folder: &str, name: &str| {
        let mut command = client::command(&sandbox);
        command.current_dir(sandbox.main.join(folder));
        command.args([
            "--worktree",
            name,
            "--output-format=stream-json",
            "--verbose",
        ]);
        let (_, ran) = client::try_play(&mut command, vec![("main", vec![])]);
        (
            ran.ok(),
            sandbox.head(&sandbox.main.join(".claude/worktrees").join(name)),
        )
    };
    let settings = json!({"worktree": {"baseRef": "head"}});
    write(
        sandbox.main.join("src/.claude/settings.json"),
        settings.to_string(),
    );
    assert_eq!(launch("src", "below").1, unpushed);

    fs::remove_dir_all(origin).unwrap();
    sandbox.sh(&sandbox.main, "rm -f .git/FETCH_HEAD");
    let (stream, head) = launch(".", "top");
    assert_ne!(head, unpushed);
    assert!(
        stream.contains("origin/main could not be fetched"),
        "{stream}"
    );
}

#[test]
#[ignore = "needs Claude Code"]
fn a_workflow_agents_worktree_stays_only_if_it_holds_work() {
    let sandbox = installed();
    let workflow = "export const meta = {name: 'two', description: 'Two agents'}\n\
        await agent('<<idle>>', {isolation: 'worktree'})\n\
        await agent('<<busy>>', {isolation: 'worktree'})";
    let scripts = vec![
        ("main", vec![call("Workflow", json!({"script": workflow}))]),
        ("idle", vec![bash("git branch --show-current")]),
        ("busy", vec![bash("echo A=1 > .env")]),
    ];
    let mut command = client::command(&sandbox);
    let transcript = client::play(command.arg("--allowedTools=Workflow"), scripts);
    let idle = transcript.of("idle");
    assert!(
        idle.iter()
            .any(|result| result.text.starts_with("worktree-wf_")),
        "{:?}",
        transcript.results
    );
    assert_eq!(
        column(&sandbox.list()["worktrees"], "state_detail"),
        ["1 ignored file (.env)"]
    );
}

/// Clients before 2.1.214 do not set `CLAUDE_PID`, so the hook's command line takes it away.
#[test]
#[ignore = "needs Claude Code"]
fn prune_keeps_a_worktree_whose_client_does_not_name_itself() {
    let sandbox = Sandbox::new();
    let command = format!("env -u CLAUDE_PID {} hook; exit", crate::support::TREEFENCE);
    let hooks = json!([{"hooks": [{"type": "command", "command": command}]}]);
    sandbox.claude_settings(json!({"hooks": {"WorktreeCreate": hooks}}));
    let prune = || sandbox.treefence(&sandbox.main, &["prune"]).ok();
    let meanwhile = client::meanwhile(|_| {
        let report = prune();
        assert!(report.contains("in use by Claude Code"), "{report}");
    });
    let scripts = vec![
        (
            "main",
            vec![agent("slow", json!({"isolation": "worktree"}))],
        ),
        ("slow", vec![meanwhile, bash("git branch --show-current")]),
    ];
    let transcript = client::play(&mut client::command(&sandbox), scripts);
    assert!(transcript.of("slow")[0].text.starts_with("worktree-agent-"));
    assert!(prune().contains("removed agent-"));
}
