//! What a hook can answer. There is no `allow`: it would skip the user's permission prompts.

use std::path::PathBuf;

use serde_json::json;

#[derive(Debug, PartialEq, Eq)]
pub enum Reply {
    /// No output.
    Pass,
    Deny(String),
    Ask(String),
    /// Shown to the person, and kept from the agent.
    TellUser(String),
    /// Added to what the agent reads after a call.
    TellAgent {
        call_failed: bool,
        text: String,
    },
    /// WorktreeCreate's answer.
    Worktree(PathBuf),
}

impl Reply {
    /// The bytes for stdout.
    pub fn render(&self) -> Vec<u8> {
        let decision = |decision: &str, reason: &str| {
            json!({"hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": decision,
                "permissionDecisionReason": reason,
            }})
        };
        let value = match self {
            Self::Pass => return Vec::new(),
            Self::Worktree(path) => return [path.as_os_str().as_encoded_bytes(), b"\n"].concat(),
            Self::Deny(reason) => decision("deny", reason),
            Self::Ask(reason) => decision("ask", reason),
            Self::TellUser(text) => json!({"systemMessage": text}),
            Self::TellAgent { call_failed, text } => {
                let event = if *call_failed {
                    "PostToolUseFailure"
                } else {
                    "PostToolUse"
                };
                json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}})
            }
        };
        format!("{value}\n").into_bytes()
    }
}
