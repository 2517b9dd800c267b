//! The prelude in `CLAUDE_ENV_FILE`, in shells that are started as the client starts them.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::support::{Answer, Ran, Sandbox, TREEFENCE, run, write};

struct Session {
    sandbox: Sandbox,
    worktree: PathBuf,
    line: String,
}

impl Session {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        let worktree = sandbox.worktree("feat");
        let (file, binary) = (
            sandbox.tmp.join("env.sh"),
            sandbox.home.join("it's here/treefence"),
        );
        sandbox.sh(
            &sandbox.home,
            &format!("mkdir \"it's here\"; cp {TREEFENCE} \"it's here\""),
        );
        let event = Sandbox::event("SessionStart", &worktree, json!({})).to_string();
        // Twice, as after a double install.
        for _ in 0..2 {
            run(
                sandbox
                    .command(&binary, &worktree)
                    .arg("hook")
                    .env("CLAUDE_ENV_FILE", &file),
                &event,
            )
            .ok();
        }
        Self {
            line: fs::read_to_string(file).unwrap(),
            sandbox,
            worktree,
        }
    }

    fn shell(&self, shell: &str, cwd: &Path, command: &str, stdin: &str) -> Ran {
        let string = format!(
            "true && {}\n: && eval {} && pwd -P >| $TMPDIR/cwd",
            self.line.trim(),
            shell_words::quote(command)
        );
        run(
            self.sandbox
                .command(shell, cwd)
                .args(["-c", &string])
                .env("CLAUDE_CODE_SESSION_ID", "session-1"),
            stdin,
        )
    }

    fn can_write(&self, path: &str) -> bool {
        self.shell("bash", &self.worktree, &format!("touch {path}"), "")
            .code
            == 0
    }
}

#[test]
#[ignore = "needs user namespaces"]
fn protected_places_are_read_only_and_the_rest_is_not() {
    let session = Session::new();
    let sandbox = &session.sandbox;
    sandbox.worktree("other");
    sandbox.sh(
        &sandbox.main,
        "git worktree add -q ~/beside; mkdir -p node_modules reports ~/.ssh $XDG_CONFIG_HOME/treefence",
    );
    let add = "git worktree add -q ../scratch";
    assert_eq!(sandbox.bash(&session.worktree, add), Answer::Pass);
    session.shell("bash", &session.worktree, add, "").ok();
    let closed = [
        "~/repo/README.md",
        "../other/a",
        "~/beside/a",
        "~/repo/.git/hooks/a",
        "$XDG_STATE_HOME/treefence/a",
        "$XDG_CONFIG_HOME/treefence/a",
    ];
    let by_settings = ["~/repo/node_modules/a", "~/repo/reports/a"];
    closed
        .iter()
        .chain(&by_settings)
        .for_each(|path| assert!(!session.can_write(path), "{path}"));
    [
        "a",
        "../scratch/a",
        "~/a",
        "~/.ssh/a",
        "$TMPDIR/a",
        "~/repo/.git/a",
    ]
    .iter()
    .for_each(|path| assert!(session.can_write(path), "{path}"));

    sandbox.settings("allow = ['/reports/*']\nprotect = ['~/.ssh']");
    write(
        sandbox.main.join(".claude/settings.json"),
        r#"{"worktree": {"symlinkDirectories": ["node_modules"]}}"#,
    );
    by_settings
        .iter()
        .for_each(|path| assert!(session.can_write(path), "{path}"));
    closed
        .iter()
        .chain(&["~/.ssh/a"])
        .for_each(|path| assert!(!session.can_write(path), "{path}"));

    sandbox.settings("allow = ['*.log']");
    assert!(
        session.can_write("~/repo/src/a.log")
            && !session.can_write("../other/a")
            && !session.can_write("~/repo/.claude/treefence.toml")
    );
}

