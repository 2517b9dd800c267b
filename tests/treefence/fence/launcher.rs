//! The prelude in `CLAUDE_ENV_FILE`, in shells that are started as the client starts them.

use std::io::{Read, Write};
use std::process::Stdio;
use std::{fs, thread};

use serde_json::json;

use crate::support::session::Session;
use crate::support::{Sandbox, TREEFENCE, run, system};

const LEAK: &str = "touch ~/repo/x";

fn can_leak(session: &Session) -> bool {
    let ran = session.unread(&format!("{LEAK}\n")).ran;
    assert!(ran.code != 0 || ran.stderr.is_empty(), "{ran:?}");
    fs::remove_file(session.sandbox.main.join("x")).is_ok()
}

fn behaves_as_usual(shell: &'static str) {
    // What comes before our prelude decides how the shell is started again.
    for before in [
        "",
        "count=$((count + 1)); echo >> $TMPDIR/runs; twice() { echo $1$1; }\nalias said=echo\n",
    ] {
        let mut session = Session::new();
        session.shell = shell;
        // Twice, as after a double install.
        session.prelude = format!("{before}{0}{0}", session.prelude);
        let stderr = session
            .call("echo x > \"$(echo ~/repo/x | rev | rev)\"")
            .ran
            .stderr;
        assert!(stderr.to_lowercase().contains("read-only"), "{stderr}");

        session.announce(
            &session.worktree,
            "cat; echo once >> ran; cd src",
            json!({}),
        );
        let mut command = session.shell_for(&session.worktree, "cat; echo once >> ran; cd src");
        assert_eq!(run(&mut command, "input").ok(), "input");
        assert_eq!(
            session.sandbox.sh(&session.worktree, "cat ran $TMPDIR/cwd"),
            format!("once\n{}/src", session.worktree.display())
        );
        assert_eq!(session.call("exit 42").ran.code, 42);
        assert_eq!(session.call("yes | head -n 1").ran.stderr, "");
        assert_eq!(
            session
                .call("echo ${ZSH_VERSION:+zsh}${BASH_VERSION:+bash}")
                .ran
                .ok(),
            shell
        );
        if !before.is_empty() {
            assert_eq!(
                session.call("twice $count; alias said >/dev/null").ran.ok(),
                "11"
            );
            assert_eq!(
                session
                    .sandbox
                    .sh(&session.worktree, "wc -l < $TMPDIR/runs"),
                "6"
            );
        }
    }
}

#[test]
fn bash_behaves_as_it_would_without_it() {
    behaves_as_usual("bash");
}

#[test]
fn zsh_behaves_as_it_would_without_it() {
    if system::lacks_zsh() {
        return;
    }
    behaves_as_usual("zsh");
}

#[test]
fn a_command_that_the_person_types_is_not_fenced() {
    let session = Session::new();
    let command = session.hidden(&format!("{LEAK}\n"));
    let typed = || run(&mut session.shell_for(&session.worktree, &command), "").code;
    session.announce(&session.worktree, "make", json!({}));
    assert_eq!(typed(), 0);
    // The agent asks for the same command, and the person declines it.
    session.announce(&session.worktree, &command, json!({}));
    session
        .sandbox
        .hook("Stop", &session.worktree, json!({}))
        .ok();
    assert_eq!(typed(), 0);
    let pause = format!("{TREEFENCE} pause");
    run(&mut session.shell_for(&session.worktree, &pause), "").ok();
}

#[test]
fn no_program_takes_a_call_out_of_the_fence_unless_the_settings_say_so() {
    let session = Session::new();
    session.sandbox.settings("unfenced = ['deploy --now']");
    let leak = session.hidden(&format!("{LEAK}\n"));
    for (command, runs_outside) in [
        ("ln README.md hard", false),
        ("pnpm --version", false),
        ("sudo -n true", false),
        ("./deploy --later", false),
        ("./deploy --now", true),
    ] {
        let ran = session
            .call(&format!("[ -d missing ] && {command}; {leak}"))
            .ran;
        assert_eq!(ran.code == 0, runs_outside, "{command}");
    }
}

