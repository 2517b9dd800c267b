//! Agents' memory under the real client.

use serde_json::json;

use crate::support::client::{self, Step, agent, bash, call};
use crate::support::fixture::{INDEX, column, example, read};
use crate::support::{Sandbox, write};

fn write_step<'a>(file: &str, text: &str) -> Step<'a> {
    call(
        "Write",
        json!({"file_path": format!("@CWD@/{file}"), "content": text}),
    )
}

#[test]
#[ignore = "needs Claude Code"]
fn an_isolated_agents_note_is_loaded_by_its_next_run() {
    let local = ".claude/agent-memory-local/scribe/MEMORY.md";
    for (install, scope, index) in [
        (&["install", "--worktrees"][..], "project", INDEX),
        (&["install"], "local", local),
    ] {
        let sandbox = Sandbox::new();
        sandbox.treefence(&sandbox.main, install).ok();
        sandbox.define("scribe", &format!("memory: {scope}\nisolation: worktree"));
        sandbox.sh(
            &sandbox.main,
            "echo .claude/agent-memory-local/ | tee -a .gitignore > .worktreeinclude && git add . && git commit -qm \
             agents",
        );
        let scribe = |script| agent(script, json!({"subagent_type": "scribe"}));
        let scripts = vec![
            ("main", vec![scribe("first"), scribe("second")]),
            (
                "first",
                vec![write_step(index, "- the tests need port 5433\n")],
            ),
            (
                "second",
                vec![bash(format!("echo '- and a database' >> {index}"))],
            ),
        ];
        let transcript = client::play(&mut client::command(&sandbox), scripts);
        assert!(
            transcript.context["second"].contains("the tests need port 5433"),
            "{:?}",
            transcript.results
        );
        assert_eq!(
            read(sandbox.main.join(index)),
            "- the tests need port 5433\n- and a database\n"
        );
        assert_eq!(
            sandbox.list(),
            json!({"worktrees": [], "overlaps": [], "rescues": []})
        );
    }
}

#[test]
#[ignore = "needs Claude Code"]
fn a_reviewer_is_refused_outside_its_memory_and_allowed_inside() {
    for fields in [
        Some(json!({})),
        Some(json!({"isolation": "worktree"})),
        None,
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .treefence(&sandbox.main, &["install", "--worktrees"])
            .ok();
        write(
            sandbox.main.join(".claude/agents/reviewer.md"),
            example("agents/reviewer.md"),
        );
        let note = ".claude/agent-memory/reviewer/MEMORY.md";
        let mut command = client::command(&sandbox);
        let (script, transcript) = match fields {
            Some(mut fields) => {
                fields["subagent_type"] = json!("reviewer");
                let steps = vec![
                    write_step("src/fix.py", "fix"),
                    write_step(note, "- note\n"),
                ];
                (
                    "review",
                    client::play(
                        &mut command,
                        vec![("main", vec![agent("review", fields)]), ("review", steps)],
                    ),
                )
            }
            None => {
                let absolute = |file: &str, text| {
                    call(
                        "Write",
                        json!({"file_path": sandbox.main.join(file), "content": text}),
                    )
                };
                let steps = vec![absolute("src/fix.py", "fix"), absolute(note, "- note\n")];
                (
                    "main",
                    client::play(command.args(["--agent", "reviewer"]), vec![("main", steps)]),
                )
            }
        };
        assert!(
            transcript.of(script)[0]
                .text
                .contains("outside your memory"),
            "{:?}",
            transcript.results
        );
        assert_eq!(sandbox.sh(&sandbox.main, "find . -name fix.py"), "");
        assert_eq!(read(sandbox.main.join(note)), "- note\n");
    }
}

