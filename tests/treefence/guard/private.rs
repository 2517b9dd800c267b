//! Files that only the main agent may read.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Answer, Sandbox};

fn with_private_files() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.settings(include_str!("../../../settings-examples/private.toml"));
    sandbox.sh(
        &sandbox.main,
        "echo dreams | tee SOUL.md USER.md MEMORY.md AGENTS.md TOOLS.md src/MEMORY.md; git add .; git commit -qm more",
    );
    sandbox
}

#[test]
fn subagents_cannot_read_them_anywhere() {
    let sandbox = with_private_files();
    for cwd in [sandbox.main.clone(), sandbox.worktree("feat")] {
        let ask = |(tool, input): (&str, Value)| {
            sandbox.ask(
                &cwd,
                json!({"agent_id": "a1", "tool_name": tool, "tool_input": input}),
            )
        };
        let shell = |command: &str| ("Bash", json!({"command": command}));
        for call in [
            ("Read", json!({"file_path": cwd.join("SOUL.md")})),
            ("Read", json!({"file_path": sandbox.main.join("MEMORY.md")})),
            ("Grep", json!({"pattern": "x", "path": "USER.md"})),
            ("Grep", json!({"pattern": "dre+ams"})),
            shell("cat *.md"),
            shell("cd src; head ../USER.md"),
            shell("wc < SOUL.md"),
            shell("cp SOUL.md /tmp/s"),
            shell("grep -rn dreams ."),
            shell("rg dreams"),
            shell("git show HEAD:SOUL.md"),
            shell("python3 -c 'print(open(\"SOUL.md\").read())'"),
        ] {
            let reason = ask(call.clone());
            assert!(
                matches!(&reason, Answer::Deny(reason) if reason.contains("private")),
                "{call:?}: {reason:?}"
            );
        }
        for call in [
            ("Read", json!({"file_path": cwd.join("AGENTS.md")})),
            ("Read", json!({"file_path": cwd.join("src/MEMORY.md")})),
            ("Grep", json!({"pattern": "old text"})),
            ("Grep", json!({"pattern": "dreams", "glob": "*.py"})),
            shell("grep -r unheard-of / --include=*.none"),
            shell("cat TOOLS.md; ls -l SOUL.md; echo SOUL.md; grep -r dreams src"),
        ] {
            assert_eq!(ask(call.clone()), Answer::Pass, "{call:?}");
        }
        assert_eq!(sandbox.bash(&cwd, "cat SOUL.md"), Answer::Pass);
    }
}

#[test]
fn the_reading_tools_are_registered_only_when_needed() {
    let sandbox = with_private_files();
    let installs_reading = || {
        sandbox.treefence(&sandbox.main, &["install"]).ok();
        fs::read_to_string(sandbox.claude_config().join("settings.json"))
            .unwrap()
            .contains("Read|Grep")
    };
    sandbox.settings("");
    assert!(!installs_reading());
    sandbox.settings(r#"private = ["SOUL.md"]"#);
    assert!(installs_reading());
    // Another repository may still need them.
    sandbox.settings("");
    assert!(installs_reading());
}

#[test]
fn a_file_too_large_to_search_counts_as_a_match() {
    let sandbox = with_private_files();
    let call = json!({"agent_id": "a1", "tool_name": "Grep", "tool_input": {"pattern": "unheard"}});
    assert_eq!(sandbox.ask(&sandbox.main, call.clone()), Answer::Pass);
    let file = fs::File::create(sandbox.main.join("SOUL.md")).unwrap();
    file.set_len(20 << 20).unwrap();
    assert!(
        sandbox
            .ask(&sandbox.main, call)
            .denied()
            .contains("SOUL.md")
    );
}
