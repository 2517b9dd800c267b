//! `treefence install` and `uninstall`.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Sandbox, TREEFENCE, run, write};

const THEIRS: &str = r#"{
    "zebra": 1e3,
    "hooks": {
        "PreToolUse": [
            {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint --strict"}]}
        ]
    },
    "apple": ["\u00e9"]
}
"#;

fn user_settings(sandbox: &Sandbox) -> PathBuf {
    sandbox.claude_config().join("settings.json")
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

fn hooks(path: impl AsRef<Path>) -> Value {
    serde_json::from_str::<Value>(read(path).trim_start_matches('\u{feff}')).unwrap()["hooks"]
        .take()
}

#[test]
fn uninstall_gives_back_the_file_byte_for_byte() {
    for original in [
        THEIRS.to_owned(),
        THEIRS.replace('\n', "\r\n"),
        THEIRS.trim_end().to_owned(),
        format!("\u{feff}{THEIRS}"),
        format!(
            "\u{feff}{}",
            THEIRS.replace('\n', "\r\n").replace("    ", "\t")
        ),
        THEIRS.replace("zebra", "\u{fffd}"),
    ] {
        let sandbox = Sandbox::new();
        let file = user_settings(&sandbox);
        write(&file, &original);
        sandbox
            .treefence(&sandbox.home, &["install", "--worktrees"])
            .ok();
        assert_eq!(
            hooks(&file)["PreToolUse"][0]["hooks"][0]["command"],
            "lint --strict"
        );
        let ours = json!({"type": "command", "command": fs::canonicalize(TREEFENCE).unwrap(), "args": ["hook"]});
        assert_eq!(hooks(&file)["PreToolUse"][1]["hooks"][0], ours);
        sandbox.treefence(&sandbox.home, &["uninstall"]).ok();
        assert_eq!(read(&file), original);
    }
}

#[test]
fn settings_on_one_line_come_back_on_one_line() {
    let sandbox = Sandbox::new();
    let file = user_settings(&sandbox);
    for original in [
        "\u{feff}{\"model\":\"x\"}\n",
        "{ \"a\": [1], \"b\": {} }\r\n",
        "{}",
    ] {
        write(&file, original);
        sandbox.treefence(&sandbox.home, &["install"]).ok();
        assert!(hooks(&file)["PreToolUse"].is_array());
        sandbox.treefence(&sandbox.home, &["uninstall"]).ok();
        assert_eq!(read(&file), original);
    }
}

#[test]
fn a_second_run_changes_nothing_and_keeps_the_worktree_hooks() {
    let sandbox = Sandbox::new();
    sandbox
        .treefence(&sandbox.home, &["install", "--worktrees"])
        .ok();
    let first = read(user_settings(&sandbox));
    assert!(first.contains("WorktreeCreate"));
    assert!(
        sandbox
            .treefence(&sandbox.home, &["install"])
            .ok()
            .starts_with("Nothing to change")
    );
    assert_eq!(read(user_settings(&sandbox)), first);
}

#[test]
fn a_stale_entry_is_replaced() {
    let sandbox = Sandbox::new();
    let stale = json!({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "/old/treefence hook"}]}]}});
    write(user_settings(&sandbox), stale.to_string());
    sandbox.treefence(&sandbox.home, &["install"]).ok();
    assert!(!read(user_settings(&sandbox)).contains("/old/"));
}

#[test]
fn a_linked_file_stays_a_link_with_its_mode() {
    let sandbox = Sandbox::new();
    let real = sandbox.home.join("dotfiles/settings.json");
    write(&real, "\u{feff}{}");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
    fs::create_dir(sandbox.claude_config()).unwrap();
    symlink("../home/dotfiles/settings.json", user_settings(&sandbox)).unwrap();
    sandbox.treefence(&sandbox.home, &["install"]).ok();
    assert!(user_settings(&sandbox).is_symlink());
    assert!(hooks(&real)["PreToolUse"].is_array());
    assert_eq!(
        fs::metadata(&real).unwrap().permissions().mode() & 0o777,
        0o600
    );
}

#[test]
fn a_broken_file_is_left_alone_and_its_line_named() {
    let sandbox = Sandbox::new();
    let broken = "{\n  \"a\": 1,\n  \"b\" 2\n}\n";
    write(user_settings(&sandbox), broken);
    for subcommand in ["install", "uninstall"] {
        let ran = sandbox.treefence(&sandbox.home, &[subcommand]);
        assert_eq!(ran.code, 1);
        assert!(ran.stderr.contains("line 3"), "{ran:?}");
        assert_eq!(read(user_settings(&sandbox)), broken);
    }
}

#[test]
fn a_file_in_another_encoding_is_left_alone() {
    let sandbox = Sandbox::new();
    let latin1 = b"{\n\"name\": \"caf\xe9\"}";
    write(user_settings(&sandbox), latin1);
    assert!(
        sandbox
            .treefence(&sandbox.home, &["install"])
            .stderr
            .contains("line 2")
    );
    assert_eq!(fs::read(user_settings(&sandbox)).unwrap(), latin1);
}

