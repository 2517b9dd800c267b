//! The whole loop in the real client: a session in a worktree starts three agents, sees an overlap,
//! lands two of them, and resolves the third one's conflict as it is told to.

use std::fs;

use serde_json::{Value, json};

use crate::support::client::{self, Step, Transcript, agent, bash, meanwhile, tool_use};
use crate::support::fixture::read;
use crate::support::{Sandbox, TREEFENCE};

/// The name of the agent's worktree that holds `file`.
fn holder(sandbox: &Sandbox, file: &str) -> String {
    let entries = fs::read_dir(sandbox.main.join(".claude/worktrees")).unwrap();
    let mut names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let holds = |name: &String| {
        sandbox
            .main
            .join(".claude/worktrees")
            .join(name)
            .join(file)
            .exists()
    };
    names
        .find(|name| name.starts_with("agent-") && holds(name))
        .unwrap()
}

/// Runs `command` with the name of the worktree that holds `file` in place of `NAME`.
fn with_name<'a>(sandbox: &'a Sandbox, file: &'a str, command: &'a str) -> Step<'a> {
    Box::new(move |_: &Transcript| {
        let command = command.replace("NAME", &holder(sandbox, file));
        let command = command.replace("treefence", TREEFENCE);
        Some(tool_use("Bash", json!({"command": command})))
    })
}

fn run_the_loop(install: &[&str]) {
    let sandbox = Sandbox::new();
    sandbox.treefence(&sandbox.home, install).ok();
    let lead = sandbox.main.join(".claude/worktrees/lead");
    let isolated = |script| agent(script, json!({"isolation": "worktree"}));
    let parent = vec![
        isolated("title"),
        isolated("tests"),
        isolated("rival"),
        bash(format!("{TREEFENCE} list --json")),
        with_name(&sandbox, "tests.txt", "touch ../NAME/built.txt"),
        with_name(&sandbox, "title.txt", "treefence diff NAME --stat"),
        with_name(&sandbox, "title.txt", "treefence land NAME"),
        with_name(
            &sandbox,
            "tests.txt",
            "treefence land NAME --squash --check 'test -e title.txt'",
        ),
        with_name(&sandbox, "rival.txt", "treefence land NAME"),
        meanwhile(|_| {
            assert_eq!(read(lead.join("README.md")), "one\n");
            assert_eq!(sandbox.git(&lead, &["status", "--porcelain"]), "");
        }),
        Box::new(|transcript: &Transcript| {
            let advice = transcript.of("main")[8].text.split('`').nth(1)?;
            Some(tool_use(
                "Bash",
                json!({"command": format!("{advice} || true")}),
            ))
        }),
        bash("echo both > README.md; git commit -qam Merge"),
        with_name(&sandbox, "rival.txt", "treefence land NAME"),
    ];
    let scripts = vec![
        ("main", parent),
        (
            "title",
            vec![
                bash("echo one > README.md; touch title.txt"),
                bash("git add -A"),
                bash("git commit -qm Title"),
            ],
        ),
        ("tests", vec![bash("echo ok > tests.txt")]),
        (
            "rival",
            vec![
                bash("echo two > README.md; touch rival.txt"),
                with_name(&sandbox, "title.txt", "touch ../NAME/x"),
            ],
        ),
    ];
    let transcript = client::play(
        client::command(&sandbox).args(["--worktree", "lead"]),
        scripts,
    );

    assert!(
        transcript.of("rival")[1].text.contains("treefence: "),
        "{transcript:#?}"
    );
    let results = transcript.of("main");
    let failed: Vec<_> = results.iter().map(|result| result.is_error).collect();
    assert_eq!(
        failed,
        [&[false; 8][..], &[true], &[false; 3]].concat(),
        "{results:#?}"
    );
    let listed: Value = serde_json::from_str(&results[3].text).unwrap();
    let worktrees = listed["worktrees"].as_array().unwrap().iter();
    let mut tasks: Vec<_> = worktrees
        .filter_map(|it| it["agent"]["task"].as_str())
        .collect();
    tasks.sort();
    assert_eq!(tasks, ["rival", "tests", "title"], "{listed:#}");
    assert!(
        listed["overlaps"].to_string().contains("README.md"),
        "{listed:#}"
    );
    assert!(results[5].text.contains("title.txt"), "{results:#?}");
    assert!(results[8].text.contains("README.md"), "{results:#?}");

    assert_eq!(read(lead.join("README.md")), "both\n");
    for file in ["title.txt", "tests.txt", "built.txt", "rival.txt"] {
        assert!(lead.join(file).exists(), "{file}");
    }
    for checkout in [&lead, &sandbox.main] {
        assert_eq!(sandbox.git(checkout, &["status", "--porcelain"]), "");
    }
    let left = sandbox.git(&sandbox.main, &["worktree", "list"]);
    assert!(!left.contains("/agent-"), "{left}");
}

#[test]
#[ignore = "needs the Claude Code client"]
fn in_the_default_install() {
    run_the_loop(&["install"]);
}

#[test]
#[ignore = "needs the Claude Code client"]
fn with_treefences_own_worktrees() {
    run_the_loop(&["install", "--worktrees"]);
}
