//! `node_modules` and `.venv` that are links into main.

use std::path::PathBuf;

use crate::support::{Answer, Sandbox, write};

fn linked() -> (Sandbox, PathBuf) {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    sandbox.sh(
        &sandbox.main,
        "mkdir -p node_modules/{left,right,.cache} .venv/bin; touch .venv/bin/{activate,pip} .venv/pyvenv.cfg",
    );
    sandbox.sh(&worktree, "ln -s ~/repo/node_modules ~/repo/.venv .");
    (sandbox, worktree)
}

const REINSTALLS: [&str; 9] = [
    "npm ci",
    "npm install left",
    "pnpm install",
    "yarn",
    "uv sync",
    "uv pip install x",
    "pip install x",
    ".venv/bin/python -m pip install x",
    "source .venv/bin/activate && pip3 install x",
];

#[test]
fn installing_through_a_link_is_refused_with_the_way_out() {
    let (sandbox, worktree) = linked();
    for command in REINSTALLS {
        let reason = sandbox.bash(&worktree, command).denied();
        assert!(
            reason.contains("Remove the link") || command.starts_with("source"),
            "{command}: {reason}"
        );
    }
    for command in [
        "npm test",
        "yarn build",
        "rm node_modules && npm ci",
        "[ -L .venv ] && rm .venv; uv sync",
        "pip list",
    ] {
        assert_eq!(sandbox.bash(&worktree, command), Answer::Pass, "{command}");
    }
    sandbox
        .bash(&worktree, "[ -n \"$(./ask)\" ] && rm node_modules; npm ci")
        .denied();
}

#[test]
fn activating_mains_environment_aims_pip_at_it() {
    let (sandbox, worktree) = linked();
    sandbox.sh(&worktree, "rm .venv");
    sandbox
        .bash(&worktree, ". ~/repo/.venv/bin/activate; pip install x")
        .denied();
    sandbox
        .bash(&worktree, "PATH=~/repo/.venv/bin:$PATH pip install x")
        .denied();
    assert_eq!(
        sandbox.bash(&worktree, ". ~/repo/.venv/bin/activate; pytest; pip list"),
        Answer::Pass
    );
    assert_eq!(
        sandbox.bash(
            &worktree,
            "python3 -m venv .venv; . .venv/bin/activate; pip install x"
        ),
        Answer::Pass
    );
}

#[test]
fn folders_shared_by_choice_take_ordinary_writes_only() {
    let (sandbox, worktree) = linked();
    sandbox
        .bash(&worktree, "touch node_modules/left/x")
        .denied();
    write(
        sandbox.main.join(".claude/settings.json"),
        r#"{"worktree": {"symlinkDirectories": ["node_modules", ".venv/"]}}"#,
    );
    for command in [
        "touch node_modules/left/x",
        "touch node_modules/.cache/x",
        "rm -rf node_modules/.cache",
        "rm -rf node_modules/left",
        "rm -rf node_modules",
    ] {
        assert_eq!(sandbox.bash(&worktree, command), Answer::Pass, "{command}");
    }
    for command in REINSTALLS.iter().chain(&[
        "rm -rf node_modules/",
        "rm -rf node_modules/*",
        "find node_modules/ -delete",
    ]) {
        assert!(
            sandbox
                .bash(&worktree, command)
                .denied()
                .contains("all checkouts share"),
            "{command}"
        );
    }
}
