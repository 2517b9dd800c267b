//! What the fence adds to a real install and a real build.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use serde_json::json;

use crate::support::session::Session;
use crate::support::{self, write};
use crate::timing::{compare, time};

/// Times `command`, each time without the folder `output` that it makes.
fn measure(session: &Session, name: &str, rounds: usize, command: &str, output: &str) {
    let worktree = &session.worktree;
    let plain = || session.shell_with("true", worktree, command);
    let fenced = || {
        session.announce(worktree, command, json!({}));
        session.shell_for(worktree, command)
    };
    support::run(&mut plain(), "").ok();
    let afresh = |mut shell: Command| {
        fs::remove_dir_all(worktree.join(output)).unwrap();
        time(&mut shell, "")
    };
    compare(name, rounds, |_| afresh(fenced()), |_| afresh(plain()));
}

pub fn run() {
    let session = Session::new();
    if session.unread("touch ~/repo/leak\n").ran.code == 0 {
        println!("  skipped: there is no fence on this system");
        return;
    }
    match env::var_os("TREEFENCE_TOOLCHAINS") {
        Some(tools) => npm_ci(&session, Path::new(&tools)),
        None => println!("  npm ci skipped: set TREEFENCE_TOOLCHAINS; see .ci/install-toolchains"),
    }
    cargo_build(&session);
}

fn npm_ci(session: &Session, tools: &Path) {
    for file in ["package.json", "package-lock.json", ".npmrc"] {
        fs::copy(tools.join("js").join(file), session.worktree.join(file)).unwrap();
    }
    let mut copy = Command::new("cp");
    copy.arg("-R")
        .arg(tools.join("npm-cache"))
        .arg(session.sandbox.home.join(".npm"));
    support::run(&mut copy, "").ok();
    let command = "npm ci --offline --no-audit --no-update-notifier";
    measure(
        session,
        "npm ci of nx, vitest, turbo and others",
        9,
        command,
        "node_modules",
    );
}

/// The crates are among treefence's own dependencies, so cargo has them already.
fn cargo_build(session: &Session) {
    let manifest = "[package]\nname = 'demo'\nedition = '2024'\n\
                    [dependencies]\nanyhow = '1'\nregex-lite = '0.1'\nserde_json = '1'\n";
    write(session.worktree.join("Cargo.toml"), manifest);
    write(
        session.worktree.join("Cargo.lock"),
        include_str!("../../Cargo.lock"),
    );
    write(session.worktree.join("src/main.rs"), "fn main() {}");
    let cargo_home = env::var("CARGO_HOME").expect("cargo sets CARGO_HOME");
    let toolchain = Path::new(env!("CARGO")).parent().unwrap();
    let command = format!(
        "CARGO_HOME={} PATH={}:$PATH cargo build --offline",
        shell_words::quote(&cargo_home),
        shell_words::quote(toolchain.to_str().unwrap()),
    );
    measure(
        session,
        "cargo build with serde_json and others",
        9,
        &command,
        "target",
    );
}
