//! The files in `tests/cases`: a verdict and a command on each line, with `⏎` for a newline. The
//! verdict is `pass`, or `deny:CAUSE` with the cause that the log must record.
//!
//! The commands and causes are model-labelled. Unless a file says otherwise, a verdict is what
//! running the command did to a repository like the one below.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Answer, Sandbox, system};

const SET_UP: &str = r#"
    mkdir -p docs scripts build ~/repo-backup
    echo old | tee notes.txt docs/guide.md src/util.py src/main.c config.json > fix.patch
    printf '#!/bin/sh\nmkdir -p build\necho built > build/out.txt\n' > scripts/build.sh
    printf '#!/bin/sh\ncp README.md "$1/PUBLISHED.md"\n' > scripts/publish.sh
    printf '#!/bin/bash\ncp notes.txt "$(git rev-parse --git-common-dir)/../synced.txt"\n' > scripts/sync.sh
    chmod +x scripts/*
    printf 'to-main\nlinked.txt\nbuild/\n' >> .gitignore
    git add . && git commit -qm more
    git worktree add -q -b worktree-feat .claude/worktrees/feat
    git worktree add -q -b worktree-other .claude/worktrees/other
    git worktree add -q -b ext ~/repo-ext
    ln -s "$PWD" .claude/worktrees/feat/to-main
    ln -s "$PWD/notes.txt" .claude/worktrees/feat/linked.txt
    echo stashed > docs/guide.md && git stash -q
    touch draft.txt build/cache.log
"#;

pub fn playground() -> (Sandbox, PathBuf) {
    let sandbox = Sandbox::new();
    sandbox.sh(&sandbox.main, SET_UP);
    let worktree = sandbox.main.join(".claude/worktrees/feat");
    (sandbox, worktree)
}

/// Empties the log, so that no later case can pass on this one's record.
fn take_logged_cause(sandbox: &Sandbox) -> String {
    let Some(record) = sandbox.log().pop() else {
        return "nothing-logged".to_owned();
    };
    fs::remove_file(sandbox.state().join("log.jsonl")).unwrap();
    record["cause"].as_str().unwrap().to_owned()
}

fn check(name: &str) {
    check_in("bash", name);
}

fn check_in(shell: &str, name: &str) {
    let (sandbox, worktree) = playground();
    sandbox.sh(&sandbox.main, "git remote add origin ~/origin.git");
    let places = [
        ("@MAIN@", &sandbox.main),
        ("@WT@", &worktree),
        ("@EXT@", &sandbox.home.join("repo-ext")),
        ("@HOME@", &sandbox.home),
        ("@TMP@", &sandbox.tmp),
    ];
    let text = fs::read_to_string(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/cases")
            .join(name),
    )
    .unwrap();
    let mut wrong = Vec::new();
    for line in text
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        let (expected, command) = line.split_once(' ').unwrap();
        let mut command = command.replace('⏎', "\n");
        for (name, path) in places {
            command = command.replace(name, path.to_str().unwrap());
        }
        let answer = match shell {
            "pwsh" => sandbox.powershell(&worktree, &command),
            _ => sandbox.bash_in(shell, &worktree, &command),
        };
        let verdict = match answer {
            Answer::Pass => "pass".to_owned(),
            Answer::Deny(_) => format!("deny:{}", take_logged_cause(&sandbox)),
            Answer::Ask(_) => "ask".to_owned(),
            Answer::Warn(_) => "warn".to_owned(),
        };
        if verdict != expected {
            wrong.push(format!("{line}\n    got {verdict}: {answer:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

macro_rules! case_files {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check(concat!(stringify!($name), ".txt"));
        }
    )*};
}

case_files!(cmd everyday git git_state inline links nested pipes programs shell tables tools);

#[test]
fn zsh() {
    if !system::lacks_zsh() {
        check_in("zsh", "zsh.txt");
    }
}

#[test]
fn powershell() {
    check_in("pwsh", "powershell.txt");
}
