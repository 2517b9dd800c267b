//! `treefence doctor`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Sandbox, TREEFENCE, run, write};

/// The exit code, and each warning and problem as `level check`. Whether there is a fence depends
/// on the system, and there is no client to ask.
fn examine(sandbox: &Sandbox) -> (i32, Vec<String>) {
    let folder = std::path::Path::new(TREEFENCE).parent().unwrap();
    let path = format!("{}:{}", folder.display(), sandbox.path.display());
    let ran = run(
        sandbox
            .command(TREEFENCE, &sandbox.main)
            .args(["doctor", "--json"])
            .env("PATH", path),
        "",
    );
    let report = ran.json();
    assert_eq!(report["protected"], ran.code == 0);
    let findings = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| {
            finding["level"] != "ok" && finding["check"] != "fence" && finding["check"] != "client"
        });
    let name = |finding: &Value| {
        assert!(finding["fix"].is_string(), "{finding}");
        format!(
            "{} {}",
            finding["level"].as_str().unwrap(),
            finding["check"].as_str().unwrap()
        )
    };
    (ran.code, findings.map(name).collect())
}

fn installed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.treefence(&sandbox.main, &["install"]).ok();
    sandbox
}

fn edit(sandbox: &Sandbox, from: &str, to: &str) {
    let file = sandbox.claude_config().join("settings.json");
    write(&file, fs::read_to_string(&file).unwrap().replace(from, to));
}

fn project_settings(sandbox: &Sandbox, settings: Value) {
    write(
        sandbox.main.join(".claude/settings.json"),
        settings.to_string(),
    );
}

#[test]
fn a_default_install_is_proven_and_leaves_no_trace() {
    assert_eq!(
        examine(&Sandbox::new()),
        (1, vec!["problem installed".into()])
    );
    let sandbox = installed();
    assert_eq!(examine(&sandbox), (0, vec![]));
    let text = sandbox.treefence(&sandbox.main, &["doctor"]).ok();
    assert!(
        text.contains("refused a write into main")
            && text.contains("is in force")
            && text.contains("`claude` is not on PATH")
            && text
                .lines()
                .last()
                .unwrap()
                .contains("Claude Code may not run them"),
        "{text}"
    );
    assert!(sandbox.log().is_empty());
    assert_eq!(fs::read_dir(&sandbox.tmp).unwrap().count(), 0);
}

#[test]
fn each_fault_is_found() {
    type Cause = fn(&Sandbox);
    let faults: [(&str, Cause); 18] = [
        ("problem guard", |sandbox| {
            edit(sandbox, TREEFENCE, "/gone/treefence")
        }),
        ("problem guard", |sandbox| {
            sandbox.sh(
                &sandbox.home,
                &format!("mkdir 'my tools'; ln -s {TREEFENCE} 'my tools'"),
            );
            edit(
                sandbox,
                TREEFENCE,
                &format!("{}/my tools/treefence hook", sandbox.home.display()),
            );
            edit(sandbox, "\"args\": [\"hook\"]", "\"timeout\": 5");
        }),
        ("warning stale-binary", |sandbox| {
            let script =
                format!("#!/bin/sh\n[ $1 = hook ] && exec {TREEFENCE} hook\necho treefence 0.0.1");
            sandbox.sh(
                &sandbox.home,
                &format!("echo '{script}' > treefence; chmod +x treefence"),
            );
            edit(
                sandbox,
                TREEFENCE,
                sandbox.home.join("treefence").to_str().unwrap(),
            );
        }),
        ("problem matcher", |sandbox| {
            edit(sandbox, "|NotebookEdit", "")
        }),
        ("warning events", |sandbox| {
            edit(sandbox, "SubagentStart", "Notification")
        }),
        ("problem disabled", |sandbox| {
            project_settings(sandbox, json!({"disableAllHooks": true}))
        }),
        ("warning client-settings", |sandbox| {
            write(sandbox.main.join(".claude/settings.json"), "{,}")
        }),
        ("problem uncommitted", |sandbox| {
            sandbox.treefence(&sandbox.main, &["uninstall"]).ok();
            sandbox
                .treefence(&sandbox.main, &["install", "--project"])
                .ok();
        }),
        ("warning double-install", |sandbox| {
            _ = sandbox
                .treefence(&sandbox.main, &["install", "--local"])
                .ok()
        }),
        ("problem pause", |sandbox| {
            _ = sandbox.treefence(&sandbox.main, &["pause"]).ok()
        }),
        ("problem mode", |sandbox| sandbox.settings("mode = 'warn'")),
        ("warning mode", |sandbox| sandbox.settings("mode = 'ask'")),
        ("warning settings", |sandbox| sandbox.settings("mode = 1")),
        ("problem private", |sandbox| {
            sandbox.settings("private = ['a']")
        }),
        ("warning ignored", |sandbox| {
            write(sandbox.main.join(".gitignore"), "")
        }),
        ("warning secrets", |sandbox| {
            _ = sandbox.sh(
                &sandbox.main,
                "echo .env > .worktreeinclude; echo API_KEY=8f3b2c9d1e4a > .env",
            )
        }),
        ("warning memory", |sandbox| {
            write(
                sandbox.main.join(".claude/agent-memory-local/a/MEMORY.md"),
                "note",
            );
            write(sandbox.main.join(".git/info/exclude"), "agent-memory-local");
        }),
        ("warning project-dir", |sandbox| {
            let hooks = [
                "cd \"$CLAUDE_PROJECT_DIR\" && npm test",
                "bash \"$CLAUDE_PROJECT_DIR/hook.sh\"",
            ]
            .map(|command| json!({"command": command}));
            project_settings(sandbox, json!({"hooks": {"Stop": [{"hooks": hooks}]}}));
        }),
    ];
    for (expected, cause) in faults {
        let sandbox = installed();
        cause(&sandbox);
        assert_eq!(
            examine(&sandbox),
            (
                expected.starts_with("problem").into(),
                vec![expected.to_owned()]
            )
        );
    }
}

#[test]
fn a_committed_project_install_is_enough() {
    let sandbox = Sandbox::new();
    sandbox
        .treefence(&sandbox.main, &["install", "--project"])
        .ok();
    sandbox.sh(&sandbox.main, "git add . && git commit -qm hooks");
    assert_eq!(examine(&sandbox), (0, vec![]));
}

#[test]
fn a_write_that_fails_by_itself_does_not_prove_the_fence() {
    let sandbox = installed();
    sandbox.settings("fence = false");
    let text = sandbox.treefence(&sandbox.main, &["doctor"]).ok();
    assert!(text.contains("The check afterwards is in force"), "{text}");

    sandbox.sh(
        &sandbox.home,
        "mkdir broken; echo 'exit 1' > broken/touch; chmod +x broken/touch",
    );
    let path = format!(
        "{}/broken:{}",
        sandbox.home.display(),
        sandbox.path.display()
    );
    let mut doctor = sandbox.command(TREEFENCE, &sandbox.main);
    let text = run(doctor.arg("doctor").env("PATH", path), "").ok();
    assert!(text.contains("There is no fence"), "{text}");
}
