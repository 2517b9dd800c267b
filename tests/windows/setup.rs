//! `install`, `doctor` and `log`.

use std::path::Path;

use serde_json::Value;
use treefence::sys::path::canonicalize;

use crate::scene::{Scene, TREEFENCE, ok, read};

#[test]
fn install_writes_a_hook_that_needs_no_shell_and_doctor_proves_it() {
    let scene = Scene::new();
    ok(scene.treefence(&["install", "--worktrees"]));
    let file = scene.home.join(r".claude\settings.json");
    let settings: Value = serde_json::from_str(&read(&file)).unwrap();
    let hook = &settings["hooks"]["PreToolUse"][0]["hooks"][0];
    let binary = canonicalize(Path::new(TREEFENCE)).unwrap();
    assert_eq!(hook["command"], binary.to_str().unwrap());
    assert_eq!(hook["args"][0], "hook");

    let report = ok(scene.treefence(&["doctor"]));
    assert!(report.contains("refused a write into main"), "{report}");
    assert!(report.contains("This system has no fence"), "{report}");

    ok(scene.treefence(&["uninstall"]));
    assert!(!read(&file).contains("treefence"));
}

#[test]
fn the_log_has_a_refusal_under_its_worktree() {
    let scene = Scene::new();
    let (own, _other) = (scene.create("own"), scene.create("other"));
    assert!(scene.refuses_write(&own, scene.main.join("leak.txt")));
    assert!(ok(scene.treefence(&["log"])).contains("leak.txt"));
    assert!(ok(scene.treefence(&["log", "--worktree", "own"])).contains("leak.txt"));
    assert!(!ok(scene.treefence(&["log", "--worktree", "other"])).contains("leak.txt"));
}
