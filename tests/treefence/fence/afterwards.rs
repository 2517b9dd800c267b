//! With no fence, what changed outside the worktree during a command is reported.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Answer, Sandbox, merged, write};

/// The answer after a call of `command` in `worktree`, during which `meanwhile` happens.
fn call(sandbox: &Sandbox, worktree: &Path, command: &str, meanwhile: impl FnOnce()) -> Answer {
    let call = json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "t1", "duration_ms": 50});
    // File times move in ticks.
    thread::sleep(Duration::from_millis(20));
    assert_eq!(sandbox.ask(worktree, call.clone()), Answer::Pass);
    meanwhile();
    sandbox.hook("PostToolUse", worktree, call).answer()
}

#[test]
fn the_user_hears_of_each_changed_file_once_and_nothing_is_reverted() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    let changing = |script: &'static str| {
        call(&sandbox, &worktree, "make", || {
            _ = sandbox.sh(&sandbox.main, script)
        })
    };
    assert_eq!(
        changing("touch .claude/worktrees/feat/own .git/other"),
        Answer::Pass
    );
    let Answer::Warn(news) = changing("echo x > .env; chmod +x README.md; rm src/app.py") else {
        panic!("nothing was reported")
    };
    assert!(
        news.contains(".env, README.md, the entries of ./src"),
        "{news}"
    );
    assert_eq!(changing("echo y > .env"), Answer::Pass);
    let record = sandbox.log().pop().unwrap();
    assert_eq!(
        (&record["cause"], &record["writes"]),
        (
            &json!("changed while this command ran"),
            &json!([sandbox.main.join(".env")])
        )
    );
    assert_eq!(sandbox.sh(&sandbox.main, "cat .env"), "y");
}

#[test]
fn changes_that_are_accounted_for_are_left_out() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    sandbox.settings("allow = ['*.log']");
    let answer = call(&sandbox, &worktree, "make", || {
        sandbox.sh(&sandbox.main, "touch a.log theirs; rm src/app.py");
        let theirs = json!({"session_id": "other", "tool_name": "Bash", "tool_input": {"command": "touch theirs; rm src/app.py"}});
        sandbox.hook("PostToolUse", &sandbox.main, theirs).ok();
    });
    assert_eq!(answer, Answer::Pass);
}

#[test]
fn a_call_that_was_fully_understood_is_not_checked() {
    let sandbox = Sandbox::new();
    let answer = call(
        &sandbox,
        &sandbox.worktree("feat"),
        "cp README.md a | wc",
        || _ = sandbox.sh(&sandbox.main, "touch x"),
    );
    assert_eq!(answer, Answer::Pass);
}

/// A repository with two worktrees. Main has edits, a stash entry and a hook.
fn busy_repository() -> (Sandbox, PathBuf) {
    let sandbox = Sandbox::new();
    sandbox.sh(
        &sandbox.main,
        "git commit -q --allow-empty -m second; git branch spare HEAD~
         git init -q --bare ../remote; git remote add origin ~/remote
         echo kept >> README.md; git stash -q; echo edit >> README.md
         echo staged >> src/app.py; git add src
         echo 'exit 0' > .git/hooks/pre-push; chmod +x .git/hooks/pre-push",
    );
    sandbox.worktree("other");
    let worktree = sandbox.worktree("feat");
    sandbox.sh(&worktree, "echo new > new; git add new; git commit -qm new");
    (sandbox, worktree)
}

/// What the person and the agent read after a program whose text is `source`, and that does what
/// the shell `script` does.
fn run_program(sandbox: &Sandbox, worktree: &Path, source: &str, script: &str) -> (String, String) {
    write(worktree.join("tool.rb"), source);
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "ruby tool.rb"}, "tool_use_id": "t1"});
    thread::sleep(Duration::from_millis(20));
    assert_eq!(sandbox.ask(worktree, call.clone()), Answer::Pass);
    let response = json!({"tool_response": {"stdout": sandbox.sh(worktree, script)}});
    let reply = sandbox
        .hook("PostToolUse", worktree, merged(call, response))
        .ok();
    let reply: Value = serde_json::from_str(&reply).unwrap_or_default();
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    (
        text(&reply["systemMessage"]),
        text(&reply["hookSpecificOutput"]["additionalContext"]),
    )
}

