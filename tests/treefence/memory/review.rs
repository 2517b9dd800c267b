//! `treefence memory`.

use serde_json::json;

use crate::support::fixture::{INDEX, column};
use crate::support::{Sandbox, write};

/// Each finding as `kind file:line`.
fn findings(sandbox: &Sandbox) -> Vec<String> {
    let ran = sandbox.treefence(&sandbox.main, &["memory", "--json"]);
    let review = ran.json();
    let findings = review["findings"].as_array().unwrap();
    assert_eq!(ran.code, i32::from(!findings.is_empty()));
    let describe = |finding: &serde_json::Value| {
        let name = finding["file"]
            .as_str()
            .unwrap()
            .rsplit('/')
            .next()
            .unwrap();
        format!(
            "{} {name}:{}",
            finding["kind"].as_str().unwrap(),
            finding["line"]
        )
    };
    findings.iter().map(describe).collect()
}

fn with_scribe() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.define("scribe", "memory: project");
    sandbox
}

#[test]
fn sound_memory_has_sizes_and_no_findings() {
    let sandbox = with_scribe();
    assert_eq!(
        sandbox.treefence(&sandbox.main, &["memory"]).ok(),
        "No agent has any memory yet."
    );
    let index = "- [A](a%20b.md#top), [app](src/app.py), [site](https://example.com/x.md)\r\n- see `c.md`; `[x](code.md)`";
    write(sandbox.main.join(INDEX), format!("\u{feff}{index}"));
    for topic in ["a b.md", "c.md"] {
        write(
            sandbox.main.join(INDEX).with_file_name(topic),
            "GET /api/users",
        );
    }
    write(
        sandbox
            .claude_config()
            .join("agent-memory/elsewhere/MEMORY.md"),
        "- in /home/ann/other\n",
    );
    assert_eq!(findings(&sandbox), [""; 0]);
    let memories = &sandbox
        .treefence(&sandbox.main.join("src"), &["memory", "--json"])
        .json()["memories"];
    assert_eq!(column(memories, "scope"), ["project", "user"]);
    assert_eq!(
        [
            &memories[0]["lines"],
            &memories[0]["bytes"],
            &memories[0]["topics"]
        ],
        [&json!(2), &json!(index.len()), &json!(2)]
    );
}

#[test]
fn each_fault_is_found_by_file_and_line() {
    let sandbox = with_scribe();
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    write(
        sandbox.main.join(INDEX),
        "# Index\n- [gone](gone.md)\n- [data](data.md) in /Users/ann/code\n",
    );
    write(
        sandbox.main.join(INDEX).with_file_name("data.md"),
        format!("\n\nuse {token}"),
    );
    write(sandbox.main.join(INDEX).with_file_name("a.md"), "");
    write(
        sandbox.main.join(".claude/agent-memory/retired/MEMORY.md"),
        "- old",
    );
    write(
        sandbox
            .main
            .join(".claude/agent-memory-local/scribe/MEMORY.md"),
        "- old",
    );
    let expected = [
        "orphaned retired:null",
        "broken_link MEMORY.md:2",
        "unlisted_topic a.md:null",
        "absolute_path MEMORY.md:3",
        "secret data.md:3",
        "orphaned scribe:null",
    ];
    assert_eq!(findings(&sandbox), expected);
    let text = sandbox.treefence(&sandbox.main, &["memory"]).stdout;
    assert!(
        text.contains(".claude/agent-memory/scribe/data.md:3: holds a secret (GitHub token)")
            && !text.contains(&token),
        "{text}"
    );
}

#[test]
fn entries_past_either_load_limit_are_named() {
    let sandbox = with_scribe();
    for (index, past) in [
        ("- entry\n".repeat(200), vec![]),
        (
            "- entry\n".repeat(200) + "- \x1b[2Jlate\n\n- later",
            vec![201, 203],
        ),
        (format!("- {}\n", "é".repeat(997)).repeat(26), vec![26]),
    ] {
        write(sandbox.main.join(INDEX), index);
        assert_eq!(
            findings(&sandbox),
            Vec::from_iter(
                past.iter()
                    .map(|line| format!("past_limit MEMORY.md:{line}"))
            )
        );
        let text = sandbox.treefence(&sandbox.main, &["memory"]).stdout;
        assert_eq!(
            text.contains(r"201: past the load limit: - \u{1b}[2Jlate"),
            past.contains(&201)
        );
    }
}
