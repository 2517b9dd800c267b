//! The removal of a subagent's worktree at SubagentStop.

use serde_json::json;

use crate::support::fixture::{Bystander, read};
use crate::support::{Sandbox, write};

#[test]
fn only_the_worktree_that_treefence_made_for_that_very_agent_goes() {
    let sandbox = Sandbox::new();
    let (own, session, native) = (
        sandbox.create("agent-a1"),
        sandbox.create("session"),
        sandbox.worktree("agent-a2"),
    );
    for (cwd, id) in [
        (&own, "plain"),
        (&session, "plain"),
        (&native, "a2"),
        (&sandbox.main, "a1"),
    ] {
        assert_eq!(sandbox.subagent("SubagentStop", cwd, id), "");
    }
    assert!(own.exists() && session.exists() && native.exists());
    assert_eq!(sandbox.subagent("SubagentStop", &own, "a1"), "");
    assert!(!own.exists() && !sandbox.has_branch("worktree-agent-a1"));
}

#[test]
fn work_keeps_the_worktree_and_the_lock_follows_the_agent() {
    let sandbox = Sandbox::new();
    let (worktree, lock) = (
        sandbox.create("agent-a1"),
        sandbox.main.join(".git/worktrees/agent-a1/locked"),
    );
    write(worktree.join(".env"), "A=1");
    sandbox.subagent("SubagentStop", &worktree, "a1");
    assert!(worktree.exists() && !lock.exists());
    sandbox.subagent("SubagentStart", &worktree, "a1");
    assert_eq!(read(lock), "claude agent agent-a1 (pid 2000000000)\n");
}

#[test]
fn a_process_or_another_subagent_in_it_keeps_the_worktree() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.create("agent-a1");
    let server = Bystander::at(&worktree);
    sandbox.subagent("SubagentStop", &worktree, "a1");
    sandbox.subagent("SubagentStart", &worktree, "child");
    drop(server);
    sandbox.subagent("SubagentStop", &worktree, "a1");
    assert!(worktree.exists());
    sandbox.subagent("SubagentStop", &worktree, "child");
    sandbox.subagent("SubagentStop", &worktree, "a1");
    assert!(!worktree.exists());
}

#[test]
fn another_stop_hook_puts_the_removal_off_until_a_later_session() {
    let rival = json!({"hooks": {"SubagentStop": [{"matcher": "scribe", "hooks": [{"type": "prompt", "prompt": "Done?"}]}]}});
    let sources: [&dyn Fn(&Sandbox); 3] = [
        &|sandbox| sandbox.claude_settings(rival.clone()),
        &|sandbox| {
            sandbox.define(
                "scribe",
                "hooks:\n  Stop:\n    - hooks: [{type: command, command: check}]",
            )
        },
        &|sandbox| {
            let register = json!({"plugins": {"checks@market": [{"installPath": sandbox.tmp}]}});
            write(
                sandbox
                    .claude_config()
                    .join("plugins/installed_plugins.json"),
                register.to_string(),
            );
            write(sandbox.tmp.join("hooks/hooks.json"), rival.to_string());
            sandbox.claude_settings(json!({"enabledPlugins": {"checks@market": true}}));
        },
    ];
    for add_rival in sources {
        let sandbox = Sandbox::new();
        add_rival(&sandbox);
        let client = Bystander::at(&sandbox.root);
        let worktree = sandbox.create_for(client.pid(), "agent-a1");
        let fields = json!({"agent_id": "a1", "agent_type": "scribe"});
        sandbox
            .send("SubagentStop", &worktree, fields, |command| {
                command.env("CLAUDE_PID", client.pid().to_string())
            })
            .ok();
        sandbox
            .hook("SessionStart", &sandbox.main, json!({"source": "startup"}))
            .ok();
        assert!(worktree.exists());
        drop(client);
        sandbox
            .hook("SessionStart", &sandbox.main, json!({"source": "startup"}))
            .ok();
        assert!(!worktree.exists());
    }
}

#[test]
fn hooks_that_cannot_keep_the_agent_running_put_nothing_off() {
    let sandbox = Sandbox::new();
    sandbox.claude_settings(json!({"hooks": {"SubagentStop": [
        {"matcher": "Explore", "hooks": [{"type": "command", "command": "check"}]},
        {"hooks": [{"type": "command", "command": "notify", "async": true}, {"type": "command", "command": "treefence hook"}]},
    ]}}));
    let worktree = sandbox.create("agent-a1");
    sandbox.subagent("SubagentStop", &worktree, "a1");
    assert!(!worktree.exists());
}
