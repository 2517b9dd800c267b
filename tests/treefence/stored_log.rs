//! The log and the settings of release 0.1 still open.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Answer, Sandbox, write};

const LOG: &str = include_str!("../stored/log/log.jsonl");
const CLIENT_SETTINGS: &str = include_str!("../stored/log/settings.json");
const SETTINGS: &str = include_str!("../stored/log/treefence.toml");

fn records(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn every_record_is_shown_whole() {
    let sandbox = Sandbox::new();
    write(sandbox.state().join("log.jsonl"), LOG);
    let show = |args: &[&str]| {
        sandbox
            .treefence(&sandbox.tmp, &[&["log", "--all"], args].concat())
            .ok()
    };
    let stored = records(LOG);
    let outcome = |record: &Value| record["outcome"].as_str().unwrap().to_owned();
    assert_eq!(stored.iter().map(outcome).collect::<BTreeSet<_>>().len(), 9);
    assert_eq!(records(&show(&["--json"])), stored);
    assert_eq!(records(&show(&["--json", "--denied"])).len(), 4);
    let table = show(&[]);
    assert_eq!(table.lines().count(), 1 + stored.len());
    for (row, record) in table.lines().skip(1).zip(&stored) {
        assert!(row.contains(&outcome(record)), "{row}");
    }
}

#[test]
fn the_installed_hooks_are_recognized() {
    let sandbox = Sandbox::new();
    let file = sandbox.claude_config().join("settings.json");
    write(&file, CLIENT_SETTINGS);
    sandbox.treefence(&sandbox.home, &["install"]).ok();
    let renewed = std::fs::read_to_string(&file).unwrap();
    assert!(
        renewed.contains("WorktreeCreate") && !renewed.contains("/tmp/sample/bin"),
        "{renewed}"
    );
    write(&file, CLIENT_SETTINGS);
    sandbox.treefence(&sandbox.home, &["uninstall"]).ok();
    let left: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    assert_eq!(left, serde_json::json!({"model": "opus"}));
}

#[test]
fn the_settings_still_apply() {
    let sandbox = Sandbox::new();
    sandbox.settings(SETTINGS);
    let worktree = sandbox.create("feat");
    assert_eq!(worktree, sandbox.home.join("repo-worktrees/feat"));
    assert_eq!(
        std::fs::read_to_string(worktree.join(".env")).unwrap(),
        "feat\n"
    );
    assert_eq!(
        sandbox.bash(&worktree, "touch ~/repo/reports/a"),
        Answer::Pass
    );
    for command in ["touch db/migrations/a", "codegen -o ~/repo/src"] {
        let answer = sandbox.bash(&worktree, command);
        assert!(
            matches!(&answer, Answer::Ask(reason) if !reason.contains("mistake")),
            "{answer:?}"
        );
    }
}
