//! Memory on its way into a worktree and back.

use std::path::{Path, PathBuf};
use std::{fs, thread};

use serde_json::json;

use crate::support::fixture::{INDEX, column, read};
use crate::support::{Sandbox, run, write};

pub(super) const TOPIC: &str = ".claude/agent-memory/scribe/topic.md";
pub(super) const LOCAL: &str = ".claude/agent-memory-local/scribe/MEMORY.md";

/// Main has committed, uncommitted and ignored memory.
pub(super) fn remembering() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.define("scribe", "memory: project");
    write(sandbox.main.join(INDEX), "- one\n- two\n");
    sandbox.sh(
        &sandbox.main,
        "echo agent-memory-local >> .gitignore && git add . && git commit -qm memory",
    );
    write(sandbox.main.join(INDEX), "- one\n- two\n- three\n");
    write(sandbox.main.join(TOPIC), "topic\n");
    write(sandbox.main.join(LOCAL), "- local\n");
    sandbox
}

impl Sandbox {
    pub(super) fn start_agent(&self, id: &str, is_native: bool) -> PathBuf {
        let name = format!("agent-{id}");
        let worktree = if is_native {
            self.worktree(&name)
        } else {
            self.create(&name)
        };
        self.subagent("SubagentStart", &worktree, id);
        worktree
    }

    /// A Bash call with its two events, in which `$index`, `$topic` and `$local` name the notes.
    /// Returns whether it succeeded.
    pub(super) fn try_call(&self, worktree: &Path, command: &str) -> bool {
        let command = format!("index={INDEX} topic={TOPIC} local={LOCAL}\n{command}");
        let call =
            json!({"tool_name": "Bash", "tool_use_id": "t1", "tool_input": {"command": command}});
        assert_eq!(
            self.hook("PreToolUse", worktree, call.clone()).ok(),
            "",
            "{command}"
        );
        let ran = run(self.command("bash", worktree).args(["-ec", &command]), "");
        self.hook("PostToolUse", worktree, call).ok();
        ran.code == 0
    }

    #[track_caller]
    pub(super) fn call(&self, worktree: &Path, command: &str) {
        assert!(self.try_call(worktree, command), "{command}");
    }

    /// Runs an agent whose `steps` no hook sees, as if a program did them.
    pub(super) fn run_agent(&self, id: &str, is_native: bool, steps: &str) -> (PathBuf, String) {
        let worktree = self.start_agent(id, is_native);
        self.sh(
            &worktree,
            &format!("index={INDEX} topic={TOPIC} local={LOCAL}\n{steps}"),
        );
        let told = self.subagent("SubagentStop", &worktree, id);
        (worktree, told)
    }

    pub(super) fn notes(&self) -> [String; 3] {
        [INDEX, TOPIC, LOCAL]
            .map(|path| fs::read_to_string(self.main.join(path)).unwrap_or("absent".into()))
    }
}

#[test]
fn an_agent_starts_with_mains_memory_and_its_changes_come_home_uncommitted() {
    let sandbox = remembering();
    let head = sandbox.head(&sandbox.main);
    let steps = "grep -q three $index; printf -- '- one\\n- three\\n- four\\n' > $index; rm $topic; echo '- more' >> $local";
    let worktree = sandbox.start_agent("a1", false);
    sandbox.call(&worktree, steps);
    let told = sandbox.subagent("SubagentStop", &worktree, "a1");
    assert_eq!(
        sandbox.notes(),
        ["- one\n- three\n- four\n", "absent", "- local\n- more\n"]
    );
    assert!(
        told.contains(&format!("removed: {INDEX} lost 1 line")),
        "{told}"
    );
    assert!(
        told.contains(&format!("removed: {TOPIC} was deleted")),
        "{told}"
    );
    assert_eq!(
        (worktree.exists(), sandbox.head(&sandbox.main)),
        (false, head)
    );
    assert_eq!(
        sandbox.git(&sandbox.main, &["status", "--porcelain"]),
        format!(" M {INDEX}")
    );
    let worktree = sandbox.start_agent("a2", false);
    sandbox.call(&worktree, "printf -- '- one\\n- two\\n' > $index");
    sandbox.subagent("SubagentStop", &worktree, "a2");
    assert_eq!(sandbox.notes()[0], "- one\n- two\n");
}

