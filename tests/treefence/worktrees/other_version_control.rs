//! Working copies made by the commands in the settings.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::support::fixture::{INDEX, column, example, read};
use crate::support::{Answer, Sandbox, write};

const PLAIN_COPIES: &str = r#"
[worktrees]
location = "../copies"
[worktrees.commands]
create = 'mkdir "$TREEFENCE_PATH" && cp file "$TREEFENCE_PATH"'
status = 'cmp file "$TREEFENCE_MAIN/file" || true; find . -type f ! -name file'
remove = 'rm -r "$TREEFENCE_PATH"'
"#;

/// A folder with one file and `settings`, whose name would run a command if it became shell text.
fn original(sandbox: &Sandbox, settings: &str) -> PathBuf {
    let original = sandbox.tmp.join("my $(exit 9) 'app'");
    write(original.join("file"), "old\n");
    write(original.join(".claude/treefence.toml"), settings);
    original
}

fn check_life_of_a_copy(sandbox: &Sandbox, original: &Path) {
    let create = |name: &str| {
        PathBuf::from(
            sandbox
                .hook(
                    "WorktreeCreate",
                    &original.join(".claude"),
                    json!({"name": name}),
                )
                .ok(),
        )
    };
    let remove = |copy: &Path| sandbox.hook("WorktreeRemove", copy, json!({"worktree_path": copy}));
    write(original.join(INDEX), "- old\n");
    let copy = create("feat/a");
    assert_eq!(
        (read(copy.join("file")), read(copy.join(INDEX))),
        ("old\n".into(), "- old\n".into())
    );
    assert_eq!(
        sandbox
            .sh(&sandbox.state(), "grep -lF feat+a copies/* | wc -l")
            .trim(),
        "1"
    );
    for (change, undo) in [
        ("echo new > file", "echo old > file"),
        ("touch extra.o", "rm extra.o"),
    ] {
        sandbox.sh(&copy, change);
        assert_eq!(create("feat/a"), copy);
        remove(&copy).fails_with("holds 1 changed file");
        assert_eq!(
            column(
                &sandbox.treefence(original, &["list", "--json"]).json()["worktrees"],
                "state"
            ),
            ["changed"]
        );
        sandbox.sh(&copy, undo);
    }
    remove(original).fails_with("so it stays");
    remove(&copy).ok();
    remove(&copy).ok();

    let agents = create("agent-a1");
    write(agents.join(INDEX), "- old\n- new\n");
    sandbox.subagent("SubagentStop", &agents, "a1");
    assert_eq!(read(original.join(INDEX)), "- old\n- new\n");
    let litter = create("litter");
    let touch = |folder: &Path| {
        sandbox.bash(
            &litter,
            &format!("touch {}/x", shell_words::quote(folder.to_str().unwrap())),
        )
    };
    touch(original).denied();
    touch(&create("other")).denied();
    assert_eq!(touch(&litter), Answer::Pass);
    sandbox.treefence(original, &["prune"]).ok();
    assert!(!copy.exists() && !agents.exists() && !litter.exists());
    assert_eq!(
        sandbox.sh(&sandbox.state(), "find copies copy-records -type f"),
        ""
    );
}

#[test]
fn any_three_commands_make_working_copies() {
    let sandbox = Sandbox::new();
    check_life_of_a_copy(&sandbox, &original(&sandbox, PLAIN_COPIES));
}

#[test]
fn a_failing_command_loses_nothing_and_blocks_nothing() {
    let sandbox = Sandbox::new();
    let create = |settings: &str| {
        sandbox.hook(
            "WorktreeCreate",
            &original(&sandbox, settings),
            json!({"name": "x"}),
        )
    };
    create(&PLAIN_COPIES.replace("cp file", "cp absent")).fails_with("absent");
    assert_eq!(
        create(&PLAIN_COPIES.replace("cp file", "kill -9 $PPID #")).code,
        -1
    );
    let copy = PathBuf::from(create(&PLAIN_COPIES.replace("cmp file", "exit 7 #")).ok());
    sandbox.try_remove(&copy).fails_with("exit status: 7");
    assert_eq!(read(copy.join("file")), "old\n");
}

#[test]
fn the_users_own_commands_are_for_folders_outside_git() {
    let sandbox = Sandbox::new();
    write(
        sandbox.root.join("config/treefence/treefence.toml"),
        PLAIN_COPIES,
    );
    write(sandbox.tmp.join("app/file"), "old\n");
    sandbox
        .hook(
            "WorktreeCreate",
            &sandbox.tmp.join("app"),
            json!({"name": "x"}),
        )
        .ok();
    assert_eq!(read(sandbox.tmp.join("copies/x/file")), "old\n");
    assert!(sandbox.create("y").join(".git").exists());
}

#[test]
fn the_perforce_example_is_a_valid_settings_file() {
    let sandbox = Sandbox::new();
    let original = original(&sandbox, &example("perforce.toml"));
    sandbox
        .hook("WorktreeCreate", &original, json!({"name": "x"}))
        .fails_with("P4CONFIG: set P4CONFIG");
}

#[test]
#[ignore = "needs Mercurial and user namespaces"]
fn the_mercurial_example_works_and_keeps_commits() {
    let sandbox = Sandbox::new();
    let original = original(&sandbox, &example("mercurial.toml"));
    sandbox.sh(
        &original,
        "hg init && echo '\\.o$' > .hgignore && hg commit -qAm start -u test",
    );
    check_life_of_a_copy(&sandbox, &original);
    let copy = PathBuf::from(
        sandbox
            .hook("WorktreeCreate", &original, json!({"name": "x"}))
            .ok(),
    );
    let work = "! touch \"$0/file\" && echo new > file && hg commit -qm own -u test";
    sandbox
        .treefence(
            &copy,
            &["run", "sh", "-c", work, original.to_str().unwrap()],
        )
        .ok();
    sandbox.try_remove(&copy).ok();
    assert_eq!(
        sandbox.sh(&original, "hg cat -r tip file; cat file"),
        "new\nold"
    );
}

#[test]
#[ignore = "needs Subversion"]
fn the_subversion_example_works() {
    let sandbox = Sandbox::new();
    let original = original(&sandbox, &example("subversion.toml"));
    sandbox.sh(
        &original,
        "svnadmin create ../depot && svn checkout -q \"file://$TMPDIR/depot\" . && svn add -q file && svn commit -qm \
         start",
    );
    check_life_of_a_copy(&sandbox, &original);
}
