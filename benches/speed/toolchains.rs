//! What the fence adds to a real install and a real build.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::fence::start_session;
use crate::hook::hook;
use crate::support::{self, Sandbox, write};
use crate::timing::{compare, time};

/// A session whose calls start as the client starts them.
struct Session {
    sandbox: Sandbox,
    worktree: PathBuf,
    /// What SessionStart wrote to `CLAUDE_ENV_FILE`.
    launcher: String,
}

impl Session {
    fn start() -> Self {
        let sandbox = Sandbox::new();
        let worktree = sandbox.worktree("feat");
        let launcher = start_session(&sandbox, &worktree);
        Self {
            sandbox,
            worktree,
            launcher,
        }
    }

    fn shell(&self, launcher: &str, command: &str) -> Command {
        let script = format!(
            "{launcher}\n: && eval {} && pwd -P",
            shell_words::quote(command)
        );
        let mut shell = self.sandbox.command("bash", &self.worktree);
        shell
            .args(["-c", &script])
            .env("CLAUDE_CODE_SESSION_ID", "session-1");
        shell
    }

    /// Announces the call to the hook, and returns its shell.
    fn fenced(&self, command: &str) -> Command {
        let event = crate::hook::bash("PreToolUse", &self.worktree, command);
        hook(&self.sandbox, &event);
        self.shell(&self.launcher, command)
    }

    fn is_fenced(&self) -> bool {
        let script =
            "import os\nopen('ran', 'w')\nopen(os.environ['HOME'] + '/repo/leaked', 'w')\n";
        write(self.sandbox.home.join("leak.py"), script);
        support::run(&mut self.fenced("python3 ~/leak.py"), "");
        self.worktree.join("ran").exists() && !self.sandbox.main.join("leaked").exists()
    }

    /// Times `command`, each time without the folder `output` that it makes.
    fn measure(&self, name: &str, rounds: usize, command: &str, output: &str) {
        support::run(&mut self.shell("", command), "").ok();
        let afresh = |mut shell: Command| {
            fs::remove_dir_all(self.worktree.join(output)).unwrap();
            time(&mut shell, "")
        };
        compare(
            name,
            rounds,
            |_| afresh(self.fenced(command)),
            |_| afresh(self.shell("", command)),
        );
    }
}

pub fn run() {
    let session = Session::start();
    if !session.is_fenced() {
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
    session.measure(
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
    session.measure(
        "cargo build with serde_json and others",
        9,
        &command,
        "target",
    );
}
