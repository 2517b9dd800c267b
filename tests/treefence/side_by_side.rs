//! What an isolated agent is told at its start, and the ports of its worktree.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, thread};

use serde_json::{Value, json};

use crate::support::client::{self, agent, bash};
use crate::support::session::Session;
use crate::support::{Sandbox, run, system};

fn told(sandbox: &Sandbox, event: &str, cwd: &Path, fields: Value) -> String {
    let reply = sandbox.hook(event, cwd, fields).ok();
    let reply: Value = serde_json::from_str(&reply).unwrap_or_default();
    let context = reply["hookSpecificOutput"]["additionalContext"].as_str();
    context.unwrap_or_default().to_owned()
}

#[track_caller]
fn port_in(briefing: &str) -> u16 {
    let (_, rest) = briefing.split_once("$TREEFENCE_PORT is ").expect(briefing);
    rest[..5].parse().unwrap()
}

fn port_of(sandbox: &Sandbox, worktree: &Path) -> u16 {
    let fields = json!({"agent_id": worktree, "agent_type": "worker"});
    port_in(&told(sandbox, "SubagentStart", worktree, fields))
}

#[test]
fn only_an_isolated_agent_is_briefed() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    let mut ports = BTreeSet::new();
    for (event, fields) in [
        ("SubagentStart", json!({"agent_id": "a1"})),
        ("SessionStart", json!({"source": "startup"})),
        (
            "PostToolUse",
            json!({"tool_name": "EnterWorktree", "tool_input": {}}),
        ),
    ] {
        assert_eq!(told(&sandbox, event, &sandbox.main, fields.clone()), "");
        let briefing = told(&sandbox, event, &worktree, fields);
        assert!(briefing.contains(worktree.to_str().unwrap()), "{event}");
        assert!(briefing.contains("read-only"), "{briefing}");
        ports.insert(port_in(&briefing));
    }
    assert_eq!(ports.len(), 1);
}

#[test]
fn worktrees_of_two_repositories_that_start_at_once_get_lasting_ports_of_their_own() {
    let sandbox = Sandbox::new();
    sandbox.sh(
        &sandbox.home,
        "for r in a b; do git clone -q repo $r
         for n in 1 2 3 4 5 6; do git -C $r worktree add -q ../$r$n; done; done",
    );
    let names = (1..=6).flat_map(|n| [format!("a{n}"), format!("b{n}")]);
    let worktrees: Vec<_> = names.map(|name| sandbox.home.join(name)).collect();
    let all = || -> Vec<u16> {
        thread::scope(|scope| {
            let starts = worktrees
                .iter()
                .map(|it| scope.spawn(|| port_of(&sandbox, it)));
            let starts: Vec<_> = starts.collect();
            starts.into_iter().map(|it| it.join().unwrap()).collect()
        })
    };
    let ports = all();
    let blocks: BTreeSet<_> = ports.iter().map(|port| port / 10).collect();
    assert_eq!(blocks.len(), worktrees.len());
    let table = fs::read_to_string(sandbox.state().join("ports/table")).unwrap();
    assert_eq!(table.lines().count(), worktrees.len());
    assert_eq!(all(), ports);
}

#[test]
fn a_port_is_passed_over_while_its_holder_exists() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    let port = port_of(&sandbox, &worktree);
    let table = sandbox.state().join("ports/table");
    let lines = format!("{port} {}\n20000 /no/such/folder\n", sandbox.tmp.display());
    fs::write(&table, lines).unwrap();
    assert_ne!(port_of(&sandbox, &worktree), port);
    assert!(!fs::read_to_string(table).unwrap().contains("/no/such"));
}

#[test]
fn the_shell_has_the_port_with_and_without_the_fence() {
    let mut session = Session::new();
    let echo = "echo ${TREEFENCE_PORT-none}";
    let port = port_of(&session.sandbox, &session.worktree).to_string();
    session.sandbox.git(
        &session.worktree,
        &["worktree", "add", "-q", "--detach", "in $x [a]*"],
    );
    let nested = session.worktree.join("in $x [a]*");
    let nested_port = port_of(&session.sandbox, &nested).to_string();
    for shell in ["bash", "zsh"] {
        if shell == "zsh" && system::lacks_zsh() {
            continue;
        }
        session.shell = shell;
        assert_eq!(session.call(echo).ran.ok(), port);
        let unfenced = |cwd: &Path| run(&mut session.shell_for(cwd, echo), "").ok();
        assert_eq!(unfenced(&session.worktree.join("src")), port);
        assert_eq!(unfenced(&nested.join("src")), nested_port);
        assert_eq!(unfenced(&session.sandbox.main), "none");
    }
}

#[test]
fn an_agent_with_powershell_is_not_promised_the_variable() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    let port = port_of(&sandbox, &worktree);
    let reply = sandbox.send("SessionStart", &worktree, json!({}), |hook| {
        hook.env("CLAUDE_CODE_USE_POWERSHELL_TOOL", "1")
    });
    assert!(
        reply
            .ok()
            .contains(&format!("(set TREEFENCE_PORT to {port} "))
    );
}

#[test]
fn setup_has_the_port() {
    let sandbox = Sandbox::new();
    sandbox.settings("[worktrees]\nsetup = ['printf %s $TREEFENCE_PORT > port']");
    let worktree = sandbox.create("feat");
    let seen = fs::read_to_string(worktree.join("port")).unwrap();
    assert_eq!(seen, port_of(&sandbox, &worktree).to_string());
}

#[test]
#[ignore = "needs the Claude Code client"]
fn the_briefing_and_the_port_reach_a_session_and_its_subagent() {
    let sandbox = Sandbox::new();
    sandbox.treefence(&sandbox.main, &["install"]).ok();
    let echo = || bash("printenv TREEFENCE_PORT");
    let worker = agent("worker", json!({"isolation": "worktree"}));
    let transcript = client::play(
        client::command(&sandbox).args(["--worktree", "x"]),
        vec![("main", vec![echo(), worker]), ("worker", vec![echo()])],
    );
    let ports = [("main", "x."), ("worker", "agent-")].map(|(script, name)| {
        let context = &transcript.context[script];
        let folder = sandbox.main.join(".claude/worktrees").join(name);
        let line = format!("Your worktree is {}", folder.display());
        assert!(context.contains(&line), "{context}");
        let port = port_in(context);
        assert_eq!(transcript.of(script)[0].text, port.to_string());
        port
    });
    assert_ne!(ports[0], ports[1]);
}