#[test]
fn a_dry_run_shows_the_diff_and_writes_nothing() {
    let sandbox = Sandbox::new();
    let diff = sandbox
        .treefence(&sandbox.home, &["install", "--dry-run"])
        .ok();
    assert!(
        diff.lines()
            .any(|line| line.starts_with('+') && line.contains("PreToolUse")),
        "{diff}"
    );
    assert!(!user_settings(&sandbox).exists());
}

#[test]
fn a_local_install_goes_to_the_main_checkout_and_is_ignored() {
    let sandbox = Sandbox::new();
    sandbox
        .treefence(&sandbox.worktree("feat"), &["install", "--local"])
        .ok();
    assert!(hooks(sandbox.main.join(".claude/settings.local.json"))["PreToolUse"].is_array());
    assert_eq!(sandbox.git(&sandbox.main, &["status", "--porcelain"]), "");
}

#[test]
fn the_examples_are_what_install_writes() {
    for (example, flags) in [
        ("settings.json", &[][..]),
        ("settings-worktrees.json", &["--worktrees"]),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .treefence(
                &sandbox.main.join("src"),
                &[&["install", "--project"], flags].concat(),
            )
            .ok();
        let example = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("settings-examples")
            .join(example);
        assert_eq!(
            read(sandbox.main.join(".claude/settings.json")),
            read(example)
        );
    }
}

#[test]
fn a_wrong_command_line_never_exits_with_the_blocking_code() {
    let sandbox = Sandbox::new();
    for args in [
        &["hok"][..],
        &["hook", "--fast"],
        &[],
        &["install", "--project", "--local"],
    ] {
        assert_eq!(sandbox.treefence(&sandbox.home, args).code, 1, "{args:?}");
    }
}

#[test]
fn escapes_in_a_path_or_in_the_settings_are_spelled_out() {
    let sandbox = Sandbox::new();
    let folder = sandbox.tmp.join("a\x1b[31m");
    write(
        folder.join(".claude/settings.json"),
        "{\"a\": \"\u{9b}2J\"}\n",
    );
    for command in ["install --dry-run", "install", "install", "uninstall"] {
        let args: Vec<_> = command.split(' ').chain(["--project"]).collect();
        let output = sandbox.treefence(&folder, &args).ok();
        assert!(
            output.contains("[31m") && !output.contains(['\x1b', '\u{9b}']),
            "{output:?}"
        );
    }
}

#[test]
fn racing_installs_lose_no_hook() {
    let sandbox = Sandbox::new();
    for _ in 0..40 {
        write(user_settings(&sandbox), "{}");
        std::thread::scope(|scope| {
            for args in [&["install"][..], &["install", "--worktrees"], &["install"]] {
                scope.spawn(|| sandbox.treefence(&sandbox.home, args).ok());
            }
        });
        assert!(read(user_settings(&sandbox)).contains("WorktreeCreate"));
    }
}

#[test]
fn hooks_are_recognized_under_any_name_of_the_binary() {
    let sandbox = Sandbox::new();
    sandbox.sh(&sandbox.home, &format!("cp {TREEFENCE} tf"));
    let tf = |verb: &str| sandbox.sh(&sandbox.home, &format!("./tf {verb}"));
    tf("install");
    assert!(tf("install").contains("Nothing to change"));
    assert!(tf("doctor").contains("refused a write into main"));
    tf("uninstall");
    assert!(!read(sandbox.claude_config().join("settings.json")).contains("hook"));
}

#[test]
fn creation_gets_a_long_timeout_unless_the_person_has_set_one() {
    let sandbox = Sandbox::new();
    let file = sandbox.claude_config().join("settings.json");
    for (edited, expected) in [("\"async\": false", 7200), ("\"timeout\": 9000", 9000)] {
        sandbox
            .treefence(&sandbox.main, &["install", "--worktrees"])
            .ok();
        write(&file, read(&file).replace("\"timeout\": 7200", edited));
        sandbox.treefence(&sandbox.main, &["install"]).ok();
        assert_eq!(
            hooks(file.clone())["WorktreeCreate"][0]["hooks"][0]["timeout"],
            expected
        );
    }
}

#[test]
fn a_client_that_is_too_old_is_refused() {
    for (version, code) in [
        ("2.1.138", 1),
        ("2.0.900", 1),
        ("2.1.139", 0),
        ("2.10.0", 0),
    ] {
        let sandbox = Sandbox::new();
        crate::support::fixture::script(
            sandbox.home.join("bin/claude"),
            &format!("echo '{version} (Claude Code)'"),
        );
        let path = format!("{}/bin:{}", sandbox.home.display(), sandbox.path.display());
        let mut install = sandbox.command(TREEFENCE, &sandbox.main);
        let ran = run(install.arg("install").env("PATH", path), "");
        assert_eq!(ran.code, code, "{ran:?}");
        assert_eq!(ran.stderr.contains("2.1.139 or later"), code == 1);
        assert_eq!(
            sandbox.claude_config().join("settings.json").exists(),
            code == 0
        );
    }
}
