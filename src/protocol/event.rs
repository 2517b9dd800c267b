//! One hook event.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::lazy::Lazy;
use super::tools::{Input, Tool};

pub struct Event<'a> {
    pub caller: Caller,
    pub kind: EventKind<'a>,
}

/// The session or subagent that an event is about.
#[derive(Clone, Debug, Default)]
pub struct Caller {
    pub session: String,
    /// Only subagents have one.
    pub agent_id: Option<String>,
    pub agent_type: Option<String>,
    pub cwd: PathBuf,
    /// The session's, also for a subagent.
    pub transcript: Option<PathBuf>,
}

#[derive(strum::IntoStaticStr)]
pub enum EventKind<'a> {
    /// `source` is `startup`, `resume`, `clear` or `compact`.
    SessionStart {
        source: String,
    },
    SubagentStart,
    SubagentStop,
    /// The end of a turn of the session itself.
    Stop,
    PreToolUse(Call<'a>),
    /// Also PostToolUseFailure, which has an `error`.
    PostToolUse(Call<'a>, Ending<'a>),
    WorktreeCreate {
        name: String,
    },
    WorktreeRemove {
        path: PathBuf,
    },
}

pub struct Call<'a> {
    pub id: String,
    pub tool_name: String,
    pub tool: Tool<'a>,
}

pub struct Ending<'a> {
    pub error: Option<String>,
    pub duration_ms: Option<u64>,
    response: Lazy<'a>,
}

impl Ending<'_> {
    /// The subagent that an Agent call started.
    pub fn agent_id(&self) -> Option<String> {
        let response: serde_json::Value = self.response.get()?;
        response["agentId"].as_str().map(str::to_owned)
    }

    /// What a shell call printed. That of a failed call is in its error.
    pub fn output(&self) -> String {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Streams {
            stdout: String,
            stderr: String,
        }
        let Streams { stdout, stderr } = self.response.get().unwrap_or_default();
        [&stdout, &stderr, self.error.as_deref().unwrap_or_default()].join("\n")
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "a hook event")]
struct Fields<'a> {
    hook_event_name: Lazy<'a>,
    session_id: Lazy<'a>,
    agent_id: Lazy<'a>,
    agent_type: Lazy<'a>,
    cwd: Lazy<'a>,
    transcript_path: Lazy<'a>,
    source: Lazy<'a>,
    name: Lazy<'a>,
    worktree_path: Lazy<'a>,
    tool_name: Lazy<'a>,
    tool_use_id: Lazy<'a>,
    tool_input: Option<Input<'a>>,
    tool_response: Lazy<'a>,
    error: Lazy<'a>,
    duration_ms: Lazy<'a>,
}

impl<'a> Event<'a> {
    /// For an event that does not parse.
    pub fn may_be_pre_tool_use(json: &str) -> bool {
        let fields = serde_json::from_str::<Fields>(json).ok();
        let name = fields.and_then(|fields| fields.hook_event_name.get::<String>());
        name.is_none_or(|name| name == "PreToolUse")
    }

    /// `None` for an event that treefence does not handle.
    pub fn parse(json: &'a str) -> Result<Option<Self>> {
        let fields: Fields = serde_json::from_str(json).context("the event is not valid JSON")?;
        let ending = |error| Ending {
            error,
            duration_ms: fields.duration_ms.get(),
            response: fields.tool_response,
        };
        let event_name: String = fields.hook_event_name.require("hook_event_name")?;
        let kind = match event_name.as_str() {
            "SessionStart" => EventKind::SessionStart {
                source: fields.source.get().unwrap_or_default(),
            },
            "SubagentStart" => EventKind::SubagentStart,
            "SubagentStop" => EventKind::SubagentStop,
            "Stop" => EventKind::Stop,
            "PreToolUse" => EventKind::PreToolUse(fields.call()?),
            "PostToolUse" => EventKind::PostToolUse(fields.call()?, ending(None)),
            "PostToolUseFailure" => EventKind::PostToolUse(
                fields.call()?,
                ending(Some(fields.error.get().unwrap_or_default())),
            ),
            "WorktreeCreate" => EventKind::WorktreeCreate {
                name: fields.name.require("name")?,
            },
            "WorktreeRemove" => EventKind::WorktreeRemove {
                path: fields.worktree_path.require("worktree_path")?,
            },
            _ => return Ok(None),
        };
        let caller = Caller {
            session: fields.session_id.get().unwrap_or_default(),
            agent_id: fields.agent_id.get(),
            agent_type: fields.agent_type.get(),
            cwd: fields.cwd.require("cwd")?,
            transcript: fields.transcript_path.get(),
        };
        Ok(Some(Self { caller, kind }))
    }
}

impl EventKind<'_> {
    /// The event's `hook_event_name`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::PostToolUse(_, ending) if ending.error.is_some() => "PostToolUseFailure",
            _ => self.into(),
        }
    }
}

impl<'a> Fields<'a> {
    fn call(&self) -> Result<Call<'a>> {
        let tool_name: String = self.tool_name.require("tool_name")?;
        let tool = Tool::new(
            &tool_name,
            self.tool_input.as_ref().unwrap_or(&Input::default()),
        )?;
        Ok(Call {
            id: self.tool_use_id.get().unwrap_or_default(),
            tool_name,
            tool,
        })
    }
}
