//! Only the agent's own edit takes something out of main's memory, and that can be undone.

use std::collections::BTreeSet;

use super::merging::{LOCAL, TOPIC, remembering};
use crate::support::fixture::{INDEX, column, read};
use crate::support::{Sandbox, write};

const GIT_COMMANDS: [&str; 16] = [
    "git clean -qfdx",
    "git reset -q --hard",
    "git reset -q --hard old",
    "git checkout old -- .",
    "git restore --source old .",
    "git merge -q --no-edit feature",
    "git merge --no-commit --no-ff feature; git merge --abort",
    "git merge --squash feature",
    "git cherry-pick -n feature",
    "git rebase -q feature",
    "git switch -q --detach old",
    "git switch -q --detach feature",
    "git stash -qa",
    "git add -A; git commit -qm all",
    "git sparse-checkout set src",
    "rm -rf .claude/agent-memory .claude/agent-memory-local",
];

/// Adds the branches `old` and `feature`, each with an index of its own.
fn with_branches() -> Sandbox {
    let sandbox = remembering();
    let script = format!(
        "git worktree add -q -b old ../other; cd ../other
        printf -- '- one\\n- ancient\\n' > {INDEX}; git commit -qam old
        git switch -qc feature main; echo '- colleague' >> {INDEX}; git commit -qam feature
        cd ../repo; git worktree remove ../other"
    );
    sandbox.sh(&sandbox.main, &script);
    sandbox
}

impl Sandbox {
    /// Undoes every removal, and returns how many there were.
    pub(super) fn restore_notes(&self) -> usize {
        let list = self
            .treefence(&self.main, &["memory", "restore", "--json"])
            .json();
        let ids = column(&list, "id");
        let starts = ids.iter().map(|id| &id[..8]);
        let args: Vec<_> = ["memory", "restore"].into_iter().chain(starts).collect();
        self.treefence(&self.main, &args).ok();
        ids.len()
    }

    fn lines_in_main(&self) -> BTreeSet<String> {
        self.notes().join("\n").lines().map(str::to_owned).collect()
    }
}

#[test]
fn git_is_not_blocked_by_the_notes_and_changes_nothing_in_main() {
    let sandbox = with_branches();
    let before = sandbox.notes();
    for (number, command) in GIT_COMMANDS.into_iter().enumerate() {
        let id = number.to_string();
        let worktree = sandbox.start_agent(&id, false);
        sandbox.call(&worktree, "echo code > code");
        sandbox.call(&worktree, command);
        assert_eq!(
            sandbox.subagent("SubagentStop", &worktree, &id),
            "",
            "{command}"
        );
        assert_eq!(sandbox.notes(), before, "{command}");
    }
}

#[test]
fn an_append_beside_a_command_that_rewrites_the_note_only_adds() {
    for command in [
        "git checkout old -- .",
        "git -c alias.co=checkout co old -- .",
        "rm -r .claude/agent-memory; mkdir -p .claude/agent-memory/scribe",
        "$(date +sed) -i d $index",
    ] {
        let sandbox = with_branches();
        let worktree = sandbox.start_agent("a1", false);
        sandbox.call(&worktree, &format!("{command}; echo '- new' >> $index"));
        sandbox.subagent("SubagentStop", &worktree, "a1");
        let sorted = sandbox.sh(&sandbox.main, &format!("sort {INDEX}"));
        assert_eq!(sorted, "- new\n- one\n- three\n- two", "{command}");
    }
}

#[test]
fn a_removal_is_kept_privately_and_restored_beside_later_lines() {
    let sandbox = remembering();
    write(sandbox.main.join(LOCAL), b"\xff bytes");
    let worktree = sandbox.start_agent("a1", false);
    sandbox.call(&worktree, "sed -i /three/d $index; rm $topic $local");
    // This merges the edits at a moment when nobody can be told.
    sandbox.call(&worktree, "git stash -q");
    let told = sandbox.subagent("SubagentStop", &worktree, "a1");
    assert_eq!(
        told.matches("treefence memory restore").count(),
        3,
        "{told}"
    );
    assert_eq!(sandbox.notes(), ["- one\n- two\n", "absent", "absent"]);
    let private = "find .git/treefence/memory -name '*.json' -perm 600 | grep -c .";
    assert_eq!(sandbox.sh(&sandbox.main, private), "3");

    write(sandbox.main.join(INDEX), "- zero\n- one\n- two\n");
    assert_eq!(sandbox.restore_notes(), 3);
    assert_eq!(
        sandbox.notes()[..2],
        ["- zero\n- one\n- two\n- three\n", "topic\n"]
    );
    assert_eq!(
        std::fs::read(sandbox.main.join(LOCAL)).unwrap(),
        b"\xff bytes"
    );
    assert_eq!(sandbox.restore_notes(), 0);
    sandbox
        .treefence(&sandbox.main, &["memory", "restore", "../x"])
        .fails_with("no removal");
}