#[test]
#[ignore = "needs user namespaces and zsh"]
fn the_shell_behaves_as_it_would_without_it() {
    let session = Session::new();
    for shell in ["bash", "zsh"] {
        let fenced = |command, stdin| session.shell(shell, &session.worktree, command, stdin);
        assert!(
            fenced("touch ~/repo/x", "").stderr.contains("Read-only"),
            "{shell}"
        );
        assert_eq!(
            fenced("cat; echo once >> ran; cd src", "input").ok(),
            "input"
        );
        assert_eq!(
            session
                .sandbox
                .sh(&session.worktree, "cat ran $TMPDIR/cwd; rm ran"),
            format!("once\n{}/src", session.worktree.display())
        );
        assert_eq!(
            (fenced("exit 42", "").code, fenced("kill -TERM $$", "").code),
            (42, -1)
        );
        assert_eq!(fenced("yes | head -n 1", "").stderr, "");
        assert_eq!(
            fenced("echo ${ZSH_VERSION:+zsh}${BASH_VERSION:+bash}", "").ok(),
            shell
        );
        assert_eq!(
            session
                .shell(
                    shell,
                    &session.sandbox.main,
                    "touch y; echo ${TREEFENCE_SHELL-untouched}",
                    ""
                )
                .ok(),
            "untouched"
        );
    }
}

#[test]
#[ignore = "needs user namespaces"]
fn each_way_of_lifting_it_leaves_commands_running() {
    let lifts: [fn(&Session); 5] = [
        |session| session.sandbox.settings("fence = false"),
        |session| session.sandbox.settings("mode = 'warn'"),
        |session| {
            _ = session
                .sandbox
                .treefence(&session.worktree, &["pause"])
                .ok()
        },
        |session| {
            _ = ["install", "uninstall"]
                .map(|step| session.sandbox.treefence(&session.worktree, &[step]).ok())
        },
        |session| fs::remove_dir_all(session.sandbox.home.join("it's here")).unwrap(),
    ];
    for lift in lifts {
        let session = Session::new();
        assert!(!session.can_write("~/repo/x"));
        lift(&session);
        assert!(session.can_write("~/repo/x"));
    }
}

#[test]
#[ignore = "needs user namespaces"]
fn a_client_that_sources_the_file_runs_its_command_once() {
    let session = Session::new();
    assert_eq!(
        session.sandbox.sh(
            &session.worktree,
            "echo before; . $TMPDIR/env.sh; echo after"
        ),
        "before\nafter"
    );
}

#[test]
#[ignore = "needs user namespaces"]
fn only_what_the_table_or_the_settings_name_runs_outside() {
    let session = Session::new();
    session.sandbox.settings("unfenced = ['deploy --now']");
    for (command, runs_outside) in [
        ("ln README.md hard", true),
        ("cp -al src linked", true),
        ("sudo -n true", true),
        ("env pnpm -r install", true),
        ("uv pip install x", true),
        ("./deploy --now", true),
        ("./deploy --later", false),
        ("ln -sf a b", false),
        ("pnpm test", false),
        ("echo sudo", false),
    ] {
        let command = format!("[ -w ~/repo ] && exit; {command}; exit 1");
        assert_eq!(
            session.sandbox.bash(&session.worktree, &command),
            Answer::Pass
        );
        assert_eq!(
            session.shell("bash", &session.worktree, &command, "").code == 0,
            runs_outside,
            "{command}"
        );
    }
}

#[test]
#[ignore = "needs user namespaces"]
fn the_check_afterwards_is_skipped_only_where_the_fence_is_certain() {
    for is_sandboxed in [false, true] {
        let session = Session::new();
        let (sandbox, worktree) = (&session.sandbox, &session.worktree);
        write(
            sandbox.claude_config().join("settings.json"),
            json!({"sandbox": {"enabled": is_sandboxed}}).to_string(),
        );
        sandbox.hook("SessionStart", worktree, json!({})).ok();
        assert!(session.can_write("own"));
        let call =
            json!({"tool_name": "Bash", "tool_input": {"command": "make"}, "duration_ms": 60_000});
        assert_eq!(
            sandbox.hook("PostToolUse", worktree, call).answer() != Answer::Pass,
            is_sandboxed
        );
    }
}

#[test]
#[ignore = "needs user namespaces"]
fn run_fences_a_command_by_hand() {
    let sandbox = Sandbox::new();
    let ran = sandbox.treefence(
        &sandbox.worktree("feat"),
        &[
            "run",
            "--",
            "sh",
            "-c",
            "touch own && ! touch ~/repo/x && exit 7",
        ],
    );
    assert_eq!(ran.code, 7, "{ran:?}");
    assert!(
        sandbox
            .treefence(&sandbox.main, &["run", "true"])
            .stderr
            .contains("in none")
    );
    sandbox.treefence(&sandbox.main, &["install"]).ok();
    assert!(
        sandbox
            .treefence(&sandbox.main, &["doctor"])
            .ok()
            .contains("The fence is in force")
    );
}
