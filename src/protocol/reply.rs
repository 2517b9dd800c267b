//! What a hook can answer. There is no `allow`: it would skip the user's permission prompts.

use std::path::PathBuf;

use serde_json::{Value, json};

#[derive(Debug, PartialEq, Eq)]
pub enum Reply {
    Deny(String),
    Ask(String),
    /// Lets things go on. Without any message there is no output.
    Pass {
        event: &'static str,
        messages: Messages,
    },
    /// WorktreeCreate's answer.
    Worktree(PathBuf),
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Messages {
    /// Shown to the person, and kept from the agent.
    pub for_person: Vec<String>,
    /// Added to what the agent reads next.
    pub for_agent: Vec<String>,
}

impl Messages {
    pub fn add(&mut self, more: Self) {
        self.for_person.extend(more.for_person);
        self.for_agent.extend(more.for_agent);
    }
}

impl Reply {
    /// The bytes for stdout.
    pub fn render(&self) -> Vec<u8> {
        let value = match self {
            Self::Worktree(path) => return [path.as_os_str().as_encoded_bytes(), b"\n"].concat(),
            Self::Deny(reason) => decision("deny", reason),
            Self::Ask(reason) => decision("ask", reason),
            Self::Pass { messages, .. } if *messages == Messages::default() => return Vec::new(),
            Self::Pass { event, messages } => pass(event, messages),
        };
        format!("{value}\n").into_bytes()
    }
}

fn decision(decision: &str, reason: &str) -> Value {
    json!({"hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
    }})
}

fn pass(event: &str, messages: &Messages) -> Value {
    let mut reply = json!({});
    if !messages.for_person.is_empty() {
        reply["systemMessage"] = messages.for_person.join("\n").into();
    }
    if !messages.for_agent.is_empty() {
        let context = messages.for_agent.join("\n");
        reply["hookSpecificOutput"] = json!({"hookEventName": event, "additionalContext": context});
    }
    reply
}
