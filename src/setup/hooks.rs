//! The hooks that treefence needs, and the hooks that a settings file has.

use std::ffi::OsStr;
use std::path::Path;
use std::{env, fs};

use regex_lite::Regex;
use serde::Deserialize;
use serde_json::Value;

use crate::protocol::tools;

pub const WORKTREE_EVENTS: [&str; 2] = ["WorktreeCreate", "WorktreeRemove"];

/// The seconds that the client is to wait for an event's hook, where its own ten minutes are too
/// few: a project's `setup` may install and build everything.
pub fn timeout_for(event: &str) -> Option<u64> {
    match event {
        "WorktreeCreate" => Some(2 * 60 * 60),
        _ => None,
    }
}

/// What to register. Each hook costs the client several milliseconds, so nothing is registered that
/// is not used.
pub struct Plan {
    pub program: String,
    pub worktrees: bool,
    /// Whether the settings name private files.
    pub reading_tools: bool,
}

impl Plan {
    /// Each event with its matchers. `None` matches everything.
    pub fn entries(&self) -> Vec<(&'static str, Vec<Option<String>>)> {
        let mcp = format!("^mcp__.+__({})$", tools::MCP_WRITING.join("|"));
        let tools = |more: &[&str]| {
            vec![
                Some([&tools::WRITING, more].concat().join("|")),
                Some(mcp.clone()),
            ]
        };
        let mut before = tools::REMOVING.to_vec();
        if self.reading_tools {
            before.extend(tools::READING);
        }
        let mut entries = vec![
            ("SessionStart", vec![None]),
            ("SubagentStart", vec![None]),
            ("PreToolUse", tools(&before)),
            ("PostToolUse", tools(&tools::FOLLOWED)),
            ("PostToolUseFailure", tools(&[])),
            ("SubagentStop", vec![None]),
            ("Stop", vec![None]),
        ];
        if self.worktrees {
            entries.extend(WORKTREE_EVENTS.map(|event| (event, vec![None])));
        }
        entries
    }
}

/// One command that the client runs.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Handler {
    pub command: String,
    /// With arguments the client starts `command` itself; without, it gives it to a shell.
    pub args: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Registered {
    pub event: String,
    pub matcher: Option<String>,
    pub handler: Handler,
    /// In seconds.
    pub timeout: Option<u64>,
}

impl Handler {
    pub fn words(&self) -> Vec<String> {
        match &self.args {
            Some(args) => [std::slice::from_ref(&self.command), args].concat(),
            None => shell_words::split(&self.command).unwrap_or_default(),
        }
    }

    /// Whether this is meant to run `treefence hook`, wherever the binary is and even if its
    /// quoting is wrong.
    pub fn is_treefence(&self) -> bool {
        match &self.words()[..] {
            [.., program, last] => last == "hook" && names_treefence(program),
            _ => false,
        }
    }
}

/// Whether `program`, or what it links to, is named after treefence or as this binary is.
fn names_treefence(program: &str) -> bool {
    let own = env::current_exe().unwrap_or_default();
    let is_ours = |name: &OsStr| {
        name.as_encoded_bytes().starts_with(b"treefence") || own.file_name() == Some(name)
    };
    if Path::new(program).file_name().is_some_and(is_ours) {
        return true;
    }
    let target = which::which(program)
        .ok()
        .and_then(|path| fs::canonicalize(path).ok());
    target.is_some_and(|target| target.file_name().is_some_and(is_ours))
}

impl Registered {
    pub fn names_reading_tools(&self) -> bool {
        self.matcher
            .as_ref()
            .is_some_and(|matcher| matcher.contains("Grep"))
    }

    pub fn matches(&self, name: &str) -> bool {
        matches(self.matcher.as_deref(), name)
    }
}

/// Matches as the client does: plain names are a list of alternatives, and anything else is a
/// regular expression.
pub fn matches(matcher: Option<&str>, name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_- ,|".contains(c);
    match matcher {
        None | Some("" | "*") => true,
        Some(list) if list.chars().all(is_plain) => {
            list.split(['|', ',']).any(|item| item.trim() == name)
        }
        Some(pattern) => Regex::new(pattern).is_ok_and(|regex| regex.is_match(name)),
    }
}

/// Every command hook in a settings file.
pub fn registered(settings: &Value) -> Vec<Registered> {
    let mut found = Vec::new();
    for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
        for group in groups.as_array().into_iter().flatten() {
            let matcher = group["matcher"].as_str().map(str::to_owned);
            let handlers = group["hooks"].as_array().into_iter().flatten();
            found.extend(handlers.filter_map(|handler| {
                let timeout = handler["timeout"].as_u64();
                let handler = Handler::deserialize(handler).ok()?;
                Some(Registered {
                    event: event.clone(),
                    matcher: matcher.clone(),
                    handler,
                    timeout,
                })
            }));
        }
    }
    found
}