#[test]
fn sixteen_agents_at_once_lose_no_entry() {
    let sandbox = &remembering();
    let worktrees: Vec<_> = (0..16)
        .map(|number| sandbox.start_agent(&number.to_string(), number % 4 == 0))
        .collect();
    thread::scope(|scope| {
        for (number, worktree) in worktrees.iter().enumerate() {
            write(
                worktree.join(INDEX),
                read(worktree.join(INDEX)) + &format!("- entry {number}\n"),
            );
            scope.spawn(move || {
                assert_eq!(
                    sandbox.subagent("SubagentStop", worktree, &number.to_string()),
                    ""
                )
            });
        }
    });
    let index = read(sandbox.main.join(INDEX));
    assert!(
        (0..16).all(|number| index.contains(&format!("- entry {number}\n"))),
        "{index}"
    );
    assert_eq!(index.lines().count(), 19);
}

#[test]
fn a_persons_edits_are_kept_and_a_true_conflict_keeps_both_and_says_so() {
    let sandbox = remembering();
    let worktree = sandbox.start_agent("a1", false);
    write(sandbox.main.join(INDEX), "- person's one\r\n- two\r\n");
    sandbox.call(
        &worktree,
        r#"printf -- "- agent's one\n- two\n- three\n- four" > $index; rm $topic"#,
    );
    write(sandbox.main.join(TOPIC), "topic\nperson\n");
    write(sandbox.main.join(LOCAL), b"\xff person");
    write(worktree.join(LOCAL), "agent");
    let told = sandbox.subagent("SubagentStop", &worktree, "a1");
    assert_eq!(
        sandbox.notes()[..2],
        [
            "- person's one\r\n- agent's one\r\n- two\r\n- four\r\n",
            "topic\nperson\n"
        ]
    );
    assert_eq!(
        sandbox.sh(&sandbox.main, &format!("cat {LOCAL}*")),
        "\u{fffd} personagent"
    );
    assert!(
        [INDEX, TOPIC, LOCAL]
            .iter()
            .all(|path| told.contains(&format!("conflict: {path}"))),
        "{told}"
    );
}

#[test]
fn the_branch_still_merges_after_git_add_all() {
    for is_native in [false, true] {
        let sandbox = remembering();
        let steps = "echo '- four' >> $index; echo new > ${topic}2; echo code > code; git add -A; git commit -qm all; \
                     echo '- five' >> $index";
        sandbox.run_agent("a1", is_native, steps);
        sandbox.git(&sandbox.main, &["merge", "-q", "worktree-agent-a1"]);
        assert_eq!(
            sandbox.notes()[0],
            "- one\n- two\n- three\n- four\n- five\n"
        );
        assert_eq!(
            sandbox.sh(&sandbox.main, &format!("cat code {TOPIC}2")),
            "code\nnew"
        );
    }
}

#[test]
fn a_worktree_can_be_rebased_onto_memory_that_main_has_since_committed() {
    let sandbox = remembering();
    let worktree = sandbox.create("session");
    for note in ["seeded", "own"] {
        sandbox.commit(&worktree, note);
        if note == "own" {
            sandbox.subagent("SubagentStart", &worktree, "plain");
            sandbox.sh(&worktree, &format!("echo '- own' >> {INDEX}"));
            sandbox.subagent("SubagentStop", &worktree, "plain");
        }
        sandbox.sh(
            &sandbox.main,
            &format!("echo '- after {note}' >> {INDEX} && git add . && git commit -qm notes"),
        );
        sandbox.call(&worktree, "git rebase -q main");
        assert_eq!(read(worktree.join(INDEX)), sandbox.notes()[0]);
    }
    assert_eq!(
        sandbox.notes()[0],
        "- one\n- two\n- three\n- after seeded\n- own\n- after own\n"
    );
}

#[test]
fn a_switch_there_and_back_deletes_none_of_mains_notes() {
    let sandbox = remembering();
    let worktree = sandbox.start_agent("a1", false);
    sandbox.sh(&sandbox.main, "git add . && git commit -qm notes");
    sandbox.call(
        &worktree,
        "git switch -q --detach main && git switch -q - && echo '- four' >> $index",
    );
    assert_eq!(
        read(worktree.join(INDEX)),
        "- one\n- two\n- three\n- four\n"
    );
    sandbox.subagent("SubagentStop", &worktree, "a1");
    assert_eq!(
        sandbox.notes()[..2],
        ["- one\n- two\n- three\n- four\n", "topic\n"]
    );
}

