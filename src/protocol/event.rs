//! One hook event.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::tools::{Input, Tool};

pub struct Event<'a> {
    pub caller: Caller,
    pub kind: Kind<'a>,
}

/// The session or subagent that an event is about.
#[derive(Clone, Debug, Default)]
pub struct Caller {
    pub session: String,
    /// Only subagents have one.
    pub agent_id: Option<String>,
    pub agent_type: Option<String>,
    pub cwd: PathBuf,
}

pub enum Kind<'a> {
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

/// A JSON value that is decoded on demand: a field that we do not need may have any type and costs no copy.
#[derive(Clone, Copy, Default, Deserialize)]
pub struct Lazy<'a>(#[serde(borrow)] Option<&'a RawValue>);

impl<'a> Lazy<'a> {
    pub fn get<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.0?.get()).ok()
    }

    pub(super) fn require<T: Deserialize<'a>>(self, name: &str) -> Result<T> {
        let raw = self
            .0
            .with_context(|| format!("the event has no `{name}`"))?;
        serde_json::from_str(raw.get()).with_context(|| format!("the event's `{name}` is unusable"))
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
    /// `None` for an event that treefence does not handle.
    pub fn parse(json: &'a str) -> Result<Option<Self>> {
        let fields: Fields = serde_json::from_str(json).context("the event is not valid JSON")?;
        let ending = |error| Ending {
            error,
            duration_ms: fields.duration_ms.get(),
            response: fields.tool_response,
        };
        let kind = match fields
            .hook_event_name
            .require::<String>("hook_event_name")?
            .as_str()
        {
            "SessionStart" => Kind::SessionStart {
                source: fields.source.get().unwrap_or_default(),
            },
            "SubagentStart" => Kind::SubagentStart,
            "SubagentStop" => Kind::SubagentStop,
            "Stop" => Kind::Stop,
            "PreToolUse" => Kind::PreToolUse(fields.call()?),
            "PostToolUse" => Kind::PostToolUse(fields.call()?, ending(None)),
            "PostToolUseFailure" => Kind::PostToolUse(
                fields.call()?,
                ending(Some(fields.error.get().unwrap_or_default())),
            ),
            "WorktreeCreate" => Kind::WorktreeCreate {
                name: fields.name.require("name")?,
            },
            "WorktreeRemove" => Kind::WorktreeRemove {
                path: fields.worktree_path.require("worktree_path")?,
            },
            _ => return Ok(None),
        };
        let caller = Caller {
            session: fields.session_id.get().unwrap_or_default(),
            agent_id: fields.agent_id.get(),
            agent_type: fields.agent_type.get(),
            cwd: fields.cwd.require("cwd")?,
        };
        Ok(Some(Self { caller, kind }))
    }
}

impl Kind<'_> {
    pub fn name(&self) -> &'static str {
        match self {
            Self::SessionStart { .. } => "SessionStart",
            Self::SubagentStart => "SubagentStart",
            Self::SubagentStop => "SubagentStop",
            Self::Stop => "Stop",
            Self::PreToolUse(_) => "PreToolUse",
            Self::PostToolUse(_, Ending { error: None, .. }) => "PostToolUse",
            Self::PostToolUse(..) => "PostToolUseFailure",
            Self::WorktreeCreate { .. } => "WorktreeCreate",
            Self::WorktreeRemove { .. } => "WorktreeRemove",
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
