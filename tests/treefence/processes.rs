//! Processes of several checkouts. No `pkill` or `killall` that runs here could end one.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::support::fixture::{Bystander, script};
use crate::support::{Answer, Sandbox, system};

#[test]
fn a_pkill_that_reaches_another_checkout_is_refused_with_the_agents_own_matches() {
    if system::lacks("pgrep", "command -v pgrep") {
        return;
    }
    let sandbox = Sandbox::new();
    let (mine, other) = (sandbox.worktree("mine"), sandbox.worktree("other"));
    let own = Bystander::at(&mine.join("src"));
    let _outside = Bystander::at(&sandbox.tmp);
    let broad = [
        "pkill sleep",
        "pkill -9 -f 'sleep 600' || true",
        "pkill -STOP -ex sleep",
        "pkill --signal TERM --ignore-case SLEEP",
        "name=sleep; sudo pkill -int $name",
        "sh -c 'killall -q nothing sleep'",
        "killall -s KILL /bin/sleep",
        "killall -KILL -r '^sle+p'",
        "kill -9 $(pgrep -x sleep) $(pgrep nothing)",
        "pgrep -f 'sleep 600' | xargs -r kill",
        "for id in $(pgrep sleep); do echo $id; kill $id; done",
    ];
    for command in broad {
        assert_eq!(sandbox.bash(&mine, command), Answer::Pass, "{command}");
    }
    for folder in [&sandbox.main, &other] {
        let foreign = Bystander::at(folder);
        for command in broad {
            let refusal = sandbox.bash(&mine, command).denied();
            assert!(
                refusal.contains(&format!("process {}", foreign.pid()))
                    && refusal.contains(&format!("`kill {}`", own.pid())),
                "{command}: {refusal}"
            );
        }
        fs::write(mine.join("own.pid"), format!("{}\n", own.pid())).unwrap();
        fs::write(mine.join("their.pid"), format!("{}\n", foreign.pid())).unwrap();
        let refusal = sandbox.bash(&mine, "pkill -F their.pid").denied();
        assert!(refusal.contains("None of the matching"), "{refusal}");
        for command in [
            "pkill -F own.pid",
            "pkill -0 sleep",
            "pkill -x slee",
            "pkill -P $$ sleep",
            "killall slee s.eep",
            "killall -l",
            "pgrep sleep",
            "sleep 1 & pgrep sleep; kill $!",
            "kill -0 $(pgrep sleep)",
            "sleep 1 & id=$!; echo \"running: $(pgrep sleep)\"; kill $id",
            "for id in $(pgrep sleep); do [ /proc/$id/cwd -ef . ] && kill $id; done",
            "for id in $(pgrep sleep); do [ $(readlink /proc/$id/cwd) = $PWD ] && kill $id; done",
        ] {
            assert_eq!(sandbox.bash(&mine, command), Answer::Pass, "{command}");
        }
        assert_eq!(sandbox.bash(&sandbox.main, "pkill sleep"), Answer::Pass);
    }
}

#[test]
fn only_such_a_command_asks_for_processes_and_a_failure_refuses_it() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("mine");
    script(sandbox.tmp.join("pgrep"), "exit 3");
    let judge = |command: &str| {
        let call = serde_json::json!({"tool_name": "Bash", "tool_input": {"command": command}});
        let ran = sandbox.send("PreToolUse", &worktree, call, |hook| {
            hook.env("PATH", &sandbox.tmp)
        });
        ran.answer()
    };
    assert_eq!(judge("echo pkill sleep"), Answer::Pass);
    assert!(judge("pkill sleep").denied().contains("`pgrep` failed"));
}

#[test]
fn a_removal_names_the_processes_that_it_leaves_running() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.create("feat");
    let servers = [
        Bystander::at(&worktree),
        Bystander::at(&worktree.join("src")),
    ];
    let refused = sandbox.treefence(&sandbox.main, &["remove", "feat"]);
    assert!(refused.stderr.contains("--stop"), "{refused:?}");
    let said = sandbox
        .treefence(&sandbox.main, &["remove", "--force", "feat"])
        .ok();
    for server in &servers {
        assert!(
            said.contains(&format!("sleep ({})", server.pid())),
            "{said}"
        );
    }
}

#[test]
fn stop_ends_the_worktrees_processes_and_no_others() {
    let sandbox = Sandbox::new();
    let (worktree, other) = (sandbox.create("feat"), sandbox.create("feat2"));
    let start = |folder, trap| {
        let mut child = Command::new("sh")
            .args(["-c", &format!("trap {trap} TERM; echo; exec sleep 60")])
            .current_dir(folder)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        BufReader::new(child.stdout.take().unwrap()).lines().next();
        child
    };
    let mut inside = [start(&worktree, "-"), start(&worktree, "''")];
    let mut neighbour = start(&other, "-");

    sandbox.git(&other, &["worktree", "unlock", "."]);
    sandbox.git(&other, &["worktree", "lock", "."]);
    sandbox
        .treefence(&sandbox.main, &["remove", "--stop", "feat2"])
        .fails_with("locked");

    let from_inside = format!(
        "{} remove --stop feat; echo spared",
        crate::support::TREEFENCE
    );
    let said = sandbox.sh(&worktree, &from_inside);
    assert!(said.ends_with("spared") && !worktree.exists(), "{said}");
    for child in &mut inside {
        assert!(said.contains(&format!("sleep ({})", child.id())), "{said}");
        assert!(!child.wait().unwrap().success());
    }
    assert!(neighbour.try_wait().unwrap().is_none());
    neighbour.kill().and_then(|()| neighbour.wait()).unwrap();
}

#[test]
#[cfg(target_os = "linux")]
fn the_fence_judges_a_pkill_inside_a_script() {
    if system::lacks("pgrep", "command -v pgrep") {
        return;
    }
    let session = crate::support::session::Session::new();
    let (own, mains) = (
        Bystander::at(&session.worktree),
        Bystander::at(&session.sandbox.main),
    );
    let signal = |process: &Bystander| format!("echo {} > pid; pkill -CONT -F pid", process.pid());
    session.passes(&signal(&own));
    assert!(
        session
            .is_stopped(&signal(&mains))
            .contains(&format!("process {}", mains.pid()))
    );
}
