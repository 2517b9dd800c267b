//! What committed notes add to the creation of a worktree.

use std::time::Duration;

use serde_json::json;

use crate::hook::hook;
use crate::support::{Sandbox, write};
use crate::timing::{compare, time};

const NOTES: usize = 1000;

/// Source files of about 4 KB, and notes of about 500 bytes.
fn repository(files: usize, notes: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    for number in 0..files {
        let line = |line| format!("let value_{line} = compute({number}, {});\n", line * number);
        let file = format!("d{}/f{number}", number % 200);
        write(
            sandbox.main.join(file),
            String::from_iter((0..120).map(line)),
        );
    }
    for number in 0..notes {
        let file = format!(".claude/agent-memory/a{}/n{number}.md", number % 10);
        let text = format!("- A fact that was learned in run {number}.\n");
        write(sandbox.main.join(file), text.repeat(12));
    }
    let commit = "git config gc.auto 0 && git add . && git commit -qm files && git gc -q";
    sandbox.sh(&sandbox.main, commit);
    sandbox
}

fn by_hook(sandbox: &Sandbox, round: usize) -> Duration {
    let name = json!({"name": format!("w{round}")});
    let event = Sandbox::event("WorktreeCreate", &sandbox.main, name);
    hook(sandbox, &event.to_string())
}

fn by_git(sandbox: &Sandbox, round: usize) -> Duration {
    let path = format!(".claude/worktrees/git{round}");
    time(
        sandbox
            .command("git", &sandbox.main)
            .args(["worktree", "add", &path]),
        "",
    )
}

/// Git has to write the notes too, so its own ratio is the floor.
pub fn creation() {
    for files in [10, 5000] {
        let (with, without) = (repository(files, NOTES), repository(files, 0));
        let ways = [
            ("create", by_hook as fn(&Sandbox, usize) -> _),
            ("git alone", by_git),
        ];
        for (name, create) in ways {
            compare(
                &format!("{name}, {files} files, {NOTES} notes against none"),
                9,
                |round| create(&with, round),
                |round| create(&without, round),
            );
        }
    }
}
