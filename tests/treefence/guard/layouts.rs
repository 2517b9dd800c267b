//! Finding the checkouts, however they are laid out.

use std::path::Path;

use serde_json::json;

use crate::support::{Answer, Sandbox, TREEFENCE, run};

/// From `cwd`, a write into `protected` is stopped, and one into `own` is not.
#[track_caller]
fn assert_guarded(sandbox: &Sandbox, cwd: &Path, own: &Path, protected: &Path) {
    let touch = |folder: &Path| {
        let command = format!("touch {}/new", shell_words::quote(folder.to_str().unwrap()));
        sandbox.ask(
            cwd,
            json!({"agent_id": "a1", "tool_name": "Bash", "tool_input": {"command": command}}),
        )
    };
    assert_eq!(touch(own), Answer::Pass);
    assert_eq!(touch(&sandbox.tmp), Answer::Pass);
    touch(protected).denied();
}

#[test]
fn worktrees_inside_and_beside_main_guard_each_other() {
    let sandbox = Sandbox::new();
    let (inside, beside) = (sandbox.worktree("設計"), sandbox.home.join("two words"));
    sandbox.git(
        &sandbox.main,
        &[
            "worktree",
            "add",
            "-q",
            "--detach",
            beside.to_str().unwrap(),
        ],
    );
    for (own, other) in [(&inside, &beside), (&beside, &inside)] {
        assert_guarded(&sandbox, &own.join("src"), own, other);
        assert_guarded(&sandbox, own, own, &sandbox.main);
    }
}

#[test]
fn an_agent_in_main_or_outside_git_is_left_alone() {
    let sandbox = Sandbox::new();
    let command = format!(
        "rm -rf {} ~/repo; git config core.bare true",
        sandbox.worktree("feat").display()
    );
    assert_eq!(sandbox.bash(&sandbox.main, &command), Answer::Pass);
    assert_eq!(sandbox.bash(&sandbox.tmp, &command), Answer::Pass);
}

#[test]
fn the_project_variable_decides_nothing() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    let ask = |cwd: &Path, project: &Path, command: &str| {
        let event = Sandbox::event(
            "PreToolUse",
            cwd,
            json!({"tool_name": "Bash", "tool_input": {"command": command}}),
        );
        run(
            sandbox
                .command(TREEFENCE, project)
                .arg("hook")
                .env("CLAUDE_PROJECT_DIR", project),
            &event.to_string(),
        )
        .answer()
    };
    ask(&worktree, &worktree, "touch ~/repo/x").denied();
    assert_eq!(
        ask(&sandbox.main, &worktree, "touch ~/repo/x"),
        Answer::Pass
    );
    assert_eq!(
        ask(
            &worktree,
            &sandbox.main,
            "touch \"./$CLAUDE_PROJECT_DIR/x\"; cd \"$CLAUDE_PROJECT_DIR\"; touch x"
        ),
        Answer::Pass
    );
}

#[test]
fn relative_git_dirs_and_linked_spellings_are_followed() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    sandbox.sh(
        &worktree,
        "echo 'gitdir: ../../../.git/worktrees/feat' > .git; git status -s; ln -s ~ $TMPDIR/alias",
    );
    let alias = sandbox.tmp.join("alias/repo");
    assert_guarded(
        &sandbox,
        &alias.join(".claude/worktrees/feat"),
        &worktree,
        &sandbox.main,
    );
    assert_guarded(
        &sandbox,
        &worktree,
        &alias.join(".claude/worktrees/feat"),
        &alias,
    );
}

#[test]
fn a_bare_repository_has_siblings_but_no_main() {
    for set_up in [
        "git clone -q --bare ~/repo .git",
        "git clone -q --bare ~/repo .bare; echo 'gitdir: .bare' > .git",
    ] {
        let sandbox = Sandbox::new();
        let top = sandbox.home.join("project");
        sandbox.sh(
            &sandbox.home,
            &format!(
                "mkdir project; cd project; {set_up}; git worktree add -q a; git worktree add -q b"
            ),
        );
        assert_guarded(&sandbox, &top.join("a"), &top, &top.join("b"));
        assert_ne!(
            sandbox.bash(
                &top.join("a"),
                "touch \"$(git rev-parse --git-common-dir)/hooks/x\""
            ),
            Answer::Pass
        );
        assert_eq!(
            sandbox.bash(&top.join("a"), "git update-ref refs/heads/main HEAD"),
            Answer::Pass
        );
    }
}

#[test]
fn a_separate_git_dir_still_has_its_main_checkout() {
    let sandbox = Sandbox::new();
    sandbox.sh(
        &sandbox.main,
        "git init -q --separate-git-dir ~/store; git worktree add -q ~/beside",
    );
    for own in [sandbox.worktree("feat"), sandbox.home.join("beside")] {
        assert_guarded(&sandbox, &own, &own, &sandbox.main);
        assert_guarded(&sandbox, &own, &own, &sandbox.home.join("store"));
    }
}

#[test]
fn a_stray_bare_setting_does_not_unprotect_main() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    sandbox.git(&sandbox.main, &["config", "core.bare", "true"]);
    assert_guarded(&sandbox, &worktree, &worktree, &sandbox.main);
}

#[test]
fn repositories_inside_a_worktree_are_no_way_out() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    sandbox.sh(
        &worktree,
        "git clone -q ~/repo ~/library; git submodule -q add ~/library module; git init -q nested",
    );
    for cwd in ["module/src", "nested"].map(|folder| worktree.join(folder)) {
        assert_guarded(&sandbox, &cwd, &worktree, &sandbox.main);
        assert_eq!(
            sandbox.bash(
                &cwd,
                "git config user.name x && git commit -am x && git stash pop"
            ),
            Answer::Pass
        );
    }
}

#[test]
fn a_worktree_of_a_submodule_protects_the_submodule() {
    let sandbox = Sandbox::new();
    sandbox.sh(
        &sandbox.main,
        "git clone -q . ~/library; git submodule -q add ~/library module; git -C module worktree add -q ~/side",
    );
    let side = sandbox.home.join("side");
    assert_guarded(&sandbox, &side, &side, &sandbox.main.join("module"));
}

#[test]
fn letter_case_counts_only_where_the_file_system_minds_it() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    let ignores_case = sandbox.home.join("REPO").exists();
    assert_eq!(
        sandbox.bash(&worktree, "touch ~/REPO/x") != Answer::Pass,
        ignores_case
    );
    assert_eq!(
        sandbox.bash(&worktree, "touch ../FEAT/x") == Answer::Pass,
        ignores_case
    );
}