#[test]
fn each_way_of_lifting_it_leaves_commands_running_quietly() {
    let lifts: [fn(&Sandbox); 5] = [
        |sandbox| sandbox.settings("fence = false"),
        |sandbox| sandbox.settings("mode = 'warn'"),
        |sandbox| _ = sandbox.treefence(&sandbox.main, &["pause"]).ok(),
        |sandbox| fs::remove_dir_all(sandbox.state().join("lib")).unwrap(),
        |sandbox| fs::remove_dir_all(sandbox.state()).unwrap(),
    ];
    for lift in lifts {
        let session = Session::new();
        assert!(!can_leak(&session));
        lift(&session.sandbox);
        assert!(can_leak(&session));
    }
}

#[test]
fn a_pause_and_its_end_apply_within_a_running_call() {
    let session = Session::new();
    let (sandbox, worktree) = (&session.sandbox, &session.worktree);
    let script = "for step in a b c; do read -r; touch ~/repo/$step || true; echo; done\n";
    let command = session.hidden(script);
    session.announce(worktree, &command, json!({}));
    let mut shell = session.shell_for(worktree, &command);
    let pipe = Stdio::piped;
    let mut shell = shell
        .stdin(pipe())
        .stdout(pipe())
        .stderr(pipe())
        .spawn()
        .unwrap();
    for change in ["--version", "pause", "resume"] {
        sandbox.treefence(worktree, &[change]).ok();
        writeln!(shell.stdin.as_mut().unwrap()).unwrap();
        shell.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    }
    shell.wait().unwrap();
    assert_eq!(
        sandbox.git(&sandbox.main, &["status", "--porcelain"]),
        "?? b"
    );
}

#[test]
fn an_upgrade_or_a_lost_library_makes_no_noise() {
    let session = Session::new();
    let library = session.sandbox.state().join("lib");
    // A new version finds no file of its own in the folder.
    session.sandbox.sh(&library, "rm *");
    assert!(!can_leak(&session));
    let script = "until [ ! -e \"$LD_PRELOAD\" ]; do :; done; ls > /dev/null\n";
    let command = session.hidden(&format!("echo > started\n{script}"));
    session.announce(&session.worktree, &command, json!({}));
    let mut shell = session.shell_for(&session.worktree, &command);
    thread::scope(|scope| {
        let running = scope.spawn(|| run(&mut shell, ""));
        let started = session.worktree.join("started");
        let script = format!(
            "until [ -e '{}' ]; do sleep 0.01; done; rm *",
            started.display()
        );
        session.sandbox.sh(&library, &script);
        let ran = running.join().unwrap();
        assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
    });
}

#[test]
fn a_state_folder_that_cannot_hold_the_library_gives_way_to_another() {
    let sandbox = Sandbox::new();
    fs::create_dir_all(sandbox.state()).unwrap();
    fs::write(sandbox.state().join("lib"), "in the way").unwrap();
    let session = Session::start(sandbox, |command| command);
    assert!(
        session
            .passes("echo $LD_PRELOAD")
            .starts_with(session.sandbox.tmp.to_str().unwrap())
    );
    assert!(!can_leak(&session));
}

#[test]
fn a_noexec_folder_is_passed_over() {
    if system::lacks("user namespaces", "unshare -rm true") {
        return;
    }
    let sandbox = Sandbox::new();
    let event = Sandbox::event("SessionStart", &sandbox.main, json!({}));
    let script = format!(
        "mkdir $XDG_STATE_HOME; mount -t tmpfs -o noexec none $XDG_STATE_HOME
         CLAUDE_ENV_FILE=~/env.sh {TREEFENCE} hook; cat ~/env.sh"
    );
    let mut unshare = sandbox.command("unshare", &sandbox.main);
    let prelude = run(
        unshare.args(["-rm", "sh", "-ec", &script]),
        &event.to_string(),
    )
    .ok();
    assert!(
        prelude.contains(&format!("--shell {}/treefence-0", sandbox.tmp.display())),
        "{prelude}"
    );
}

#[test]
fn a_client_that_sources_the_file_runs_its_command_once_and_is_checked_afterwards() {
    let mut session = Session::new();
    session.prelude = "echo before; . $TMPDIR/env.sh".into();
    let called = session.unread(&format!("{LEAK}; echo after\n"));
    assert!(
        format!("{}{}", called.for_person, called.for_agent).contains("x"),
        "{called:?}"
    );
    assert_eq!(called.ran.ok(), "before\nafter");
}
