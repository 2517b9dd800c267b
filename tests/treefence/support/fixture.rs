//! The steps that tests of worktrees and memory share.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox, TREEFENCE, run, write};

/// Higher than any system hands out.
pub const ENDED_CLIENT: u32 = 2_000_000_000;

pub const INDEX: &str = ".claude/agent-memory/scribe/MEMORY.md";

pub fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()))
}

pub fn example(name: &str) -> String {
    read(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("settings-examples")
            .join(name),
    )
}

pub fn script(path: impl AsRef<Path>, body: &str) {
    write(&path, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// The value of `field` in each element of a JSON array.
pub fn column<'a>(rows: &'a Value, field: &str) -> Vec<&'a str> {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row[field].as_str().unwrap())
        .collect()
}

/// A process that stands in a folder until it is dropped.
pub struct Bystander(Child);

impl Bystander {
    pub fn at(folder: &Path) -> Self {
        Self(
            Command::new("sleep")
                .arg("600")
                .current_dir(folder)
                .spawn()
                .unwrap(),
        )
    }

    pub fn pid(&self) -> u32 {
        self.0.id()
    }
}

impl Drop for Bystander {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

impl Ran {
    /// Asserts exit 1 with `words` on stderr.
    #[track_caller]
    pub fn fails_with(self, words: &str) {
        assert!(
            self.code == 1 && self.stdout.is_empty() && self.stderr.contains(words),
            "no {words:?} in {self:?}"
        );
    }
}

impl Sandbox {
    /// Sends an event from a client that has since ended, after `adjust` has had its say.
    pub fn send(
        &self,
        name: &str,
        cwd: &Path,
        fields: Value,
        adjust: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Ran {
        let mut command = self.command(TREEFENCE, &self.root);
        command
            .arg("hook")
            .env("CLAUDE_PID", ENDED_CLIENT.to_string());
        run(
            adjust(&mut command),
            &Self::event(name, cwd, fields).to_string(),
        )
    }

    pub fn try_create(&self, name: &str) -> Ran {
        self.send(
            "WorktreeCreate",
            &self.main,
            json!({"name": name}),
            |command| command,
        )
    }

    #[track_caller]
    pub fn create(&self, name: &str) -> PathBuf {
        self.try_create(name).ok().into()
    }

    #[track_caller]
    pub fn create_for(&self, client: u32, name: &str) -> PathBuf {
        let fields = json!({"name": name});
        self.send("WorktreeCreate", &self.main, fields, |command| {
            command.env("CLAUDE_PID", client.to_string())
        })
        .ok()
        .into()
    }

    pub fn try_remove(&self, worktree: &Path) -> Ran {
        self.hook(
            "WorktreeRemove",
            &self.main,
            json!({"worktree_path": worktree}),
        )
    }

    /// SubagentStart or SubagentStop of the agent `scribe`. Returns what the person is told.
    #[track_caller]
    pub fn subagent(&self, event: &str, cwd: &Path, id: &str) -> String {
        self.send(
            event,
            cwd,
            json!({"agent_id": id, "agent_type": "scribe"}),
            |command| command,
        )
        .ok()
    }

    #[track_caller]
    pub fn list(&self) -> Value {
        self.treefence(&self.main, &["list", "--json"]).json()
    }

    pub fn head(&self, checkout: &Path) -> String {
        self.git(checkout, &["rev-parse", "HEAD"])
    }

    pub fn has_branch(&self, name: &str) -> bool {
        !self.git(&self.main, &["branch", "--list", name]).is_empty()
    }

    /// Commits a new file called `name`, and returns the commit.
    pub fn commit(&self, checkout: &Path, name: &str) -> String {
        self.sh(
            checkout,
            &format!("echo {name} > {name} && git add {name} && git commit -qm {name}"),
        );
        self.head(checkout)
    }

    /// Pushes main to a new bare `origin`, which it returns.
    pub fn add_origin(&self) -> PathBuf {
        let origin = self.root.join("origin.git");
        self.git(
            &self.main,
            &["init", "-q", "--bare", origin.to_str().unwrap()],
        );
        self.git(
            &self.main,
            &["remote", "add", "origin", origin.to_str().unwrap()],
        );
        self.sh(
            &self.main,
            "git push -q origin main && git remote set-head origin main",
        );
        origin
    }

    /// Adds the submodule `lib`, whose remote it returns.
    pub fn add_submodule(&self) -> PathBuf {
        self.sh(
            &self.root,
            "git init -q lib && cd lib && echo 1 > lib.c && git add . && git commit -qm lib",
        );
        self.sh(
            &self.main,
            "git submodule -q add ../../lib lib && git commit -qm submodule",
        );
        self.root.join("lib")
    }

    /// Writes the user's settings of Claude Code.
    pub fn claude_settings(&self, settings: Value) {
        write(
            self.claude_config().join("settings.json"),
            settings.to_string(),
        );
    }

    /// Defines an agent in the main checkout.
    pub fn define(&self, name: &str, fields: &str) {
        let text = format!("---\nname: {name}\ndescription: For tests\n{fields}\n---\nWork.\n");
        write(self.main.join(format!(".claude/agents/{name}.md")), text);
    }

    pub fn collect_garbage(&self) {
        self.sh(
            &self.main,
            "git reflog expire --expire=now --all && git gc -q --prune=now",
        );
    }

    /// A `PATH` whose `git` kills its caller when it is started for time number `step`.
    pub fn path_with_fatal_git(&self, step: usize) -> String {
        self.path_with_faulty_git(step, "kill -9 $PPID; exit 1")
    }

    /// A `PATH` whose `git` runs the shell text `fault` when it is started for time number `step`.
    pub fn path_with_faulty_git(&self, step: usize, fault: &str) -> String {
        let (bin, count) = (self.root.join("bin"), self.root.join("count"));
        let git = self.sh(&self.root, "command -v git");
        write(&count, "");
        let count = count.display();
        script(
            bin.join("git"),
            &format!(
                "echo >> '{count}'\nif [ $(wc -l < '{count}') -eq {step} ]; then {fault}; fi\n\
                 exec '{git}' \"$@\""
            ),
        );
        format!("{}:{}", bin.display(), std::env::var("PATH").unwrap())
    }

    /// How often the git of [`Self::path_with_faulty_git`] has been started.
    pub fn git_calls(&self) -> usize {
        read(self.root.join("count")).lines().count()
    }

    /// All that a person can observe of a checkout: HEAD, index, status, and each file's type, mode
    /// and contents.
    pub fn state_of(&self, checkout: &Path) -> String {
        let git = "git rev-parse HEAD --symbolic-full-name HEAD; git ls-files --stage -v; git status --porcelain -uall";
        let mut state = self.sh(checkout, git);
        let walk = walkdir::WalkDir::new(checkout)
            .sort_by_file_name()
            .into_iter();
        for entry in walk
            .filter_entry(|entry| entry.file_name() != ".git")
            .map(Result::unwrap)
        {
            let (path, name) = (entry.path(), entry.path().strip_prefix(checkout).unwrap());
            if let Ok(target) = fs::read_link(path) {
                state += &format!("\n{name:?} -> {target:?}");
            } else if path.is_file() {
                state += &format!(
                    "\n{name:?} {:o} {:?}",
                    path.metadata().unwrap().permissions().mode(),
                    read(path)
                );
            }
        }
        state
    }
}
