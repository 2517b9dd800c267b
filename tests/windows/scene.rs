//! A user's profile with a repository in it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs};

use serde_json::{Value, json};
use tempfile::TempDir;
use treefence::sys::path::{canonicalize, literal};

pub const TREEFENCE: &str = env!("CARGO_BIN_EXE_treefence");

pub struct Scene {
    _folder: TempDir,
    pub home: PathBuf,
    pub main: PathBuf,
}

impl Scene {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = canonicalize(folder.path()).unwrap();
        let main = home.join("My Project");
        let identity = "[user]\nname = Ann\nemail = ann@example.com\n";
        write(&home.join(".gitconfig"), identity);
        write(&main.join(r"src\a.txt"), "a\n");
        write(
            &main.join(".gitignore"),
            ".claude/worktrees/\n.env\nnode_modules\n",
        );
        let scene = Self {
            _folder: folder,
            home,
            main,
        };
        scene.git(&scene.main, &["init", "-b", "main"]);
        scene.commit(&scene.main);
        scene
    }

    pub fn command(&self, program: &str, cwd: &Path) -> Command {
        let mut command = Command::new(program);
        for (name, _) in env::vars_os() {
            let text = name.to_string_lossy();
            if ["CLAUDE", "XDG_", "GIT_"]
                .iter()
                .any(|it| text.starts_with(it))
            {
                command.env_remove(&name);
            }
        }
        command.current_dir(cwd).env("GIT_CONFIG_NOSYSTEM", "1");
        command
            .env("USERPROFILE", &self.home)
            .env("HOME", &self.home);
        command
    }

    pub fn git(&self, cwd: &Path, args: &[&str]) -> String {
        ok(self.command("git", cwd).args(args).output().unwrap())
    }

    pub fn commit(&self, cwd: &Path) {
        self.git(cwd, &["add", "-A"]);
        self.git(cwd, &["commit", "-m", "work"]);
    }

    pub fn treefence(&self, args: &[&str]) -> Output {
        self.command(TREEFENCE, &self.main)
            .args(args)
            .output()
            .unwrap()
    }

    /// Sends an event from a hook that runs in `cwd`, as the client's do.
    pub fn hook(&self, cwd: &Path, name: &str, mut event: Value) -> Output {
        event["hook_event_name"] = name.into();
        event["session_id"] = "session".into();
        event["cwd"] = json!(cwd);
        let mut hook = self.command(TREEFENCE, cwd);
        hook.arg("hook")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut child = hook.stderr(Stdio::piped()).spawn().unwrap();
        let input = event.to_string();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(input.as_bytes())
            .unwrap();
        child.wait_with_output().unwrap()
    }

    pub fn call(&self, cwd: &Path, event: &str, tool: &str, input: &Value) -> String {
        let call = json!({"tool_name": tool, "tool_input": input, "tool_use_id": "call"});
        ok(self.hook(cwd, event, call))
    }

    pub fn refuses(&self, cwd: &Path, tool: &str, input: Value) -> bool {
        let reply = self.call(cwd, "PreToolUse", tool, &input);
        assert!(!reply.contains("cannot be checked"), "{reply}");
        reply.contains(r#""deny""#)
    }

    pub fn refuses_write(&self, cwd: &Path, path: impl AsRef<Path>) -> bool {
        let input = json!({"file_path": path.as_ref(), "content": "x"});
        self.refuses(cwd, "Write", input)
    }

    pub fn create(&self, name: &str) -> PathBuf {
        let reply = self.hook(&self.main, "WorktreeCreate", json!({"name": name}));
        ok(reply).trim_end().into()
    }

    pub fn remove(&self, worktree: &Path) -> Output {
        self.hook(
            worktree,
            "WorktreeRemove",
            json!({"worktree_path": worktree}),
        )
    }
}

#[track_caller]
pub fn ok(output: Output) -> String {
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{stdout}{stderr}");
    stdout
}

pub fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(literal(path), text).unwrap();
}

#[track_caller]
pub fn read(path: &Path) -> String {
    fs::read_to_string(literal(path)).unwrap()
}