#[test]
fn a_filter_of_the_repositorys_own_does_not_stage_memory() {
    let sandbox = remembering();
    sandbox.sh(
        &sandbox.main,
        "git config filter.own.clean cat && echo '*.md filter=own' > .git/info/attributes",
    );
    assert_eq!(
        sandbox.git(&sandbox.create("x"), &["status", "--porcelain"]),
        ""
    );
}

#[test]
fn memory_committed_on_purpose_travels_with_the_branch_and_later_edits_wait_for_it() {
    let sandbox = remembering();
    let new = ".claude/agent-memory/scribe/new.md";
    let (_, told) = sandbox.run_agent(
        "a1",
        false,
        &format!("echo first > {new}; git add -f {new}; git commit -qm note; echo second >> {new}"),
    );
    assert!(told.contains("treefence memory collect"), "{told}");
    sandbox.git(&sandbox.main, &["merge", "-q", "worktree-agent-a1"]);
    sandbox
        .treefence(&sandbox.main, &["memory", "collect"])
        .ok();
    assert_eq!(read(sandbox.main.join(new)), "first\nsecond\n");
}

#[test]
fn what_git_does_to_a_worktree_never_deletes_mains_notes() {
    let sandbox = remembering();
    let before = sandbox.notes();
    let accidents = [
        "git reset -q --hard; git checkout -q . || true; git stash -qu; git clean -qfd",
        "git clean -qfdx",
        "git sparse-checkout set src",
        "git update-index --no-skip-worktree $index; git update-index --no-assume-unchanged $index; git restore $index",
        "rm -r .claude; ln -s \"$TMPDIR\" .claude",
        "rm -r \"$PWD\"; mkdir \"$PWD\"",
    ];
    for (number, steps) in accidents.into_iter().enumerate() {
        let (worktree, _) = sandbox.run_agent(&number.to_string(), false, steps);
        sandbox.try_remove(&worktree).ok();
        assert_eq!(sandbox.notes(), before, "{steps}");
    }
    sandbox.run_agent(
        "wiped",
        false,
        "git clean -qfdx; mkdir -p $(dirname $local); echo '- anew' > $local",
    );
    assert_eq!(sandbox.notes()[2], "- local\n- anew\n");
}

#[test]
fn a_second_stop_does_not_bring_back_what_a_person_has_since_deleted() {
    let sandbox = remembering();
    let (worktree, _) = sandbox.run_agent("a1", false, "echo '- wrong' >> $index; touch code");
    write(sandbox.main.join(INDEX), "- one\n");
    sandbox.sh(&worktree, &format!("echo '- right' >> {INDEX}"));
    sandbox.subagent("SubagentStop", &worktree, "a1");
    assert_eq!(sandbox.notes()[0], "- one\n- right\n");
}

#[test]
fn every_kind_of_removal_brings_memory_home_first_and_a_reused_worktree_gets_the_latest() {
    let sandbox = remembering();
    let [by_client, by_person, _] = ["client", "person", "prune"].map(|name| {
        let worktree = sandbox.create(name);
        sandbox.sh(&worktree, &format!("echo '- {name}' >> {LOCAL}"));
        worktree
    });
    sandbox.try_remove(&by_client).ok();
    assert_eq!(
        read(sandbox.create("person").join(LOCAL)),
        "- local\n- client\n- person\n"
    );
    sandbox.sh(&by_person, &format!("echo '- again' >> {LOCAL}"));
    sandbox.treefence(&sandbox.main, &["remove", "person"]).ok();
    sandbox.treefence(&sandbox.main, &["prune"]).ok();
    assert_eq!(
        sandbox.notes()[2],
        "- local\n- client\n- person\n- again\n- prune\n"
    );
    assert_eq!(
        sandbox.list(),
        json!({"worktrees": [], "overlaps": [], "rescues": []})
    );
}

