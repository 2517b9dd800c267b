//! The subcommands, and the creation and removal of worktrees.

use std::fs;
use std::time::Duration;

use serde_json::json;

use crate::hook::{bash, hook};
use crate::support::{Sandbox, TREEFENCE, write};
use crate::timing::{beside_true, compare, time};

fn treefence(sandbox: &Sandbox, args: &str) -> Duration {
    time(
        sandbox
            .command(TREEFENCE, &sandbox.main)
            .args(shell_words::split(args).unwrap()),
        "",
    )
}

fn repository_of(files: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    (0..files).for_each(|number| {
        write(
            sandbox.main.join(format!("d{}/f{number}", number % 200)),
            number.to_string(),
        )
    });
    sandbox.sh(
        &sandbox.main,
        "git config gc.auto 0 && git add . && git commit -qm files && git gc -q",
    );
    sandbox
}

pub fn log() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    for command in [
        "cargo test --workspace 2>&1 | tail -20",
        "sed -i s/old/new/ src/app.py",
        "git status",
    ] {
        hook(&sandbox, &bash("PostToolUse", &worktree, command));
    }
    hook(&sandbox, &bash("PreToolUse", &worktree, "touch ../x"));
    let file = sandbox.state().join("log.jsonl");
    fs::write(&file, fs::read_to_string(&file).unwrap().repeat(25_000)).unwrap();
    for args in [
        "log",
        "log --json",
        "log --summary",
        "log --path src/app.py --json",
        "log --agent nobody",
        "log -n 100000",
    ] {
        beside_true(&format!("{args}, 100,000 records"), &sandbox, 9, |_| {
            treefence(&sandbox, args)
        });
    }
}

pub fn small() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    write(
        sandbox.main.join(".claude/agents/reviewer.md"),
        include_str!("../../settings-examples/agents/reviewer.md"),
    );
    write(
        sandbox.main.join(".claude/agent-memory/reviewer/MEMORY.md"),
        "- a note\n".repeat(100),
    );
    let all = [
        "install",
        "doctor",
        "uninstall",
        "check 'cp a b'",
        "pause",
        "resume",
        "agents",
        "memory",
        "memory collect",
        "completions zsh",
        "man",
    ];
    for args in all {
        beside_true(args, &sandbox, 20, |_| treefence(&sandbox, args));
    }
    if cfg!(target_os = "linux") {
        beside_true("run true", &sandbox, 20, |_| {
            time(
                sandbox.command(TREEFENCE, &worktree).args(["run", "true"]),
                "",
            )
        });
    }
}

pub fn worktrees() {
    for (files, rounds) in [(1000, 15), (50_000, 7)] {
        let sandbox = repository_of(files);
        let git = |args: &[&str]| {
            time(
                sandbox
                    .command("git", &sandbox.main)
                    .arg("worktree")
                    .args(args),
                "",
            )
        };
        let path = |name: &str, round| {
            format!("{}/.claude/worktrees/{name}{round}", sandbox.main.display())
        };
        let by_git = |round| git(&["add", "-b", &format!("git{round}"), &path("git", round)]);
        compare(
            &format!("create, {files} files, against git"),
            rounds,
            |round| create(&sandbox, &format!("ours{round}")),
            by_git,
        );
        let remove = |round| {
            hook(
                &sandbox,
                &Sandbox::event(
                    "WorktreeRemove",
                    &sandbox.main,
                    json!({"worktree_path": path("ours", round)}),
                )
                .to_string(),
            )
        };
        compare(
            &format!("remove, {files} files, against git"),
            rounds,
            remove,
            |round| git(&["remove", &path("git", round)]),
        );
    }
    let sandbox = with_worktrees(50);
    beside_true(
        "prune --dry-run, 50 worktrees of 1,000 files",
        &sandbox,
        7,
        |_| treefence(&sandbox, "prune --dry-run"),
    );
    beside_true(
        "remove with a rescue, restore and drop",
        &sandbox,
        7,
        |_| {
            ["remove w1", "restore w1", "drop w1"]
                .map(|args| treefence(&sandbox, args))
                .iter()
                .sum()
        },
    );
}

/// Against worktrunk's `wt list` where that is installed.
pub fn list() {
    for (count, rounds) in [(50, 9), (500, 3)] {
        let sandbox = with_worktrees(count);
        let measure = |state: &str| {
            let name = format!("list, {count} {state} worktrees");
            let ours = |_| treefence(&sandbox, "list");
            match which::which("wt") {
                Ok(wt) => compare(&format!("{name}, against wt"), rounds, ours, |_| {
                    time(sandbox.command(&wt, &sandbox.main).arg("list"), "")
                }),
                Err(_) => beside_true(&name, &sandbox, rounds, ours),
            }
        };
        measure("new");
        // Git reads every file of a new checkout again, until a later second refreshes its index.
        sandbox.sh(
            &sandbox.main,
            "sleep 1; echo x >> d0/f0; git commit -qam onwards
             for worktree in .claude/worktrees/*; do
                 mkdir $worktree/node_modules
                 (cd $worktree/node_modules; mkdir $(seq 100); git status)
             done",
        );
        measure("used");
    }
}

/// Each worktree has a commit, an edit and a new file, and main has moved on.
pub fn landing() {
    for (files, rounds) in [(1000, 9), (50_000, 3)] {
        let sandbox = repository_of(files);
        let folder = |name: &str| sandbox.main.join(".claude/worktrees").join(name);
        for (number, name) in (0..rounds)
            .flat_map(|n| [format!("ours{n}"), format!("git{n}")])
            .enumerate()
        {
            create(&sandbox, &name);
            let work = format!(
                "echo x >> d{number}/f{number}; git commit -qam {name}
                 echo y >> d{number}/f{number}; echo x > {name}; sleep 1; git status"
            );
            sandbox.sh(&folder(&name), &work);
        }
        sandbox.commit(&sandbox.main, "onwards");
        let by_hand = |round: usize, script: &str| {
            let name = format!("git{round}");
            time(
                sandbox
                    .command("sh", &folder(&name))
                    .args(["-ec", script, &name]),
                "",
            )
        };
        compare(
            &format!("diff, {files} files, against git"),
            rounds,
            |round| treefence(&sandbox, &format!("diff ours{round}")),
            |round| by_hand(round, "git add -N .; git diff --merge-base main"),
        );
        compare(
            &format!("land, {files} files, against git"),
            rounds,
            |round| treefence(&sandbox, &format!("land ours{round}")),
            |round| {
                let script = "git add -A; git commit -qm rest; cd ../../..
                    git merge --no-edit worktree-$0; git worktree remove -ff $0
                    git branch -d worktree-$0";
                by_hand(round, script)
            },
        );
    }
}

fn create(sandbox: &Sandbox, name: &str) -> Duration {
    let event = Sandbox::event("WorktreeCreate", &sandbox.main, json!({"name": name}));
    hook(sandbox, &event.to_string())
}

/// A third are clean, a third have an edit, and a third a commit of their own.
fn with_worktrees(count: usize) -> Sandbox {
    let sandbox = repository_of(1000);
    for number in 0..count {
        create(&sandbox, &format!("w{number}"));
        let work = [
            "true",
            "echo x >> README.md",
            "echo x >> README.md && git commit -qam \"$PWD\"",
        ][number % 3];
        sandbox.sh(
            &sandbox.main.join(format!(".claude/worktrees/w{number}")),
            work,
        );
    }
    sandbox
}
