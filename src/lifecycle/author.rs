//! The subagent that a worktree was made for, and its task.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::checkout::{Checkout, records};
use crate::protocol::Caller;
use crate::secrets;

const RECORD: &str = "agent.json";

#[derive(Serialize, Deserialize)]
pub struct Author {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// The description that its parent gave, with secrets masked.
    pub task: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    agent: Author,
    /// Where the client keeps its files about the session's subagents.
    subagents: Option<PathBuf>,
}

impl Author {
    /// Notes that `worktree` is the calling subagent's.
    pub fn record(worktree: &Checkout, caller: &Caller, id: &str) -> Result<()> {
        let transcript = caller.transcript.as_ref();
        let subagents = transcript.map(|file| file.with_extension("").join("subagents"));
        let task = subagents.as_ref().and_then(|folder| task_of(id, folder));
        let agent = Self {
            id: id.into(),
            kind: caller.agent_type.clone(),
            task,
        };
        let path = records::folder(worktree)?.join(RECORD);
        records::write(&path, &Record { agent, subagents })
    }

    pub fn of(worktree: &Checkout) -> Option<Self> {
        let path = records::folder(worktree).ok()?.join(RECORD);
        let Record {
            mut agent,
            subagents,
        } = records::read(&path).ok()??;
        // The client may write its file only after SubagentStart.
        if agent.task.is_none() {
            agent.task = subagents.and_then(|folder| task_of(&agent.id, &folder));
        }
        Some(agent)
    }
}

/// No event of a running subagent names its task. The file of a Workflow's agent lies deeper.
fn task_of(id: &str, subagents: &Path) -> Option<String> {
    let name = format!("agent-{id}.meta.json");
    let mut entries = WalkDir::new(subagents).max_depth(3).into_iter().flatten();
    let file = entries.find(|entry| entry.file_name() == name.as_str())?;
    let meta: serde_json::Value = serde_json::from_slice(&fs::read(file.path()).ok()?).ok()?;
    Some(secrets::mask_text(meta["description"].as_str()?).into_owned())
}
