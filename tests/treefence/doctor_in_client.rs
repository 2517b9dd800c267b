//! `treefence doctor` with the real client on PATH.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::fixture::read;
use crate::support::{Ran, Sandbox, TREEFENCE, client, merged, run, write};

fn installed(flags: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .treefence(&sandbox.main, &[&["install"], flags].concat())
        .ok();
    let client = client::binary();
    sandbox.sh(
        &sandbox.home,
        &format!("mkdir bin; ln -s '{client}' bin/claude; ln -s '{TREEFENCE}' bin/treefence"),
    );
    sandbox.sh(
        &sandbox.main,
        "git add . && git commit -qm hooks --allow-empty",
    );
    sandbox
}

fn with_client(sandbox: &Sandbox, command: &mut Command) -> Ran {
    let path = format!("{}/bin:{}", sandbox.home.display(), sandbox.path.display());
    command
        .env("PATH", path)
        .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
    run(command, "")
}

fn doctor(sandbox: &Sandbox, folder: &Path) -> Ran {
    with_client(sandbox, sandbox.command(TREEFENCE, folder).arg("doctor"))
}

fn add(file: &Path, fields: Value) {
    write(
        file,
        merged(serde_json::from_str(&read(file)).unwrap(), fields).to_string(),
    );
}

#[track_caller]
fn assert_called(ran: Ran) -> String {
    let text = ran.ok();
    assert!(
        text.contains("Claude Code called treefence's hook"),
        "{text}"
    );
    text
}

#[track_caller]
fn assert_off(ran: Ran, hint: &str) {
    assert_eq!(ran.code, 1, "{ran:?}");
    for words in ["did not call", hint, "You are not protected."] {
        assert!(ran.stdout.contains(words), "{words}: {}", ran.stdout);
    }
}

#[test]
#[ignore = "needs Claude Code"]
fn each_scope_is_proven_until_a_mistyped_value_voids_its_file() {
    for (flags, file) in [
        (&[][..], "claude/settings.json"),
        (&["--project"], "home/repo/.claude/settings.json"),
        (&["--local"], "home/repo/.claude/settings.local.json"),
    ] {
        let sandbox = installed(flags);
        let text = assert_called(doctor(&sandbox, &sandbox.main));
        assert_eq!(
            text.ends_with("You are protected."),
            !text.contains("warning")
        );
        add(&sandbox.root.join(file), json!({"cleanupPeriodDays": "30"}));
        assert_off(doctor(&sandbox, &sandbox.main), "mistyped");
    }
}

#[test]
#[ignore = "needs Claude Code"]
fn a_subfolder_gets_the_local_hooks_and_not_the_shared_ones() {
    let sandbox = installed(&["--project"]);
    let folder = sandbox.main.join("src");
    assert_off(
        doctor(&sandbox, &folder),
        "only in the folder that it starts in",
    );
    sandbox.treefence(&folder, &["install", "--local"]).ok();
    let text = assert_called(doctor(&sandbox, &folder));
    assert!(text.lines().last().unwrap().contains("warning"), "{text}");
}

#[test]
#[ignore = "needs Claude Code"]
fn the_projects_settings_count_but_its_commands_do_not_run() {
    let sandbox = installed(&[]);
    let trace = sandbox.home.join("ran");
    let touch = format!("touch {}", trace.display());
    let hooks = json!([{"hooks": [{"type": "command", "command": touch}]}]);
    let file = sandbox.main.join(".claude/settings.json");
    let settings = json!({"apiKeyHelper": touch, "hooks": {"Setup": hooks, "SessionStart": hooks}});
    write(&file, settings.to_string());
    assert_called(doctor(&sandbox, &sandbox.main));
    assert!(!trace.exists());
    add(&file, json!({"disableAllHooks": true}));
    assert_off(doctor(&sandbox, &sandbox.main), "disableAllHooks");
}

#[test]
#[ignore = "needs Claude Code"]
fn a_plugin_is_proven_in_each_scope() {
    for scope in ["user", "project", "local"] {
        let sandbox = installed(&[]);
        sandbox.treefence(&sandbox.main, &["uninstall"]).ok();
        let script = format!(
            "mkdir ../market; cp -R '{0}/.claude-plugin' '{0}/hooks' ../market
             claude plugin marketplace add ../market
             claude plugin install treefence@treefence --scope {scope}",
            env!("CARGO_MANIFEST_DIR")
        );
        with_client(
            &sandbox,
            sandbox
                .command("bash", &sandbox.main)
                .args(["-ec", &script]),
        )
        .ok();
        assert_called(doctor(&sandbox, &sandbox.main));
    }
}

/// The policy lies in an /etc that only the test's own mount namespace has.
#[test]
#[ignore = "needs Claude Code"]
fn a_managed_policy_is_found_out() {
    if crate::support::system::lacks("bubblewrap", "bwrap --dev-bind / / true") {
        return;
    }
    for (file, key, value) in [
        (
            "managed-settings.json",
            "allowManagedHooksOnly",
            json!(true),
        ),
        (
            "managed-settings.json",
            "strictPluginOnlyCustomization",
            json!(["hooks"]),
        ),
        (
            "managed-settings.d/10-hooks.json",
            "disableAllHooks",
            json!(true),
        ),
    ] {
        let sandbox = installed(&[]);
        let policy = sandbox.root.join("policy");
        write(policy.join(file), json!({key: value}).to_string());
        let mut command = sandbox.command("bwrap", &sandbox.main);
        command.args(["--dev-bind", "/", "/", "--tmpfs", "/etc"]);
        for entry in fs::read_dir("/etc").unwrap().flatten() {
            if entry.file_name() != "claude-code" {
                command
                    .arg("--ro-bind-try")
                    .args([entry.path(), entry.path()]);
            }
        }
        command.arg("--ro-bind").arg(policy);
        command.args(["/etc/claude-code", TREEFENCE, "doctor"]);
        assert_off(with_client(&sandbox, &mut command), key);
    }
}
