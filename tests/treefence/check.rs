//! `treefence check`.

use serde_json::json;

use crate::support::Sandbox;

#[test]
fn it_lists_each_write_and_underlines_the_refused_one() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    let ran = sandbox.treefence(
        &worktree,
        &["check", "touch 設 && cp a ../../../b; rm $TMPDIR/c"],
    );
    assert_eq!(ran.code, 1);
    let lines: Vec<_> = ran.stdout.lines().collect();
    for (line, place) in
        lines[1..4]
            .iter()
            .zip(["own worktree", "main checkout", "outside the repository"])
    {
        assert!(line.ends_with(place), "{}", ran.stdout);
    }
    let underline = format!(
        "| {}{} main checkout",
        " ".repeat("touch XX && ".len()),
        "^".repeat("cp a ../../../b".len())
    );
    assert!(ran.stdout.contains(&underline), "{}", ran.stdout);
    assert!(!worktree.join("設").exists() && sandbox.log().is_empty());
}

#[test]
fn json_has_the_verdict_and_the_spans() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    let check = |command| {
        sandbox.treefence(
            &sandbox.tmp,
            &[
                "check",
                "--cwd",
                worktree.to_str().unwrap(),
                "--json",
                command,
            ],
        )
    };
    let refused = check("ls > ~/repo/a").json();
    assert_eq!(refused["verdict"], "deny");
    let write = json!({
        "action": "write", "path": sandbox.main.join("a"), "place": "main checkout", "cause": "main-checkout",
        "text": "> ~/repo/a", "span": [3, 13],
    });
    assert_eq!(refused["writes"], json!([write]));
    let passed = check("make");
    assert_eq!(
        (
            passed.code,
            &passed.json()["verdict"],
            &passed.json()["complete"]
        ),
        (0, &json!("pass"), &json!(false))
    );
}

#[test]
fn outside_a_worktree_it_says_that_the_guard_does_not_apply() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox
            .treefence(&sandbox.main, &["check", "touch a"])
            .ok()
            .contains("in no worktree")
    );
    assert!(
        sandbox
            .treefence(&sandbox.main, &["check", "--cwd", "nope", "ls"])
            .stderr
            .contains("cannot find nope")
    );
}

#[test]
fn a_command_cannot_act_on_the_terminal() {
    let sandbox = Sandbox::new();
    let ran = sandbox.treefence(
        &sandbox.worktree("feat"),
        &["check", "touch ~/repo/'\x1b[2J\u{9b}\r'"],
    );
    assert_eq!(ran.code, 1);
    assert!(
        !ran.stdout.contains(['\x1b', '\u{9b}', '\r']),
        "{:?}",
        ran.stdout
    );
}
