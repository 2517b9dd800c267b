//! The subagent that a worktree was made for: its task, its parent, and whether it has ended.
//!
//! No hook event names a running agent's task, and none comes when it runs out of turns. The
//! client's own file about the agent tells both.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use walkdir::WalkDir;

use super::assignments;
use crate::checkout::{Checkout, records};
use crate::processes::Process;
use crate::protocol::Caller;
use crate::secrets;

const RECORD: &str = "agent.json";

#[derive(Serialize, Deserialize)]
pub struct Subagent {
    agent: Author,
    /// Where the client keeps its files about the session's subagents.
    subagents: Option<PathBuf>,
    #[serde(default)]
    session: String,
    /// The worktree that its session was in at its start.
    parent: Option<PathBuf>,
    client: Option<Process>,
    #[serde(default)]
    is_resumed: bool,
    #[serde(default)]
    has_stopped: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Author {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// The description that its parent gave, with secrets masked.
    pub task: Option<String>,
}

impl Subagent {
    /// `None` also if the record cannot be read, which gives nobody any right to the worktree.
    pub fn of(worktree: &Checkout) -> Option<Self> {
        Self::read(worktree).ok()?
    }

    pub fn read(worktree: &Checkout) -> Result<Option<Self>> {
        records::read(&records::folder(worktree)?.join(RECORD))
    }

    /// Notes that the calling subagent has started in its own `worktree`, or has been resumed there.
    pub fn start(worktree: &Checkout, caller: &Caller, id: &str) -> Result<()> {
        let is_resumed = Self::of(worktree).is_some_and(|earlier| earlier.agent.id == id);
        let transcript = caller.transcript.as_ref();
        let subagent = Self {
            agent: Author {
                id: id.into(),
                kind: caller.agent_type.clone(),
                task: None,
            },
            subagents: transcript.map(|file| file.with_extension("").join("subagents")),
            session: caller.session.clone(),
            parent: assignments::of_session(caller)
                .and_then(|session| Some(session.worktree?.root)),
            client: Process::client(),
            is_resumed,
            has_stopped: false,
        };
        subagent.save(worktree)
    }

    /// Does nothing if `worktree` is not that subagent's own.
    pub fn stop(worktree: &Checkout, id: &str) -> Result<()> {
        match Self::of(worktree) {
            Some(mut subagent) if subagent.agent.id == id => {
                subagent.has_stopped = true;
                subagent.save(worktree)
            }
            _ => Ok(()),
        }
    }

    /// Only for a hook: from inside the client's sandbox, no process seems to be alive.
    pub fn stop_if_orphaned(worktree: &Checkout) -> Result<()> {
        match Self::of(worktree) {
            Some(subagent)
                if !subagent.has_stopped
                    && subagent.client.is_some_and(|client| !client.is_alive()) =>
            {
                Self::stop(worktree, subagent.id())
            }
            _ => Ok(()),
        }
    }

    fn save(mut self, worktree: &Checkout) -> Result<()> {
        // The record outlasts the client's file.
        self.look_up_task();
        records::write(&records::folder(worktree)?.join(RECORD), &self)
    }

    pub fn id(&self) -> &str {
        &self.agent.id
    }

    pub fn into_author(mut self) -> Author {
        // The client may write its file only after SubagentStart.
        self.look_up_task();
        self.agent
    }

    pub fn has_ended(&self) -> bool {
        self.has_stopped
            || self
                .clients_file()
                .is_some_and(|file| file["finished"] == true)
    }

    pub fn has_ended_in(&self, session: &str) -> bool {
        self.session == session && self.has_ended()
    }

    /// Once it has ended, its worktree is the parent's to test, land and remove. The parent may have
    /// entered a worktree since it started the child.
    pub fn is_ended_child_of(&self, parent: &Checkout) -> bool {
        let was_entered = || {
            assignments::worktree_of(&self.session).is_some_and(|now| now.root == parent.root)
                // The rights go with the worktree, so a sibling at work there would get them too.
                && Self::of(parent).is_none_or(|sibling| sibling.has_ended())
        };
        (self.parent.as_ref() == Some(&parent.root) || was_entered()) && self.has_ended()
    }

    /// The client that has resumed it and is still running it. The client takes no lock for that.
    pub fn resumer(&self) -> Option<Process> {
        self.client
            .filter(|_| self.is_resumed && !self.has_ended())
            .filter(|client| client.is_alive())
    }

    fn look_up_task(&mut self) {
        if self.agent.task.is_none()
            && let Some(file) = self.clients_file()
            && let Some(task) = file["description"].as_str()
        {
            self.agent.task = Some(secrets::mask_text(task).into_owned());
        }
    }

    /// That of a Workflow's agent lies deeper.
    fn clients_file(&self) -> Option<Value> {
        let name = format!("agent-{}.meta.json", self.agent.id);
        let walk = WalkDir::new(self.subagents.as_ref()?).max_depth(3);
        let file = walk
            .into_iter()
            .flatten()
            .find(|entry| entry.file_name() == name.as_str())?;
        serde_json::from_slice(&fs::read(file.path()).ok()?).ok()
    }
}
