//! Merges that meet a failing git, a kill, an unreadable note or an older snapshot.

use std::fs;

use serde_json::json;

use super::merging::{LOCAL, TOPIC, remembering};
use crate::support::fixture::{INDEX, read, script};
use crate::support::{Sandbox, TREEFENCE, run, write};

/// A `PATH` whose `git` does `fault` in place of run number `step`. The file `count` gets a line
/// for each run.
fn path_with_faulty_git(sandbox: &Sandbox, step: usize, fault: &str) -> String {
    let (bin, count) = (sandbox.root.join("bin"), sandbox.root.join("count"));
    let git = sandbox.sh(&sandbox.root, "command -v git");
    write(&count, "");
    let count = count.display();
    let body = format!(
        "echo >> '{count}'\nif [ $(wc -l < '{count}') -eq {step} ]; then {fault}; fi\nexec '{git}' \"$@\""
    );
    script(bin.join("git"), &body);
    format!("{}:{}", bin.display(), std::env::var("PATH").unwrap())
}

fn git_runs(sandbox: &Sandbox) -> usize {
    read(sandbox.root.join("count")).len()
}

#[test]
fn whichever_git_call_fails_nothing_is_lost() {
    for fault in [
        "echo 'fatal: broken' >&2; exit 128",
        "kill -9 $PPID; exit 1",
    ] {
        for step in 1.. {
            let sandbox = remembering();
            let worktree = sandbox.start_agent("a1", false);
            sandbox.commit(&worktree, "code");
            sandbox.call(&worktree, "sed -i /two/d $index; echo '- seen' >> $index");
            sandbox.sh(
                &worktree,
                &format!("echo '- unseen' >> {LOCAL}; rm {TOPIC}"),
            );
            let path = path_with_faulty_git(&sandbox, step, fault);
            let call = json!({"tool_name": "Bash", "tool_input": {"command": "git stash"}});
            for event in ["PreToolUse", "PostToolUse"] {
                sandbox.send(event, &worktree, call.clone(), |hook| {
                    hook.env("PATH", &path)
                });
            }
            sandbox
                .treefence(&sandbox.main, &["memory", "collect"])
                .ok();
            let expected = ["- one\n- three\n- seen\n", "topic\n", "- local\n- unseen\n"];
            assert_eq!(sandbox.notes(), expected, "{fault} at {step}");
            assert_eq!(sandbox.git(&worktree, &["status", "--porcelain"]), "");
            assert_eq!(sandbox.restore_notes(), 1);
            if git_runs(&sandbox) < step {
                assert!(step > 10);
                break;
            }
        }
    }
}

#[test]
fn the_number_of_git_runs_does_not_grow_with_the_notes() {
    let runs = |notes: usize| {
        let sandbox = remembering();
        let append =
            format!("for n in $(seq {notes}); do echo $RANDOM$PWD | cksum >> {TOPIC}$n; done");
        sandbox.sh(
            &sandbox.main,
            &format!("{append}; git add .; git commit -qm notes; {append}"),
        );
        let path = path_with_faulty_git(&sandbox, 0, "true");
        let send = |event, cwd, fields| {
            sandbox
                .send(event, cwd, fields, |hook| hook.env("PATH", &path))
                .ok()
        };
        let worktree =
            std::path::PathBuf::from(send("WorktreeCreate", &sandbox.main, json!({"name": "x"})));
        sandbox.sh(&worktree, &append);
        let call = json!({"tool_name": "Bash", "tool_input": {"command": "git stash"}});
        send("PreToolUse", &worktree, call.clone());
        send("PostToolUse", &worktree, call);
        run(
            sandbox
                .command(TREEFENCE, &sandbox.main)
                .arg("doctor")
                .env("PATH", &path),
            "",
        );
        assert_eq!(
            read(sandbox.main.join(format!("{TOPIC}{notes}")))
                .lines()
                .count(),
            3
        );
        git_runs(&sandbox)
    };
    assert_eq!(runs(1), runs(30));
}

