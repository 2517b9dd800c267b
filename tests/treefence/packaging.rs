//! The plugin, the help, the completions and the manual page.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Sandbox, TREEFENCE, client, run};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn json(file: &str) -> Value {
    serde_json::from_str(&fs::read_to_string(Path::new(ROOT).join(file)).unwrap()).unwrap()
}

#[test]
fn every_subcommand_has_an_example_a_completion_and_a_section() {
    let sandbox = Sandbox::new();
    let output = |args: &[&str]| sandbox.treefence(&sandbox.home, args).ok();
    let (help, page) = (output(&["--help"]), output(&["man"]));
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names: Vec<_> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(names.len() > 15, "{help}");
    let scripts = ["bash", "zsh", "fish"].map(|shell| output(&["completions", shell]));
    for name in names {
        assert!(
            output(&[name, "--help"]).contains(&format!("\n  treefence {name}")),
            "{name}"
        );
        assert!(
            page.contains(&format!("TREEFENCE {}", name.to_uppercase())),
            "{name}"
        );
        assert!(scripts.iter().all(|script| script.contains(name)), "{name}");
    }
    assert!(output(&["memory", "collect", "--help"]).contains("Example"));
}

#[test]
fn the_plugin_has_the_hooks_of_an_install_and_the_crates_version() {
    let mut plugin = json("hooks/hooks.json");
    let reminder = plugin["hooks"]["SessionStart"]
        .as_array_mut()
        .unwrap()
        .pop()
        .unwrap();
    assert!(reminder.to_string().contains("not on PATH"));
    assert_eq!(plugin, json("settings-examples/settings.json"));
    assert_eq!(
        json(".claude-plugin/plugin.json")["version"],
        env!("CARGO_PKG_VERSION")
    );
}

#[test]
#[ignore = "needs the Claude Code client"]
fn the_client_accepts_the_plugin_and_it_guards_or_says_why_not() {
    let sandbox = Sandbox::new();
    for manifest in ["plugin.json", "marketplace.json"] {
        let mut validate = sandbox.command(client::binary(), &sandbox.home);
        validate.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
        let report = run(
            validate.args([
                "plugin",
                "validate",
                &format!("{ROOT}/.claude-plugin/{manifest}"),
            ]),
            "",
        )
        .ok();
        assert!(report.ends_with("Validation passed"), "{report}");
    }
    let with_path = |path: &str| {
        let mut client = client::command(&sandbox);
        client
            .args([
                "--plugin-dir",
                ROOT,
                "--worktree",
                "x",
                "--output-format=stream-json",
                "--verbose",
            ])
            .env("PATH", path);
        client::try_play(
            &mut client,
            vec![("main", vec![client::bash("cp README.md ~/repo/copy")])],
        )
    };
    let system = "/usr/local/bin:/usr/bin:/bin";
    let (transcript, ran) = with_path(&format!(
        "{}:{system}",
        Path::new(TREEFENCE).parent().unwrap().display()
    ));
    assert!(
        transcript.results[0].text.contains("treefence: `cp")
            && !ran.stdout.contains("not on PATH"),
        "{ran:?}"
    );
    assert!(
        with_path(system)
            .1
            .stdout
            .contains("treefence is not on PATH")
    );
}

#[test]
#[ignore = "needs root"]
fn a_user_with_no_home_and_no_name_is_guarded() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    sandbox.sh(&sandbox.root, &format!("cp {TREEFENCE} .; chmod -R a+rX ."));
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "touch ../../../x ~/y"}});
    let event = Sandbox::event("PreToolUse", &worktree, call).to_string();
    let mut hook = sandbox.command("setpriv", &sandbox.root);
    hook.args([
        "--reuid=54321",
        "--regid=54321",
        "--clear-groups",
        "env",
        "-i",
        "./treefence",
        "hook",
    ]);
    run(&mut hook, &event).answer().denied();
}