#[test]
fn a_note_outlives_a_clean_that_no_hook_sees() {
    let sandbox = remembering();
    let worktree = sandbox.start_agent("a1", false);
    sandbox.call(&worktree, "echo more >> $topic");
    sandbox.sh(&worktree, "git clean -qfdx");
    sandbox.subagent("SubagentStop", &worktree, "a1");
    assert_eq!(read(sandbox.main.join(TOPIC)), "topic\nmore\n");
}

#[test]
fn git_that_no_hook_sees_goes_ahead_once_the_worktrees_copy_is_deleted() {
    let sandbox = with_branches();
    let (before, worktree) = (sandbox.notes(), sandbox.create("x"));
    sandbox.sh(&worktree, &format!("rm {INDEX}; git rebase -q feature"));
    sandbox
        .treefence(&sandbox.main, &["memory", "collect"])
        .ok();
    assert_eq!(sandbox.notes(), before);
}

#[test]
fn random_git_commands_and_edits_lose_no_line() {
    for seed in 0..16 {
        let mut random = fastrand::Rng::with_seed(seed);
        let sandbox = with_branches();
        let original = sandbox.lines_in_main();
        let worktree = sandbox.start_agent("a1", seed % 3 == 0);
        let mut wanted = original.clone();
        let mut steps = Vec::new();
        for step in 0..12 {
            let note = [INDEX, TOPIC, LOCAL][random.usize(..3)];
            let git = GIT_COMMANDS[random.usize(..GIT_COMMANDS.len())];
            let line = format!("- line {step}");
            let append = format!("mkdir -p $(dirname {note}); echo '{line}' >> {note}");
            let command = match random.u8(..7) {
                0 => {
                    sandbox.sh(&worktree, &format!("({git}) || true"));
                    format!("true # after an unseen {git}")
                }
                1 | 2 => git.to_owned(),
                3 if !wanted.is_empty() => {
                    let victim = wanted
                        .iter()
                        .nth(random.usize(..wanted.len()))
                        .unwrap()
                        .clone();
                    wanted.remove(&victim);
                    format!("sed -i '/^{victim}$/d' {note}")
                }
                4 => {
                    sandbox.sh(&sandbox.main, &append);
                    wanted.insert(line);
                    format!("true # after main got a line in {note}")
                }
                kind => {
                    wanted.insert(line);
                    if kind == 5 {
                        append
                    } else {
                        format!("({git}) || true; {append}")
                    }
                }
            };
            sandbox.try_call(&worktree, &command);
            steps.push(command);
        }
        sandbox.subagent("SubagentStop", &worktree, "a1");
        // A note that waits for its branch is still in the worktree, or in its snapshot.
        let waiting = "cat .git/worktrees/*/treefence/memory.json 2>/dev/null || true";
        let collected = sandbox.treefence(&sandbox.main, &["memory", "collect"]);
        let waiting = if collected.code == 0 {
            String::new()
        } else {
            sandbox.sh(&sandbox.main, waiting)
        };
        let in_main = sandbox.lines_in_main();
        for line in &wanted {
            let is_waiting = !original.contains(line) && waiting.contains(&format!("{line}\\n"));
            assert!(
                in_main.contains(line) || is_waiting,
                "seed {seed}: {line}\n{steps:#?}"
            );
        }
        assert!(
            !in_main.iter().any(|line| line.starts_with("<<<")),
            "seed {seed}"
        );
        sandbox.restore_notes();
        assert!(
            sandbox.lines_in_main().is_superset(&original),
            "seed {seed}\n{steps:#?}"
        );
    }
}
