//! `treefence.toml` and `treefence pause`.

use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::support::{Answer, Sandbox, write};

const LEAK: &str = "touch ~/repo/x";

#[test]
fn the_mode_decides_the_answer() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    write(
        sandbox.root.join("config/treefence/treefence.toml"),
        "mode = 'ask'",
    );
    assert!(
        matches!(sandbox.bash(&worktree, LEAK), Answer::Ask(reason) if reason.contains("repo/x"))
    );
    sandbox.settings("mode = 'warn'");
    assert!(
        matches!(sandbox.bash(&worktree, LEAK), Answer::Warn(reason) if reason.contains("repo/x"))
    );
    sandbox
        .bash(
            &worktree,
            &format!("{LEAK}; rm ~/repo/.claude/treefence.toml"),
        )
        .denied();
}

#[test]
fn a_persons_own_worktree_gets_a_question_unless_the_mode_is_set() {
    let sandbox = Sandbox::new();
    sandbox.sh(&sandbox.main, "git worktree add -q ~/mine");
    let mine = sandbox.home.join("mine");
    assert!(matches!(sandbox.bash(&mine, LEAK), Answer::Ask(_)));
    sandbox
        .ask(
            &mine,
            json!({"agent_id": "a1", "tool_name": "Bash", "tool_input": {"command": LEAK}}),
        )
        .denied();
    sandbox.settings("mode = 'deny'");
    sandbox.bash(&mine, LEAK).denied();
}

#[test]
fn the_worktrees_own_settings_count_for_nothing() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    write(
        worktree.join(".claude/treefence.toml"),
        "mode = 'warn'\nallow = ['*']",
    );
    sandbox.bash(&worktree, LEAK).denied();
}

#[test]
fn allow_opens_and_protect_closes() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    sandbox.worktree("other");
    sandbox.sh(&worktree, "mkdir -p db/migrations ~/.ssh");
    sandbox.settings(
        "allow = ['*.log', '!audit.log', '/reports/', '.claude/']\nprotect = ['db/migrations/', '~/.ssh/', \
         'reports/final']",
    );
    for command in [
        "touch ~/repo/src/a.log",
        "mkdir -p ~/repo/reports/a",
        "touch ~/repo/reports/$(date)",
        "cat ~/.ssh/config",
        "touch db/a",
    ] {
        assert_eq!(sandbox.bash(&worktree, command), Answer::Pass, "{command}");
    }
    for path in [
        "~/repo/audit.log",
        "~/repo/src/reports/a",
        "~/repo/reports/final",
        "~/repo/.claude/treefence.toml",
        "db",
        "~/.ssh/a",
    ] {
        sandbox.bash(&worktree, &format!("rm -r {path}")).denied();
    }
    sandbox.settings("allow = ['*.log']");
    sandbox.bash(&worktree, "touch ../other/a.log").denied();
}

#[test]
fn programs_can_be_taught() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    let commands = [
        "gen -e ~/repo/x",
        "gen tidy ~/repo/src",
        "cd ~/repo && peek README.md",
    ];
    assert_eq!(
        commands.map(|command| sandbox.bash(&worktree, command) == Answer::Pass),
        [true, true, false]
    );
    sandbox.settings(
        "programs = ['gen: -e,--emit=write read...', 'gen tidy: tree...', 'peek: read...']",
    );
    assert_eq!(
        commands.map(|command| sandbox.bash(&worktree, command) == Answer::Pass),
        [false, false, true]
    );
}

#[test]
fn a_mistake_is_reported_with_its_line_and_leaves_the_guard_on() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    for toml in [
        "mode = 'warn'\n[broken",
        "log = true\nmode = 'off'",
        "log = true\nalow = ['*']",
        "programs = [\n'x: -o=wirte']",
    ] {
        sandbox.settings(toml);
        assert!(
            sandbox
                .bash(&worktree, LEAK)
                .denied()
                .contains("treefence.toml, line 2"),
            "{toml}"
        );
        assert!(
            sandbox
                .hook("SessionStart", &worktree, json!({}))
                .ok()
                .contains("line 2"),
            "{toml}"
        );
    }
}

