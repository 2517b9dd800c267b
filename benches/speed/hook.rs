//! `treefence hook`.

use std::path::Path;
use std::time::Duration;
use std::{env, fs};

use serde_json::{Value, json};

use crate::support::session::Session;
use crate::support::{Sandbox, TREEFENCE, merged, run};
use crate::timing::{beside_true, bin_true, compare, percentile, print, time};

/// Each command is timed this often, and its median counts, so that the slowest commands are not
/// just the unluckiest.
const REPEATS: usize = 5;

pub fn bash(event: &str, cwd: &Path, command: &str) -> String {
    let fields = json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "toolu_1", "duration_ms": 5});
    Sandbox::event(event, cwd, fields).to_string()
}

pub fn hook(sandbox: &Sandbox, event: &str) -> Duration {
    time(sandbox.command(TREEFENCE, &sandbox.root).arg("hook"), event)
}

/// The time of PreToolUse. As in a session, the call ends before the next begins.
fn guarded_call(sandbox: &Sandbox, cwd: &Path, command: &str) -> Duration {
    let taken = hook(sandbox, &bash("PreToolUse", cwd, command));
    hook(sandbox, &bash("PostToolUse", cwd, command));
    taken
}

fn commands(sandbox: &Sandbox) -> Vec<String> {
    let text = env::var_os("TREEFENCE_COMMANDS")
        .map_or(include_str!("commands.txt").into(), |file| {
            fs::read_to_string(file).unwrap()
        });
    let command = |line: &str| match serde_json::from_str::<Value>(line) {
        Ok(Value::Object(fields)) => fields["command"].as_str().unwrap().to_owned(),
        _ => line.to_owned(),
    };
    text.lines()
        .map(|line| command(line).replace("@MAIN@", sandbox.main.to_str().unwrap()))
        .collect()
}

pub fn ordinary_calls() {
    let Session {
        sandbox, worktree, ..
    } = Session::new();
    let commands = commands(&sandbox);
    let rounds = commands.len().max(1000);
    let nth = |round: usize| commands[round % commands.len()].as_str();

    let (mut medians, mut floor) = (Vec::new(), Vec::new());
    for command in &commands {
        let event = bash("PreToolUse", &worktree, command);
        let mut times = Vec::new();
        for _ in 0..REPEATS {
            floor.push(time(&mut bin_true(&sandbox), &event));
            times.push(guarded_call(&sandbox, &worktree, command));
        }
        medians.push(percentile(&mut times, 0.5));
    }
    let floor = percentile(&mut floor, 0.5);
    print(
        &format!("guarded Bash call, {} commands", commands.len()),
        percentile(&mut medians, 0.5),
        floor,
    );
    print(
        "  99th percentile of the commands",
        percentile(&mut medians, 0.99),
        floor,
    );

    let guarded = |round| guarded_call(&sandbox, &worktree, nth(round));
    match which::which("rippy") {
        Ok(rippy) => compare("  against rippy", rounds, guarded, |round| {
            time(
                sandbox
                    .command(&rippy, &worktree)
                    .args(["--mode", "claude"]),
                &bash("PreToolUse", &worktree, nth(round)),
            )
        }),
        Err(_) => println!("  (rippy is not on PATH)"),
    }
    beside_true("guarded Bash call, in zsh", &sandbox, rounds, |round| {
        let in_zsh = |event| {
            let mut hook = sandbox.command(TREEFENCE, &sandbox.root);
            time(
                hook.arg("hook").env("SHELL", "/bin/zsh"),
                &bash(event, &worktree, nth(round)),
            )
        };
        let taken = in_zsh("PreToolUse");
        // As for bash, each call ends before the next begins.
        in_zsh("PostToolUse");
        taken
    });
    // A call that is repeated at once would be put to the person.
    let refused = |round: usize| {
        let command = format!("cp README.md {}/{round}", sandbox.main.display());
        bash("PreToolUse", &worktree, &command)
    };
    beside_true("refused call, logged", &sandbox, 1000, |round| {
        hook(&sandbox, &refused(round))
    });
    let main = sandbox.main.to_str().unwrap();
    let cmdlets: Vec<_> = include_str!("powershell.txt").lines().collect();
    beside_true("guarded PowerShell call", &sandbox, 1000, |round| {
        let command = cmdlets[round % cmdlets.len()].replace("@MAIN@", main);
        let call = json!({"tool_name": "PowerShell", "tool_input": {"command": command}, "tool_use_id": "toolu_1"});
        hook(
            &sandbox,
            &Sandbox::event("PreToolUse", &worktree, call).to_string(),
        )
    });
    let write = json!({"tool_name": "Write", "tool_input": {"file_path": worktree.join("a"), "content": "x"}});
    let write = Sandbox::event("PreToolUse", &worktree, write).to_string();
    beside_true("guarded Write", &sandbox, 1000, |_| hook(&sandbox, &write));
    beside_true("logged call (PostToolUse)", &sandbox, rounds, |round| {
        hook(&sandbox, &bash("PostToolUse", &worktree, nth(round)))
    });
    beside_true("call outside any worktree", &sandbox, rounds, |round| {
        hook(
            &sandbox,
            &bash("PreToolUse", &sandbox.main, nth(round)).replace("session-1", "session-2"),
        )
    });

    let Session {
        sandbox: crowded,
        worktree: own,
        ..
    } = Session::new();
    (1..200).for_each(|number| _ = crowded.worktree(&format!("w{number}")));
    let in_crowd = |round| {
        let command = nth(round).replace(main, crowded.main.to_str().unwrap());
        guarded_call(&crowded, &own, &command)
    };
    compare("200 worktrees, against one", rounds, in_crowd, guarded);
    print_memory(&sandbox, &refused(0));
}

