//! The log, and `treefence log`.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{fs, thread};

use serde_json::{Value, json};

use crate::support::{Sandbox, TREEFENCE, merged, run, write};

/// As `docs/log.md` states them.
const FILE_LIMIT: u64 = 8 << 20;
const FILE_COUNT: usize = 8;

fn ran(sandbox: &Sandbox, cwd: &Path, command: &str, more: Value) {
    let call = json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "t1", "duration_ms": 7});
    sandbox.hook("PostToolUse", cwd, merged(call, more)).ok();
}

fn file(sandbox: &Sandbox) -> PathBuf {
    sandbox.state().join("log.jsonl")
}

/// The commands that `treefence log --json` shows in the main checkout.
fn shown(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    let output = sandbox
        .treefence(&sandbox.main, &[&["log", "--json"], args].concat())
        .ok();
    output
        .lines()
        .map(|line| {
            serde_json::from_str::<Value>(line).unwrap()["command"]
                .as_str()
                .unwrap()
                .to_owned()
        })
        .collect()
}

/// Fills the log to just under the size at which it rotates, with lines that are no records.
fn nearly_fill(sandbox: &Sandbox) {
    write(file(sandbox), "-".repeat(FILE_LIMIT as usize - 2000) + "\n");
}

#[test]
fn a_call_is_logged_with_who_where_and_what() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    sandbox.sh(&worktree, "cp -r src copy");
    ran(
        &sandbox,
        &worktree,
        "cp -r src copy; cat a",
        json!({"agent_id": "a1", "agent_type": "editor", "tool_response": "output"}),
    );
    let mut record = sandbox.log().remove(0);
    assert!(record["time"].take().as_str().unwrap().ends_with('Z'));
    let expected = json!({
        "v": 1, "time": null, "outcome": "ok", "session": "session-1", "agent_id": "a1", "agent_type": "editor",
        "worktree": worktree, "branch": "worktree-feat", "main": sandbox.main, "repository": sandbox.main.join(".git"),
        "tool": "Bash", "command": "cp -r src copy; cat a", "writes": [worktree.join("copy"), worktree.join("copy/app.py")], "duration_ms": 7,
    });
    assert_eq!(record, expected);
    let mode = |path: PathBuf| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!(
        (mode(sandbox.state()), mode(file(&sandbox))),
        (0o700, 0o600)
    );
}

#[test]
fn failures_refusals_and_calls_outside_git_are_logged_too() {
    let sandbox = Sandbox::new();
    let edit = json!({"tool_name": "Write", "tool_input": {"file_path": sandbox.tmp.join("a"), "content": "private"}, "error": "private"});
    sandbox.hook("PostToolUseFailure", &sandbox.tmp, edit).ok();
    sandbox
        .bash(&sandbox.worktree("feat"), "git config user.name x")
        .denied();
    let log = sandbox.log();
    assert_eq!(
        (&log[0]["outcome"], &log[0]["path"], &log[0]["worktree"]),
        (
            &json!("failed"),
            &json!(sandbox.tmp.join("a")),
            &Value::Null
        )
    );
    assert_eq!(
        (&log[1]["outcome"], &log[1]["cause"]),
        (&json!("denied"), &json!("git-config"))
    );
    assert!(!log[0].to_string().contains("private"));
}

#[test]
fn paths_count_from_where_the_command_started() {
    let sandbox = Sandbox::new();
    let command = "touch a; cd src; touch b";
    sandbox.ask(
        &sandbox.main,
        json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "t1"}),
    );
    ran(&sandbox, &sandbox.main.join("src"), command, json!({}));
    assert_eq!(
        sandbox.log()[0]["writes"],
        json!([sandbox.main.join("a"), sandbox.main.join("src/b")])
    );
}

#[test]
fn contents_and_secrets_never_reach_the_disk() {
    let sandbox = Sandbox::new();
    for command in [
        "cat > a <<END && cat <<-'TWO'\nhidden\nEND\n\thidden\n\tTWO\nls",
        "git commit -m \"$(cat <<'END'\nhidden\nEND\n)\"",
        "bash -c 'cat > a <<END\nhidden\nEND'",
        "if cat <<END\nhidden",
        "API_TOKEN=hidden curl -H 'Authorization: Bearer hidden' https://me:hidden@host",
        &format!("echo {} ghp_hidden{}", "x".repeat(980), "a1".repeat(20)),
        &format!("echo {} hidden", "x".repeat(100_000)),
    ] {
        ran(&sandbox, &sandbox.main, command, json!({}));
    }
    let text = fs::read_to_string(file(&sandbox)).unwrap();
    assert!(!text.contains("hidden") && text.len() < 8000, "{text}");
    assert_eq!(
        sandbox.log()[0]["command"],
        "cat > a <<END && cat <<-'TWO'\n…\nEND\n…\n\tTWO\nls"
    );
}

