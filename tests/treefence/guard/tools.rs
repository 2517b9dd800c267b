//! Tools other than Bash, and the events that the client really sends.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::cases::playground;
use crate::support::{Answer, Sandbox, TREEFENCE, run};

#[test]
fn every_writing_tool_is_judged_by_its_paths() {
    let (sandbox, worktree) = playground();
    let calls = |path: &Path| {
        [
            ("Write", json!({"file_path": path, "content": "x"})),
            (
                "Edit",
                json!({"file_path": path, "old_string": "a", "new_string": "b"}),
            ),
            ("NotebookEdit", json!({"notebook_path": path})),
            (
                "Monitor",
                json!({"command": format!("tail -f log > {}", path.display())}),
            ),
            ("mcp__files__write_file", json!({"path": path})),
            (
                "mcp__plugin_x_files__edit_file",
                json!({"path": path, "edits": []}),
            ),
            ("mcp__files__create_directory", json!({"path": path})),
            ("mcp__desktop__edit_block", json!({"file_path": path})),
            (
                "mcp__files__move_file",
                json!({"source": worktree.join("README.md"), "destination": path}),
            ),
        ]
    };
    let ask =
        |(tool, input)| sandbox.ask(&worktree, json!({"tool_name": tool, "tool_input": input}));
    for path in [
        sandbox.main.join("new"),
        worktree.join("linked.txt"),
        worktree.join("../other/a"),
        worktree.join("../../../a"),
    ] {
        calls(&path)
            .into_iter()
            .for_each(|call| _ = ask(call).denied());
    }
    for path in [worktree.join("new"), sandbox.tmp.join("new")] {
        calls(&path)
            .into_iter()
            .for_each(|call| assert_eq!(ask(call), Answer::Pass));
    }
    ask((
        "mcp__files__move_file",
        json!({"source": "~/repo/README.md", "destination": worktree.join("a")}),
    ))
    .denied();
    for call in [
        ("mcp__files__read_file", json!({"path": "~/repo/README.md"})),
        (
            "mcp__files__copy_file",
            json!({"source": "~/repo/README.md", "destination": worktree.join("a")}),
        ),
        (
            "mcp__forge__delete_file",
            json!({"repo": "a/b", "path": "../x"}),
        ),
        ("Monitor", json!({"ws": {"url": "ws://127.0.0.1"}})),
    ] {
        assert_eq!(ask(call), Answer::Pass);
    }
}

#[test]
fn captured_events_are_all_understood() {
    let (sandbox, _) = playground();
    sandbox.worktree("x");
    let mut count = 0;
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/payloads"))
        .unwrap()
        .flatten()
    {
        let event = fs::read_to_string(file.path())
            .unwrap()
            .replace("\"/repo", &format!("\"{}", sandbox.main.display()));
        let ran = run(
            sandbox.command(TREEFENCE, &sandbox.root).arg("hook"),
            &event,
        );
        assert_eq!(ran.code, 0, "{:?}: {ran:?}", file.file_name());
        count += 1;
    }
    assert!(count > 20);
}

#[test]
fn unknown_events_and_fields_are_ignored() {
    let (sandbox, worktree) = playground();
    assert_eq!(
        sandbox
            .hook(
                "SomethingNew",
                &worktree,
                json!({"error": {"code": 1}, "name": 7, "cwd": null})
            )
            .answer(),
        Answer::Pass
    );
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "touch ~/repo/x", "path": [1]}, "source": {}, "new": true});
    sandbox.ask(&worktree, call).denied();
}

#[test]
fn a_servers_relative_path_counts_from_where_the_client_was_launched() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    let ask = |launched_in: &Path, tool: &str, input| {
        let call = json!({"tool_name": tool, "tool_input": input});
        let event = Sandbox::event("PreToolUse", &worktree, call).to_string();
        let mut hook = sandbox.command(TREEFENCE, &worktree);
        run(
            hook.arg("hook").env("CLAUDE_PROJECT_DIR", launched_in),
            &event,
        )
        .answer()
    };
    for (tool, input) in [
        ("mcp__files__write_file", json!({"path": "src/a"})),
        (
            "mcp__serena__replace_symbol_body",
            json!({"relative_path": "src/a"}),
        ),
        (
            "mcp__jetbrains__create_new_file",
            json!({"pathInProject": "src/a"}),
        ),
    ] {
        let refusal = ask(&sandbox.main, tool, input.clone()).denied();
        assert!(refusal.contains("Give it the absolute path"), "{refusal}");
        assert_eq!(ask(&worktree, tool, input), Answer::Pass);
    }
    let in_own_project = json!({"pathInProject": "src/a", "projectPath": worktree});
    let answer = ask(
        &sandbox.main,
        "mcp__jetbrains__create_new_file",
        in_own_project,
    );
    assert_eq!(answer, Answer::Pass);
}