#[test]
fn a_note_that_cannot_be_read_affects_only_itself() {
    let sandbox = remembering();
    let worktree = sandbox.start_agent("a1", false);
    sandbox.call(&worktree, "echo more | tee -a $index $topic $local");
    // Not even root can read a folder as a file.
    sandbox.sh(&sandbox.main, &format!("rm {TOPIC}; mkdir {TOPIC}"));
    sandbox.sh(&worktree, &format!("echo new > {TOPIC}2; chmod 0 {TOPIC}2"));
    let told = sandbox.subagent("SubagentStop", &worktree, "a1");
    assert!(
        told.contains(&format!("not merged: {TOPIC} cannot be read")),
        "{told}"
    );
    if fs::read(worktree.join(format!("{TOPIC}2"))).is_err() {
        assert!(
            told.contains(&format!("not merged: {TOPIC}2 cannot be read")),
            "{told}"
        );
    }
    assert_eq!(read(worktree.join(TOPIC)), "topic\nmore\n");
    assert!(sandbox.notes()[0].ends_with("more\n") && sandbox.notes()[2].ends_with("more\n"));
    sandbox.sh(&sandbox.main, &format!("chmod 0 {LOCAL}"));
    assert_eq!(read(sandbox.create("next").join(INDEX)), sandbox.notes()[0]);
}

#[test]
fn a_kill_during_a_write_leaves_no_draft_among_mains_notes() {
    let sandbox = remembering();
    let worktree = sandbox.create("x");
    write(
        worktree.join(TOPIC),
        "topic\n".to_owned() + &"more\n".repeat(1000),
    );
    // The kernel ends a process that writes past this limit.
    let collect = format!("(ulimit -c 0 -f 1; '{TREEFENCE}' memory collect) || true");
    sandbox.sh(&sandbox.main, &collect);
    assert_eq!(sandbox.notes()[1], "topic\n");
    let files = sandbox.sh(&sandbox.main, "ls -A .claude/agent-memory/scribe");
    assert_eq!(files, "MEMORY.md\ntopic.md");
    sandbox
        .treefence(&sandbox.main, &["memory", "collect"])
        .ok();
    assert_eq!(sandbox.notes()[1].lines().count(), 1001);
}

#[test]
fn a_snapshot_of_version_0_1_is_still_the_base_of_the_merge() {
    let sandbox = remembering();
    let image = ".claude/agent-memory/scribe/image.bin";
    write(sandbox.main.join(image), b"\xff\x00");
    let worktree = sandbox.create("x");
    write(
        sandbox.main.join(".git/worktrees/x/treefence/memory.json"),
        include_str!("../../stored/memory/snapshot-0.1.json"),
    );
    // Without the base, what a person has deleted since would come back.
    sandbox.sh(
        &sandbox.main,
        &format!("sed -i /three/d {INDEX}; rm {TOPIC} {image}"),
    );
    sandbox.sh(&worktree, &format!("echo '- four' >> {INDEX}"));
    sandbox
        .treefence(&sandbox.main, &["memory", "collect"])
        .ok();
    assert_eq!(
        sandbox.notes(),
        ["- one\n- two\n- four\n", "absent", "- local\n"]
    );
    assert!(!sandbox.main.join(image).exists());
}

#[test]
fn a_file_too_large_to_be_a_note_is_not_taken_for_a_missing_one() {
    let sandbox = remembering();
    let worktree = sandbox.create("agent-a1");
    let large = "line\n".repeat(1 << 20);
    write(worktree.join(TOPIC), &large);
    write(sandbox.main.join(LOCAL), &large);
    write(sandbox.main.join(INDEX), "- refreshed\n");
    assert_eq!(sandbox.create("agent-a1"), worktree);
    assert_eq!(read(worktree.join(INDEX)), "- refreshed\n");
    assert_eq!(read(worktree.join(TOPIC)).len(), large.len());
    assert_eq!(read(worktree.join(LOCAL)), "- local\n");
}

#[test]
fn asking_what_git_ignores_starts_no_monitor() {
    let sandbox = remembering();
    let monitor = sandbox.root.join("monitor");
    script(&monitor, "touch \"$0.ran\"; exit 1");
    let monitor = monitor.to_str().unwrap();
    sandbox.git(&sandbox.main, &["config", "core.fsmonitor", monitor]);
    sandbox.treefence(&sandbox.main, &["doctor"]);
    assert!(!sandbox.root.join("monitor.ran").exists());
    sandbox.git(&sandbox.main, &["check-ignore", LOCAL]);
    assert!(sandbox.root.join("monitor.ran").exists());
}