#[test]
fn refusals_hide_secrets_too() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    for command in [
        "git config remote.origin.url https://me:hidden@example.com/r",
        "git config url.https://me:hidden@example.com/.insteadOf x",
        "bash -c 'curl -su me:hidden -o ../x example.com'",
        "curl -o ../x \\\n -H 'X-Api-Key: hidden' example.com",
    ] {
        let reason = sandbox.bash(&worktree, command).denied();
        let shown = sandbox.treefence(&worktree, &["check", command]).stdout;
        let json = sandbox
            .treefence(&worktree, &["check", "--json", command])
            .stdout;
        for text in [
            reason,
            shown,
            json,
            fs::read_to_string(file(&sandbox)).unwrap(),
        ] {
            assert!(text.contains("***") && !text.contains("hidden"), "{text}");
        }
    }
}

#[test]
fn the_settings_turn_it_off() {
    let sandbox = Sandbox::new();
    sandbox.settings("log = false");
    ran(&sandbox, &sandbox.main, "ls", json!({}));
    sandbox
        .bash(&sandbox.worktree("feat"), "touch ../x")
        .denied();
    assert!(!file(&sandbox).exists());
}

#[test]
fn many_writers_lose_nothing_across_a_rotation() {
    let sandbox = &Sandbox::new();
    nearly_fill(sandbox);
    let commands: BTreeSet<String> = (0..64)
        .map(|number| format!("echo {number} {}", "x".repeat(500)))
        .collect();
    thread::scope(|scope| {
        commands.iter().for_each(|command| {
            _ = scope.spawn(move || ran(sandbox, &sandbox.main, command, json!({})))
        })
    });
    let logged = shown(sandbox, &[]);
    assert_eq!((logged.len(), BTreeSet::from_iter(logged)), (64, commands));
    assert!(
        sandbox.state().join("log.1.jsonl").exists()
            && !sandbox.state().join("log.2.jsonl").exists()
    );
}

#[test]
fn the_oldest_file_goes_when_there_are_enough() {
    let sandbox = Sandbox::new();
    for number in 0..FILE_COUNT + 2 {
        ran(
            &sandbox,
            &sandbox.main,
            &format!("echo {number}"),
            json!({}),
        );
        fs::File::options()
            .write(true)
            .open(file(&sandbox))
            .unwrap()
            .set_len(FILE_LIMIT)
            .unwrap();
    }
    assert_eq!(
        shown(&sandbox, &[]),
        (2..FILE_COUNT + 2)
            .map(|number| format!("echo {number}"))
            .collect::<Vec<_>>()
    );
}

#[test]
fn a_torn_line_spoils_neither_the_next_nor_the_reader() {
    let sandbox = Sandbox::new();
    ran(&sandbox, &sandbox.main, "echo 設", json!({}));
    let whole = fs::read(file(&sandbox)).unwrap();
    let inside_character = whole.iter().position(|byte| !byte.is_ascii()).unwrap() + 1;
    write(
        file(&sandbox),
        [&whole, &whole[..inside_character]].concat(),
    );
    assert_eq!(shown(&sandbox, &[]), ["echo 設"]);
    ran(&sandbox, &sandbox.main, "echo next", json!({}));
    assert_eq!(shown(&sandbox, &[]), ["echo 設", "echo next"]);
}

#[test]
fn a_disk_that_takes_nothing_changes_no_verdict() {
    let sandbox = Sandbox::new();
    let event = json!({"tool_name": "Bash", "tool_input": {"command": "touch ../x"}});
    let event = Sandbox::event("PreToolUse", &sandbox.worktree("feat"), event).to_string();
    for set_up in ["ulimit -f 0", "export XDG_STATE_HOME=/dev/null/state"] {
        let script = format!("{set_up}; exec \"$0\" hook");
        run(
            sandbox
                .command("sh", &sandbox.root)
                .args(["-c", &script, TREEFENCE]),
            &event,
        )
        .answer()
        .denied();
    }
}

fn with_history() -> Sandbox {
    let sandbox = Sandbox::new();
    let (feat, other) = (sandbox.worktree("feat"), sandbox.worktree("other"));
    ran(&sandbox, &sandbox.main, "touch src/a", json!({}));
    let old = merged(
        sandbox.log().remove(0),
        json!({"time": "2020-01-01T00:00:00Z", "future_field": 1}),
    );
    write(file(&sandbox), format!("{old}\n"));
    sandbox.sh(&feat, "rm src/*");
    ran(
        &sandbox,
        &feat,
        "rm src/*",
        json!({"agent_id": "a123", "agent_type": "editor"}),
    );
    ran(
        &sandbox,
        &other,
        "echo '\x1b[2J'",
        json!({"session_id": "second"}),
    );
    sandbox.bash(&other, "touch ../x").denied();
    ran(&sandbox, &sandbox.tmp, "elsewhere", json!({}));
    sandbox
}