#[test]
fn the_notes_of_an_agent_that_never_stops_properly_come_home_all_the_same() {
    let sandbox = remembering();
    let [ours, native] = [("ours", false), ("native", true)].map(|(id, is_native)| {
        let worktree = sandbox.start_agent(id, is_native);
        let command = format!("echo '- {id}' >> {INDEX}");
        sandbox.sh(&worktree, &command);
        sandbox
            .hook(
                "PostToolUse",
                &worktree,
                json!({"tool_name": "Bash", "tool_input": {"command": command}}),
            )
            .ok();
        worktree
    });
    assert_eq!(sandbox.notes()[0], "- one\n- two\n- three\n- native\n");
    sandbox
        .hook("SessionStart", &sandbox.main, json!({"source": "startup"}))
        .ok();
    assert_eq!(
        sandbox.notes()[0],
        "- one\n- two\n- three\n- native\n- ours\n"
    );
    assert!(ours.exists() && native.exists());
}

#[test]
fn an_unfit_note_stays_behind_and_is_not_lost() {
    for is_native in [false, true] {
        let sandbox = remembering();
        let token = format!("ghp_{}", "a1B2c3".repeat(6));
        let steps = format!(
            "echo \"- see $PWD/src/app.py\" >> $index; echo {token} > ${{topic}}2; echo fine > ${{topic}}3"
        );
        let (worktree, told) = sandbox.run_agent("a1", is_native, &steps);
        assert!(
            told.contains("write `src/app.py` instead")
                && told.contains("GitHub token")
                && !told.contains(&token),
            "{told}"
        );
        assert_eq!(sandbox.notes()[0], "- one\n- two\n- three\n");
        assert_eq!(sandbox.sh(&sandbox.main, &format!("cat {TOPIC}?")), "fine");
        assert_eq!(
            sandbox
                .treefence(&sandbox.main, &["memory", "collect"])
                .code,
            1
        );
        assert!(worktree.exists());
        let list = sandbox.list();
        assert_eq!(
            (
                column(&list["worktrees"], "state"),
                column(&list["rescues"], "id").len()
            ),
            (vec!["changed"], usize::from(is_native))
        );
    }
}

#[test]
fn a_persons_own_worktree_keeps_its_memory_until_it_is_collected() {
    let sandbox = remembering();
    sandbox.sh(&sandbox.main, "git worktree add -q ../mine");
    let mine = sandbox.home.join("mine");
    sandbox.subagent("SubagentStart", &mine, "a1");
    sandbox.sh(&mine, &format!("echo '- mine' >> {INDEX}"));
    sandbox.subagent("SubagentStop", &mine, "a1");
    assert_eq!(
        sandbox.git(&mine, &["status", "--porcelain", "--ignored"]),
        format!(" M {INDEX}")
    );
    let is_stranded = || {
        column(
            &sandbox.treefence(&mine, &["memory", "--json"]).json()["findings"],
            "kind",
        )
        .contains(&"stranded")
    };
    assert!(is_stranded());
    assert!(
        sandbox
            .treefence(&sandbox.main, &["memory", "collect"])
            .ok()
            .contains(INDEX)
    );
    assert_eq!(sandbox.notes()[0], "- one\n- two\n- three\n- mine\n");
    assert!(!is_stranded());
}

#[test]
fn ignored_memory_is_suggested_for_the_include_list_until_it_is_there() {
    let sandbox = remembering();
    let is_suggested = || {
        sandbox
            .treefence(&sandbox.main, &["doctor"])
            .stdout
            .contains("Add .claude/agent-memory-local/ to")
    };
    assert!(is_suggested());
    write(
        sandbox.main.join(".worktreeinclude"),
        ".claude/agent-memory-local/",
    );
    assert!(!is_suggested());
}

#[test]
fn an_edit_of_a_committed_note_stays_off_the_branch() {
    let sandbox = remembering();
    sandbox.sh(&sandbox.main, "git add . && git commit -qm notes");
    let session = sandbox.create("session");
    sandbox.call(&session, "echo more >> $topic");
    let agent = sandbox.start_agent("a1", false);
    sandbox.sh(&agent, &format!("echo more >> {TOPIC}"));
    for worktree in [session, agent] {
        assert_eq!(sandbox.git(&worktree, &["status", "--porcelain"]), "");
    }
}