#[test]
fn settings_read_the_same_however_they_were_saved() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    let clean = "# ours\nallow = [\n  \"x\",\n]\n";
    let utf16: Vec<u8> = format!("\u{feff}{clean}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for saved in [
        format!("\u{feff}{clean}").into_bytes(),
        clean.replace('\n', "\r\n").into(),
        clean.trim_end().into(),
        utf16,
    ] {
        write(sandbox.main.join(".claude/treefence.toml"), saved);
        assert_eq!(sandbox.bash(&worktree, LEAK), Answer::Pass);
    }
    sandbox.settings("");
    assert!(!sandbox.bash(&worktree, LEAK).denied().contains("mistake"));
}

#[test]
fn a_pause_lifts_the_guard_in_one_repository_until_it_ends() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    sandbox.sh(
        &sandbox.home,
        "git clone -q repo second; git -C second worktree add -q -b worktree-w .claude/worktrees/w",
    );
    sandbox.treefence(&sandbox.main, &["pause"]).ok();
    assert_eq!(sandbox.bash(&worktree, LEAK), Answer::Pass);
    sandbox.bash(&worktree, "treefence pause 100h").denied();
    sandbox
        .bash(
            &sandbox.home.join("second/.claude/worktrees/w"),
            "touch ~/second/x",
        )
        .denied();
    sandbox.treefence(&worktree, &["resume"]).ok();
    sandbox.bash(&worktree, LEAK).denied();

    sandbox.treefence(&sandbox.main, &["pause", "1ms"]).ok();
    thread::sleep(Duration::from_millis(2));
    sandbox.bash(&worktree, LEAK).denied();
    assert!(
        sandbox
            .treefence(&sandbox.main, &["pause", "15"])
            .stderr
            .contains("a unit")
    );
}

#[test]
fn a_mistake_voids_only_itself() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    for toml in [
        "colour = 1\nprotect = ['key']",
        "protect = ['key']\nmode = 'off'\nlog = 'no'\nprivate = 'x'",
        "protect = [1, 'key', ['a']]",
        "protect = ['key']\n[extra]\na = 1\n[[more]]\nb = 2",
        "protect = ['key']\n[worktrees]\nstep = []\n[worktrees.commands]\ncreate = 'x'",
    ] {
        sandbox.settings("");
        assert_eq!(sandbox.bash(&worktree, "touch key"), Answer::Pass);
        sandbox.settings(toml);
        let refusal = sandbox.bash(&worktree, "touch key").denied();
        assert!(
            refusal.contains("treefence.toml, line"),
            "{toml}: {refusal}"
        );
    }
    sandbox.try_create("a").fails_with("treefence.toml, line");
    sandbox.settings("colour = 1");
    sandbox.create("a");
}

#[test]
fn the_last_good_version_outlasts_a_file_that_is_not_toml() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    sandbox.settings("protect = ['key']");
    sandbox.bash(&worktree, "touch key").denied();
    for broken in [
        "protect = ['key'",
        "<<<<<<< HEAD\nallow = []",
        "```toml\n```",
    ] {
        sandbox.settings(broken);
        let refusal = sandbox.bash(&worktree, "touch key").denied();
        assert!(refusal.contains("last good version"), "{refusal}");
    }
    sandbox.settings("");
    assert_eq!(sandbox.bash(&worktree, "touch key"), Answer::Pass);
}

#[test]
fn an_exception_may_start_at_home() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    sandbox.settings("protect = ['~/.ssh/*', '!~/.ssh/known_hosts']");
    sandbox.bash(&worktree, "touch ~/.ssh/config").denied();
    assert_eq!(
        sandbox.bash(&worktree, "touch ~/.ssh/known_hosts"),
        Answer::Pass
    );
}