#[test]
fn each_filter_picks_its_records() {
    let sandbox = with_history();
    let all = [
        "touch src/a",
        "rm src/*",
        "echo '\x1b[2J'",
        "touch ../x",
        "elsewhere",
    ];
    let absolute = sandbox.main.join("src");
    for (args, expected) in [
        (&[][..], &all[..4]),
        (&["--all"], &all),
        (&["--denied"], &all[3..4]),
        (&["--worktree", "other"], &all[2..4]),
        (&["--worktree", "worktree-feat"], &all[1..2]),
        (&["--worktree", "oth", "--worktree", "feat"], &all[1..4]),
        (&["--worktree", ".claude/worktrees/feat"], &all[1..2]),
        (&["--agent", "a1"], &all[1..2]),
        (&["--agent", "editor"], &all[1..2]),
        (&["--session", "sec"], &all[2..3]),
        (&["--path", "src/a"], &all[..2]),
        (&["--path", absolute.to_str().unwrap()], &all[..1]),
        (&["--since", "1h"], &all[1..4]),
        (&["--since", "2019-12-30"], &all[..4]),
        (&["-n", "2"], &all[2..4]),
        (&["-n", "0"], &[]),
    ] {
        assert_eq!(shown(&sandbox, args), expected, "{args:?}");
    }
}

#[test]
fn the_table_is_aligned_and_inert_and_coloured_only_on_request() {
    let sandbox = with_history();
    let table = |variables: &[(&str, &str)]| {
        run(
            sandbox
                .command(TREEFENCE, &sandbox.main)
                .arg("log")
                .envs(variables.iter().copied()),
            "",
        )
        .ok()
    };
    let plain = table(&[]);
    let lines: Vec<_> = plain.lines().collect();
    let column = lines[0].find("WHAT").unwrap();
    assert_eq!(
        lines[1..]
            .iter()
            .map(|line| &line[column..])
            .collect::<Vec<_>>(),
        ["touch src/a", "rm src/*", r"echo '\u{1b}[2J'", "touch ../x"]
    );
    assert!(
        lines[1].starts_with("2020-01-01 ") || lines[1].starts_with("2019-12-31 "),
        "{plain}"
    );
    assert!(table(&[("CLICOLOR_FORCE", "1")]).contains("\x1b[31mdenied"));
    assert_eq!(table(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]), plain);
}

#[test]
fn the_summary_counts_calls_refusals_and_causes() {
    let sandbox = with_history();
    let summary = sandbox.treefence(&sandbox.main, &["log", "--summary"]).ok();
    let rows: Vec<_> = summary
        .lines()
        .skip(1)
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    assert_eq!(
        rows,
        [
            "(main) - 1 0",
            "feat editor a123 1 0",
            "other - 2 1 main-checkout (1)"
        ]
    );
}

#[test]
fn following_goes_on_across_a_rotation_and_ends_with_its_reader() {
    let sandbox = Sandbox::new();
    nearly_fill(&sandbox);
    ran(&sandbox, &sandbox.main, "before", json!({}));
    let mut command = sandbox.command(TREEFENCE, &sandbox.main);
    let mut follower = command
        .args(["log", "--follow", "--json"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines();
    assert!(lines.next().unwrap().unwrap().contains("before"));
    (0..10).for_each(|number| {
        ran(
            &sandbox,
            &sandbox.main,
            &format!("after-{number}"),
            json!({}),
        )
    });
    assert!((0..10).all(|number| {
        lines
            .next()
            .unwrap()
            .unwrap()
            .contains(&format!("after-{number}"))
    }));
    assert!(sandbox.state().join("log.1.jsonl").exists());
    drop(lines);
    let ended = follower.wait_with_output().unwrap();
    assert!(
        ended.status.success() && ended.stderr.is_empty(),
        "{ended:?}"
    );
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let sandbox = with_history();
    write(
        file(&sandbox),
        fs::read_to_string(file(&sandbox)).unwrap().repeat(2000),
    );
    let ran = run(
        sandbox.command("bash", &sandbox.main).args([
            "-c",
            "set -o pipefail; \"$0\" log -n 9999 | head -n 1",
            TREEFENCE,
        ]),
        "",
    );
    assert_eq!(
        (ran.code, ran.stderr.as_str(), ran.stdout.lines().count()),
        (0, "", 1)
    );
}

#[test]
fn the_start_of_a_worktrees_name_counts_only_if_it_means_one() {
    let sandbox = Sandbox::new();
    for name in ["fix", "fix-a", "feat-a", "feat-b"] {
        let call = json!({"tool_name": "Bash", "tool_input": {"command": "true"}});
        sandbox
            .hook("PostToolUse", &sandbox.worktree(name), call)
            .ok();
    }
    let log = |name| sandbox.treefence(&sandbox.main, &["log", "--json", "--worktree", name]);
    assert_eq!(log("fix").json()["branch"], "worktree-fix");
    assert_eq!(log("fix-").json()["branch"], "worktree-fix-a");
    log("feat").fails_with("any of feat-a, feat-b");
}
