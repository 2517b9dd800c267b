//! Agents whose `cwd` no longer shows their worktree.

use std::fs::{self, File};
use std::path::Path;
use std::thread;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::{Answer, Sandbox, merged, write};

const SESSION: fn() -> Value = || json!({});
const SUBAGENT: fn() -> Value = || json!({"agent_id": "a1", "agent_type": "general-purpose"});

fn bash(sandbox: &Sandbox, who: Value, cwd: &Path, command: &str) -> Answer {
    sandbox.ask(
        cwd,
        merged(
            who,
            json!({"tool_name": "Bash", "tool_input": {"command": command}}),
        ),
    )
}

fn start(sandbox: &Sandbox, cwd: &Path, source: &str) -> String {
    sandbox
        .hook("SessionStart", cwd, json!({"source": source}))
        .ok()
}

#[test]
fn a_subagent_resumed_in_main_stays_isolated() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("agent-a1");
    start(&sandbox, &sandbox.main, "startup");
    sandbox.hook("SubagentStart", &worktree, SUBAGENT()).ok();
    sandbox.git(&sandbox.main, &["worktree", "remove", "agent-a1"]);
    sandbox
        .hook("SubagentStart", &sandbox.main, SUBAGENT())
        .ok();
    let reason = bash(&sandbox, SUBAGENT(), &sandbox.main, "touch x").denied();
    assert!(
        reason.contains("agent-a1 no longer exists") && reason.contains("new isolated agent"),
        "{reason}"
    );
    assert_eq!(
        bash(&sandbox, SUBAGENT(), &sandbox.main, "cat README.md"),
        Answer::Pass
    );
    assert_eq!(
        bash(&sandbox, SESSION(), &sandbox.main, "touch x"),
        Answer::Pass
    );
    assert_eq!(
        bash(
            &sandbox,
            json!({"agent_id": "plain"}),
            &sandbox.main,
            "touch x"
        ),
        Answer::Pass
    );
}

#[test]
fn a_folder_without_its_git_file_is_caught_even_with_no_record() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("agent-a1");
    fs::remove_dir_all(&worktree).unwrap();
    let recreate = json!({"tool_name": "Write", "tool_input": {"file_path": worktree.join("a"), "content": ""}});
    assert!(
        sandbox
            .ask(&worktree, merged(SUBAGENT(), recreate))
            .denied()
            .contains("no longer exists")
    );
    write(worktree.join("a"), "");
    assert!(
        bash(&sandbox, SUBAGENT(), &worktree, "git reset --hard")
            .denied()
            .contains("no longer exists")
    );
}

#[test]
fn a_session_whose_worktree_was_deleted_stays_isolated() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    start(&sandbox, &worktree, "startup");
    fs::remove_dir_all(&worktree).unwrap();
    let nowhere = sandbox.home.join(".claude-empty-1/shell");
    assert!(
        bash(&sandbox, SESSION(), &nowhere, "cd ~/repo && touch x")
            .denied()
            .contains("no longer exists")
    );
    assert!(start(&sandbox, &sandbox.main, "resume").contains("is gone"));
    bash(&sandbox, SESSION(), &sandbox.main, "touch x").denied();
}

#[test]
fn a_shell_that_has_moved_to_another_checkout_is_sent_back() {
    let sandbox = Sandbox::new();
    let (worktree, other) = (sandbox.worktree("feat"), sandbox.worktree("other"));
    start(&sandbox, &worktree, "startup");
    start(&sandbox, &other, "compact");
    for cwd in [&sandbox.main, &other] {
        let remedy = format!("cd {}", worktree.display());
        assert!(
            bash(&sandbox, SESSION(), cwd, "touch x")
                .denied()
                .contains(&remedy)
        );
        assert_eq!(
            bash(&sandbox, SESSION(), cwd, &format!("{remedy} && touch x")),
            Answer::Pass
        );
    }
    // Its plain subagents share its lot.
    bash(&sandbox, SUBAGENT(), &sandbox.main, "touch x").denied();
}

#[test]
fn entering_and_leaving_a_worktree_begin_and_end_isolation() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    start(&sandbox, &sandbox.main, "startup");
    sandbox
        .hook(
            "PostToolUse",
            &worktree,
            json!({"tool_name": "EnterWorktree", "tool_input": {}}),
        )
        .ok();
    sandbox
        .hook(
            "PostToolUseFailure",
            &worktree,
            json!({"tool_name": "ExitWorktree", "error": "no"}),
        )
        .ok();
    bash(&sandbox, SESSION(), &sandbox.main, "touch x").denied();
    sandbox
        .hook(
            "PostToolUse",
            &sandbox.main,
            json!({"tool_name": "ExitWorktree", "tool_input": {}}),
        )
        .ok();
    assert_eq!(
        bash(&sandbox, SESSION(), &sandbox.main, "touch x"),
        Answer::Pass
    );
}

#[test]
fn a_session_from_main_is_guarded_only_while_it_stands_in_a_worktree() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("agent-a1");
    start(&sandbox, &sandbox.main, "startup");
    let remedy = format!("cd {}", sandbox.main.display());
    assert!(
        bash(&sandbox, SESSION(), &worktree, "cp README.md ~/repo/")
            .denied()
            .contains(&remedy)
    );
    assert_eq!(bash(&sandbox, SESSION(), &worktree, &remedy), Answer::Pass);
    assert_eq!(
        bash(
            &sandbox,
            SESSION(),
            &sandbox.main,
            "git merge worktree-agent-a1"
        ),
        Answer::Pass
    );
}

