//! Feeds the hook's entry point. The input is tried as a whole event, and as the command and the
//! path of a guarded call.
#![no_main]

use std::env;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::json;
use treefence::hook::respond;
use treefence::protocol::Event;

const SET_UP: &str = "git init -q repo && cd repo && mkdir .claude src && echo x > SOUL.md
    git -c user.name=fuzz -c user.email=fuzz commit -q --allow-empty -m start
    git worktree add -q .claude/worktrees/feat && git worktree add -q .claude/worktrees/other
    ln -s $PWD .claude/worktrees/feat/to-main
    echo \"allow = ['*.log']\nprotect = ['db/']\nprivate = ['SOUL.md']\" > .claude/treefence.toml";

static MAIN: LazyLock<PathBuf> = LazyLock::new(|| {
    let home = tempfile::tempdir().unwrap().keep();
    for name in [
        "HOME",
        "CLAUDE_CONFIG_DIR",
        "XDG_CONFIG_HOME",
        "XDG_STATE_HOME",
    ] {
        // SAFETY: the fuzzer's other thread does not read the environment.
        unsafe { env::set_var(name, &home) };
    }
    assert!(
        Command::new("sh")
            .args(["-ec", SET_UP])
            .current_dir(&home)
            .status()
            .unwrap()
            .success()
    );
    home.join("repo")
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Only parsed: an event of the fuzzer's own making could ask to remove any worktree on this
    // machine.
    _ = Event::parse(text);
    let text = text.replace("@MAIN@", MAIN.to_str().unwrap());
    for (event, tool) in [
        ("PreToolUse", "Bash"),
        ("PostToolUse", "Bash"),
        ("PreToolUse", "PowerShell"),
        ("PostToolUse", "PowerShell"),
        ("PreToolUse", "Write"),
    ] {
        let event = json!({
            "hook_event_name": event,
            "cwd": MAIN.join(".claude/worktrees/feat"),
            "agent_id": "fuzz",
            "tool_name": tool,
            "tool_input": {"command": text, "file_path": text},
        });
        assert_eq!(respond(&event.to_string()), 0);
    }
});