/// A child's peak includes that of the process which started it, so a small one has to do the
/// starting.
fn print_memory(sandbox: &Sandbox, event: &str) {
    if cfg!(target_os = "linux") && Path::new("/usr/bin/time").exists() {
        let ran = run(
            sandbox
                .command("/usr/bin/time", &sandbox.root)
                .args(["-f", "%M", TREEFENCE, "hook"]),
            event,
        );
        println!(
            "  {:<50}{:>9} KB",
            "peak memory of a refused call",
            ran.stderr.trim()
        );
    }
}

pub fn large_inputs() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    for megabytes in [1, 10] {
        let text =
            "let total = items.iter().map(|item| item.price * 2).sum::<u64>(); // \"$HOME\"\n"
                .repeat(megabytes * 13_200);
        let write = json!({"tool_name": "Write", "tool_input": {"file_path": worktree.join("a"), "content": text}});
        let heredoc = format!("cat > big.rs <<'END'\n{text}END");
        for (name, event) in [
            (
                "Write",
                Sandbox::event("PreToolUse", &worktree, write).to_string(),
            ),
            ("quoted heredoc", bash("PreToolUse", &worktree, &heredoc)),
            (
                "quoted heredoc, logged",
                bash("PostToolUse", &worktree, &heredoc),
            ),
            (
                "unquoted heredoc",
                bash("PreToolUse", &worktree, &heredoc.replace("'END'", "END")),
            ),
        ] {
            beside_true(
                &format!("{megabytes} MB {name}"),
                &sandbox,
                100 / megabytes,
                |_| hook(&sandbox, &event),
            );
        }
    }
    for lines in [100, 1000, 10_000] {
        let script: String = (0..lines)
            .map(|line| {
                format!("v{line}=$PWD/out/{line}; mkdir -p $v{line} && echo x > $v{line}/f\n")
            })
            .collect();
        let event = bash("PreToolUse", &worktree, &script);
        beside_true(&format!("script of {lines} lines"), &sandbox, 20, |_| {
            hook(&sandbox, &event)
        });
    }
}

pub fn other_events() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    let subagent = json!({"agent_id": "a1", "agent_type": "general-purpose"});
    let failure =
        json!({"tool_name": "Bash", "tool_input": {"command": "ls x"}, "error": "Exit code 2"});
    for (name, fields) in [
        ("SessionStart", json!({"source": "startup"})),
        ("SubagentStart", subagent.clone()),
        ("PostToolUseFailure", merged(failure, subagent.clone())),
        ("SubagentStop", subagent),
        ("Notification", json!({})),
    ] {
        let event = Sandbox::event(name, &worktree, fields).to_string();
        beside_true(name, &sandbox, 100, |_| {
            time(
                sandbox
                    .command(TREEFENCE, &sandbox.root)
                    .arg("hook")
                    .env("CLAUDE_ENV_FILE", sandbox.tmp.join("env")),
                &event,
            )
        });
    }
}
