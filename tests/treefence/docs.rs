//! The manual's examples are run, and its links are followed.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::support::{Sandbox, TREEFENCE, run, write};

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let paths = fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([root.join("README.md")]);
    paths
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

fn blocks(language: &str) -> Vec<String> {
    let opening = format!("```{language}\n");
    let of_page = |text: &str| {
        text.split(&opening)
            .skip(1)
            .map(|rest| rest.split("```").next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    let blocks: Vec<_> = pages().iter().flat_map(|(_, text)| of_page(text)).collect();
    assert!(!blocks.is_empty());
    blocks
}

/// The repository of the examples, in which an agent has made two calls.
fn example_repository() -> Sandbox {
    let sandbox = Sandbox::new();
    let worktree = sandbox.worktree("feat");
    for (event, command) in [
        ("PostToolUse", "sed -i s/old/new/ src/app.py"),
        ("PreToolUse", "cp src/app.py ~/repo/src/"),
    ] {
        let call = json!({"agent_id": "a1b2c3d4", "agent_type": "editor", "tool_name": "Bash", "tool_input": {"command": command}});
        sandbox.hook(event, &worktree, call).ok();
    }
    sandbox
}

/// Two subagents have finished. Both changed the same file, and one has not committed.
fn repository_with_results() -> Sandbox {
    let sandbox = Sandbox::new();
    for (id, task, work) in [
        (
            "a1f3",
            "Add a login page",
            "echo 'import login' >> src/app.py; echo pass > src/login.py; git add .; git commit -qm 'Add login'",
        ),
        ("c7e9", "Rename the setting", "sed -i s/old/new/ src/app.py"),
    ] {
        let worktree = sandbox.worktree(&format!("agent-{id}"));
        let about = sandbox
            .root
            .join(format!("s/subagents/agent-{id}.meta.json"));
        write(about, json!({"description": task}).to_string());
        let transcript = sandbox.root.join("s.jsonl");
        let agent = json!({"agent_id": id, "agent_type": "editor", "transcript_path": transcript});
        sandbox.hook("SubagentStart", &worktree, agent.clone()).ok();
        // As in a worktree that the client has made.
        sandbox.sh(
            &worktree,
            "git rev-parse HEAD > $(git rev-parse --git-dir)/CLAUDE_BASE",
        );
        sandbox.sh(&worktree, work);
        sandbox.hook("SubagentStop", &worktree, agent).ok();
    }
    sandbox
}

/// `...` in an example stands for any text. Columns are as wide as the paths in them, so spacing
/// does not count.
fn is_as_shown(printed: &str, shown: &str) -> bool {
    let squeezed = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let parts: Vec<_> = squeezed(shown)
        .split("...")
        .map(regex_lite::escape)
        .collect();
    let pattern = regex_lite::Regex::new(&format!("^{}$", parts.join(".*"))).unwrap();
    pattern.is_match(&squeezed(printed))
}

#[test]
fn sessions_print_what_the_manual_shows() {
    for block in blocks("console") {
        assert!(block.starts_with("$ "), "no command prints this:\n{block}");
        let sandbox = if block.contains("$ treefence land") {
            repository_with_results()
        } else {
            example_repository()
        };
        for step in format!("\n{block}").split("\n$ ").skip(1) {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            assert_ne!(shown.trim(), "...", "any output would do for `{command}`");
            // A terminal shows both streams.
            let script = format!("exec 2>&1; {}", command.replacen("treefence", TREEFENCE, 1));
            let mut shell = sandbox.command("bash", &sandbox.main);
            shell.env_remove("CLAUDE_CONFIG_DIR").args(["-c", &script]);
            let printed = run(&mut shell, "").stdout;
            let printed = printed.replace(sandbox.home.to_str().unwrap(), "/home/you");
            assert!(is_as_shown(&printed, shown), "$ {command}\n{printed}");
        }
    }
}

#[test]
fn command_lines_are_accepted() {
    let sandbox = Sandbox::new();
    for line in blocks("sh")
        .concat()
        .lines()
        .filter_map(|line| line.strip_prefix("treefence "))
    {
        let words: Vec<_> = line
            .split(['#', '>'])
            .next()
            .unwrap()
            .split_whitespace()
            .collect();
        let ran = sandbox.treefence(&sandbox.main, &words);
        assert!(
            ran.code == 0 || ran.stderr.contains("feat/login") || ran.stderr.contains("feat+login"),
            "{line}: {ran:?}"
        );
    }
}

#[test]
fn settings_have_no_mistake() {
    let sandbox = Sandbox::new();
    for block in blocks("toml") {
        sandbox.settings(&block);
        assert_eq!(
            sandbox.hook("SessionStart", &sandbox.main, json!({})).ok(),
            "",
            "{block}"
        );
    }
}

#[test]
fn links_lead_somewhere() {
    for (page, text) in pages() {
        for link in text
            .split("](")
            .skip(1)
            .map(|rest| rest.split(')').next().unwrap())
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };
            let has_heading = || {
                let text = fs::read_to_string(&target).unwrap().to_lowercase();
                text.lines().any(|line| {
                    line.starts_with('#')
                        && line.trim_start_matches(['#', ' ']).replace(' ', "-") == anchor
                })
            };
            assert!(
                target.exists() && (anchor.is_empty() || has_heading()),
                "{}: {link}",
                page.display()
            );
        }
    }
}