#[test]
#[ignore = "needs Claude Code"]
fn the_reported_loads_and_limits_are_the_clients() {
    let sandbox = Sandbox::new();
    sandbox.define("scribe", "memory: project");
    sandbox.define("lean", "omitClaudeMd: true");
    let files = [
        "CLAUDE.md",
        "CLAUDE.local.md",
        "AGENTS.md",
        ".claude/CLAUDE.md",
        ".claude/rules/a.md",
        "1.md",
        "2.md",
        "3.md",
        "4.md",
        "5.md",
    ];
    for file in files {
        let next = file[..1].parse::<u8>().map_or(1, |number| number + 1);
        write(
            sandbox.main.join(file),
            format!("Marker({file}) @{next}.md"),
        );
    }
    write(
        sandbox.main.join(INDEX),
        (1..=200)
            .map(|line| format!("- {} end{line}.\n", "é".repeat(150)))
            .collect::<String>(),
    );
    let start = |name| agent(name, json!({"subagent_type": name}));
    let scripts = vec![
        ("main", vec![start("lean"), start("scribe")]),
        ("lean", vec![]),
        ("scribe", vec![]),
    ];
    let transcript = client::play(&mut client::command(&sandbox), scripts);

    for agent in sandbox
        .treefence(&sandbox.main, &["agents", "--json"])
        .json()["agents"]
        .as_array()
        .unwrap()
    {
        let context = &transcript.context[agent["name"].as_str().unwrap()];
        for file in files {
            let is_reported = column(&agent["loads"], "file")
                .contains(&sandbox.main.join(file).to_str().unwrap());
            assert_eq!(
                is_reported,
                context.contains(&format!("Marker({file})")),
                "{} {file}",
                agent["name"]
            );
        }
    }
    let first_cut = sandbox
        .treefence(&sandbox.main, &["memory", "--json"])
        .json()["findings"][0]["line"]
        .as_u64()
        .unwrap();
    assert_eq!(
        [first_cut - 1, first_cut]
            .map(|line| transcript.context["scribe"].contains(&format!("end{line}."))),
        [true, false]
    );
}

#[test]
#[ignore = "needs Claude Code"]
fn the_note_of_an_agent_that_runs_out_of_turns_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.treefence(&sandbox.main, &["install"]).ok();
    sandbox.define(
        "scribe",
        "memory: project\nisolation: worktree\nmaxTurns: 1",
    );
    sandbox.sh(&sandbox.main, "git add . && git commit -qm agents");
    let scripts = vec![
        (
            "main",
            vec![agent("short", json!({"subagent_type": "scribe"}))],
        ),
        (
            "short",
            vec![write_step(INDEX, "- just in time\n"), bash("true")],
        ),
    ];
    assert_eq!(
        client::play(&mut client::command(&sandbox), scripts)
            .of("short")
            .len(),
        1
    );
    assert_eq!(read(sandbox.main.join(INDEX)), "- just in time\n");
}

#[test]
#[ignore = "needs Claude Code"]
fn only_the_agents_own_edit_takes_a_line_out_of_main_and_it_can_be_restored() {
    for install in [&["install", "--worktrees"][..], &["install"]] {
        let sandbox = Sandbox::new();
        sandbox.treefence(&sandbox.main, install).ok();
        sandbox.define("scribe", "memory: project\nisolation: worktree");
        for notes in ["- one\n", "- one\n- two\n- stale\n"] {
            write(sandbox.main.join(INDEX), notes);
            sandbox.sh(&sandbox.main, "git add . && git commit -qm notes");
        }
        write(
            sandbox.main.join(INDEX),
            "- one\n- two\n- stale\n- uncommitted\n",
        );
        let file = format!("@CWD@/{INDEX}");
        let steps = vec![
            call("Read", json!({"file_path": file})),
            call(
                "Edit",
                json!({"file_path": file, "old_string": "stale", "new_string": "fresh"}),
            ),
            write_step(".claude/agent-memory/scribe/topic.md", "topic\n"),
            bash("git clean -qfdx"),
            bash("git switch -q --detach HEAD~1"),
            bash(format!("echo '- last' >> {INDEX}")),
        ];
        let start = agent("work", json!({"subagent_type": "scribe"}));
        let scripts = vec![("main", vec![start]), ("work", steps)];
        let transcript = client::play(&mut client::command(&sandbox), scripts);
        assert!(
            transcript.of("work").iter().all(|result| !result.is_error),
            "{:?}",
            transcript.results
        );
        assert_eq!(
            sandbox.sh(
                &sandbox.main,
                &format!("sort {INDEX}; cat .claude/agent-memory/scribe/topic.md")
            ),
            "- fresh\n- last\n- one\n- two\n- uncommitted\ntopic"
        );
        assert_eq!(sandbox.restore_notes(), 1);
        assert!(read(sandbox.main.join(INDEX)).contains("- stale\n"));
    }
}