#[test]
fn each_change_to_shared_git_state_is_undone_by_the_command_that_is_given() {
    let state = "git status -sb; git rev-parse HEAD; git ls-files -s; git stash list
        git rev-parse main worktree-other; git config --local -l | sort
        cat .git/info/exclude .claude/worktrees/*/.git; ls .git/shallow 2>&1 || true
        find .git/hooks -type f -perm -100 ! -name '*.sample' -exec cksum {} +";
    for (script, name) in [
        ("git -C ~/repo commit -qam theirs", "the branch main"),
        ("git -C ~/repo add -A", "what is staged"),
        ("rm ~/repo/.git/index", "what is staged"),
        ("echo x > ~/x; mv ~/x ~/repo/.git/index", "what is staged"),
        ("seq 99 > ~/x; mv ~/x ~/repo/.git/index", "what is staged"),
        ("git -C ~/repo checkout -q spare", "HEAD"),
        ("git -C ~/repo checkout -q --detach", "HEAD"),
        ("git -C ~/repo symbolic-ref HEAD refs/heads/spare", "HEAD"),
        ("git -C ~/repo reset -q HEAD~", "the branch main"),
        ("git -C ~/repo merge -q worktree-feat", "the branch main"),
        (
            "git update-ref refs/heads/main HEAD; git gc -q",
            "the branch main",
        ),
        ("git update-ref -d refs/heads/main", "main (deleted)"),
        (
            "git update-ref refs/heads/worktree-other HEAD",
            "worktree-other",
        ),
        (
            "git update-ref -d refs/heads/worktree-other",
            "worktree-other (deleted)",
        ),
        ("git stash clear", "the stash entry"),
        ("git config core.bare true", "core.bare"),
        ("git config alias.x 'a b'", "alias.x"),
        ("git remote set-url origin elsewhere", "remote.origin.url"),
        ("git config branch.main.remote x", "branch.main.remote"),
        ("echo '[' >> ~/repo/.git/config", ".git/config"),
        (
            "cd ~/repo/.git/hooks; cp pre-push pre-commit",
            "hooks/pre-commit",
        ),
        (
            "echo 'exit 1' > ~/repo/.git/hooks/pre-push",
            "hooks/pre-push",
        ),
        ("rm -r ~/repo/.git/hooks", "hooks/pre-push"),
        ("echo '*.py' >> ~/repo/.git/info/exclude", "info/exclude"),
        ("git rev-parse main > ~/repo/.git/shallow", "shallow"),
        ("rm .git", "feat/.git (deleted)"),
        ("rm ../other/.git", "other/.git (deleted)"),
    ] {
        let (sandbox, worktree) = busy_repository();
        let before = sandbox.sh(&sandbox.main, state);
        let (person, agent) = run_program(&sandbox, &worktree, "", script);
        assert!(person.contains(name), "{script}: {person}");
        assert_eq!(agent, "", "{script}");
        for (_, undo) in person.lines().filter_map(|line| line.split_once(", run: ")) {
            sandbox.sh(&sandbox.tmp, undo);
        }
        assert_eq!(
            sandbox.sh(&sandbox.main, state),
            before,
            "{script}: {person}"
        );
    }
}

#[test]
fn what_cannot_be_read_is_reported_without_an_undo_command() {
    for (script, name) in [
        ("rm index; mkdir index", ".git/index"),
        ("git -C .. add -A; echo '[' >> config", ".git/index"),
        ("rm HEAD; mkdir HEAD", ".git/HEAD"),
    ] {
        let (sandbox, worktree) = busy_repository();
        let (person, _) = run_program(
            &sandbox,
            &worktree,
            "",
            &format!("cd ~/repo/.git; {script}"),
        );
        assert!(person.contains(name), "{script}: {person}");
        let mut undos = person.lines().filter_map(|line| line.split_once(", run: "));
        assert!(
            !undos.any(|(_, undo)| undo.contains(name)),
            "{script}: {person}"
        );
    }
}

#[test]
fn another_spelling_of_the_hooks_path_is_not_reported() {
    let (sandbox, worktree) = busy_repository();
    sandbox.sh(&sandbox.main, "git config core.hooksPath \"$PWD/.husky\"");
    let report = |script| run_program(&sandbox, &worktree, "", script).0;
    assert_eq!(report("git config core.hooksPath .husky"), "");
    assert!(report("git config core.hooksPath other").contains("core.hookspath"));
}

#[test]
fn a_deleted_git_dir_is_reported() {
    let (sandbox, worktree) = busy_repository();
    let (person, _) = run_program(&sandbox, &worktree, "", "rm -rf ~/repo/.git");
    assert!(person.contains(": .git (deleted)"), "{person}");
}

#[test]
fn each_checkouts_own_work_is_not_reported() {
    let (sandbox, worktree) = busy_repository();
    for script in [
        "echo a > a; git add a; git commit -qm a; git push -qu origin HEAD",
        "git branch topic; git branch -D topic spare; git remote add fork ~/remote",
        "echo b > a; git stash -q",
        "git stash pop -q",
        "git gc -q; git pack-refs --all",
        "git worktree add -q scratch; git -C scratch commit -q --allow-empty -m b",
        "git worktree remove scratch; git config core.bare false",
        "git -C ~/repo status",
        "cd ../other; echo c > c; git add c; git commit -qm c; git push -qu origin HEAD",
        "git -C ../other checkout -q --orphan fresh",
        "git -C ~/repo worktree add -q .claude/worktrees/third",
    ] {
        assert_eq!(
            run_program(&sandbox, &worktree, "", script),
            Default::default(),
            "{script}"
        );
    }
}

#[test]
fn git_work_that_the_log_gives_to_the_session_in_main_is_not_reported() {
    let (sandbox, worktree) = busy_repository();
    for command in [
        "git commit -qam mine",
        "git push -qu origin main",
        "git merge -q worktree-feat",
        "git checkout -q spare",
        "git stash drop -q",
        "git config pull.rebase true",
    ] {
        let answer = call(&sandbox, &worktree, "make", || {
            sandbox.sh(&sandbox.main, command);
            let theirs = json!({"session_id": "other", "tool_name": "Bash", "tool_input": {"command": command}});
            sandbox.hook("PostToolUse", &sandbox.main, theirs).ok();
        });
        assert_eq!(answer, Answer::Pass, "{command}");
    }
}

#[test]
fn the_agent_hears_only_of_what_its_command_is_shown_to_have_done() {
    for (source, script, name) in [
        (
            "File.write('../../../out', 1)",
            "touch ~/repo/out",
            ": out.",
        ),
        ("", "touch ~/repo/out; echo wrote ~/repo/out", ": out."),
        (
            "File.delete('../../../src/app.py')",
            "rm ~/repo/src/app.py",
            "entries of ./src",
        ),
        (
            "File.write('../other/out', 1)",
            "touch ../other/out ../other/persons",
            "other/out",
        ),
        ("", "git -C ~/repo commit -m theirs", "the branch main"),
        (
            "`git -C ../other commit -m x`",
            "git -C ../other commit -q --allow-empty -m x",
            "worktree-other",
        ),
        (
            "`git update-ref refs/heads/main HEAD`",
            "git update-ref refs/heads/main HEAD",
            "the branch main",
        ),
        ("`git stash clear`", "git stash clear", "the stash entry"),
        (
            "`git config core.hooksPath x`",
            "git config core.hooksPath x",
            "core.hookspath",
        ),
    ] {
        let (sandbox, worktree) = busy_repository();
        let source = format!("{source}\nFile.write('persons', 1)");
        let script = format!("{script}; touch ~/repo/.claude/persons");
        let (person, agent) = run_program(&sandbox, &worktree, &source, &script);
        assert!(
            agent.contains(name) && !agent.contains("persons"),
            "{script}: {agent}"
        );
        assert!(
            person.contains(name) && person.contains(".claude/persons"),
            "{person}"
        );
        assert!(!person.contains("other/persons"), "{person}");
    }
}

#[test]
fn only_treefences_own_merge_of_notes_is_left_out() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("agent-memory-fix");
    let note = ".claude/agent-memory/scribe/MEMORY.md";
    let answer = call(&sandbox, &worktree, "make", || {
        write(worktree.join(note), "- a note\n");
        let edit = json!({"tool_name": "Write", "tool_input": {"file_path": worktree.join(note)}});
        sandbox.hook("PostToolUse", &worktree, edit).ok();
        assert!(sandbox.main.join(note).exists());
        thread::sleep(Duration::from_millis(20));
        write(
            sandbox.main.join(".claude/agent-memory/scribe/stray.md"),
            "x",
        );
        // A merge with nothing to write excuses nothing.
        sandbox
            .treefence(&sandbox.main, &["memory", "collect"])
            .ok();
    });
    let Answer::Warn(news) = answer else {
        panic!("nothing was reported")
    };
    assert!(
        news.contains("stray.md") && !news.contains("MEMORY.md"),
        "{news}"
    );
}

#[test]
fn a_large_rebuildable_folder_does_not_hide_a_deep_change() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    sandbox.sh(
        &sandbox.main,
        "mkdir -p node_modules src/a/b; cd node_modules; seq 20000 | xargs touch",
    );
    let (person, _) = run_program(&sandbox, &worktree, "", "touch ~/repo/src/a/b/deep");
    assert!(person.contains("src/a/b/deep"), "{person}");
}