#[test]
fn a_damaged_expired_or_unwritable_record_falls_back_to_cwd() {
    let spoilers: [fn(&Path); 3] = [
        |record| write(record, "{\"worktree\": {\"ro"),
        |record| {
            File::open(record)
                .unwrap()
                .set_modified(SystemTime::now() - Duration::from_hours(31 * 24))
                .unwrap()
        },
        |record| {
            let state = record.ancestors().nth(2).unwrap();
            fs::remove_dir_all(state).unwrap();
            write(state, "a file where the folder should be");
        },
    ];
    for spoil in spoilers {
        let sandbox = Sandbox::new();
        let worktree = sandbox.worktree("feat");
        start(&sandbox, &worktree, "startup");
        spoil(
            &fs::read_dir(sandbox.state().join("agents"))
                .unwrap()
                .next()
                .unwrap()
                .unwrap()
                .path(),
        );
        assert_eq!(
            bash(&sandbox, SESSION(), &sandbox.main, "touch x"),
            Answer::Pass
        );
        bash(&sandbox, SESSION(), &worktree, "touch ~/repo/x").denied();
        assert!(!start(&sandbox, &worktree, "startup").contains("systemMessage"));
    }
}

#[test]
fn expired_records_are_deleted() {
    let sandbox = Sandbox::new();
    sandbox
        .hook("SubagentStart", &sandbox.worktree("agent-a1"), SUBAGENT())
        .ok();
    sandbox.sh(&sandbox.state(), "touch -t 200001010000 agents/*");
    start(&sandbox, &sandbox.main, "startup");
    assert_eq!(
        sandbox.sh(&sandbox.state(), "grep -l agent-a1 agents/* || :"),
        ""
    );
}

#[test]
fn subagents_that_start_at_once_all_get_their_record() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    let agents: Vec<_> = (0..16)
        .map(|number| json!({"agent_id": format!("../a{number}")}))
        .collect();
    thread::scope(|scope| {
        for agent in &agents {
            scope.spawn(|| sandbox.hook("SubagentStart", &worktree, agent.clone()).ok());
        }
    });
    for agent in agents {
        bash(&sandbox, agent, &sandbox.main, "touch x").denied();
    }
}

#[test]
fn a_folder_that_only_looks_like_a_worktree_gives_no_right_to_main() {
    for enters in [false, true] {
        let sandbox = Sandbox::new();
        let folder = sandbox.main.join(".claude/worktrees/stale");
        fs::create_dir_all(&folder).unwrap();
        if enters {
            start(&sandbox, &sandbox.main, "startup");
            let entered = json!({"tool_name": "EnterWorktree", "tool_input": {}});
            sandbox.hook("PostToolUse", &folder, entered).ok();
        } else {
            assert!(start(&sandbox, &folder, "startup").contains("has no .git"));
        }
        let refusal = bash(&sandbox, SESSION(), &folder, "git commit -am x").denied();
        assert!(refusal.contains("has no .git"), "{refusal}");
        assert_eq!(
            bash(&sandbox, SESSION(), &folder, "git status"),
            Answer::Pass
        );
    }
}

#[test]
fn an_agent_defined_as_isolated_may_not_write_where_it_starts_in_main() {
    let sandbox = Sandbox::new();
    sandbox.define("builder", "isolation: worktree");
    sandbox.define("helper", "");
    start(&sandbox, &sandbox.main, "startup");
    let agent = |name: &str| json!({"agent_id": "a1", "agent_type": name});
    let run = |who, command| bash(&sandbox, who, &sandbox.main, command);
    for who in [agent("builder"), json!({"agent_type": "builder"})] {
        let refusal = run(who.clone(), "touch x").denied();
        assert!(refusal.contains("`isolation: worktree`"), "{refusal}");
        assert_eq!(run(who, "cat README.md > /tmp/x"), Answer::Pass);
    }
    assert_eq!(run(agent("helper"), "touch x"), Answer::Pass);
}

#[test]
fn a_worktree_is_guarded_after_its_repository_has_moved() {
    for (movement, main, own, other) in [
        (
            "mv top/a top/b",
            "top/b",
            "top/b/.claude/worktrees/in",
            "top/out",
        ),
        (
            "mv top/a top/b",
            "top/b",
            "top/out",
            "top/b/.claude/worktrees/in",
        ),
        (
            "mv top new",
            "new/a",
            "new/out",
            "new/a/.claude/worktrees/in",
        ),
        (
            "mv top new",
            "new/a",
            "new/a/.claude/worktrees/in",
            "new/out",
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.sh(
            &sandbox.home,
            &format!(
                "git clone -q repo top/a && git -C top/a worktree add -q ../out && \
                 git -C top/a worktree add -q .claude/worktrees/in && {movement}"
            ),
        );
        let own = sandbox.home.join(own);
        for target in [main, other] {
            bash(&sandbox, SUBAGENT(), &own, &format!("touch ~/{target}/x")).denied();
        }
        assert_eq!(bash(&sandbox, SUBAGENT(), &own, "touch x"), Answer::Pass);
    }
}
