//! What the hooks, the launcher and the library's questions leave each other about a shell call.
//!
//! Each session with a fence has a folder of small files:
//!
//! | File | Written by | Says |
//! |---|---|---|
//! | `armed` | SessionStart | The session's shells call the launcher |
//! | `HASH.ticket` | PreToolUse | The call with this text and folder is to be fenced |
//! | `HASH.marks` | The launcher and questions | It was fenced, and what the fence could not see |
//! | `HASH.refusals` | Questions | What the fence has refused one agent |
//! | `missed` | PostToolUse | The latest ticket was never picked up |
//!
//! A command that the person types has no ticket, and so no fence.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::afterwards::Baseline;
use crate::checkout::Checkout;
use crate::files;
use crate::state::store::SHELLS;

const ARMED: &str = "armed";
const MISSED: &str = "missed";
/// Nothing is appended to a larger file, so a program that retries forever cannot fill the disk.
const MOST_BYTES: u64 = 256 << 10;

#[derive(Clone, Serialize, Deserialize)]
pub struct Ticket {
    pub call_id: String,
    /// Empty for the session itself.
    pub agent_id: String,
    pub worktree: Checkout,
    pub is_lost: bool,
    pub is_background: bool,
    pub needs_namespace: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Mark {
    Fenced,
    /// A namespace was entered, in which the main checkout is read-only or not.
    Namespace {
        closes_main: bool,
    },
    /// The call has started a program that the library cannot see, or made a change that it could
    /// not check.
    Unseen {
        time: SystemTime,
        baseline: Box<Baseline>,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Refusal {
    pub call_id: String,
    pub path: String,
    pub message: String,
    /// The program often tries this without needing it, and carries on.
    pub is_optional: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SessionDir(PathBuf);

impl SessionDir {
    /// `None` for an id that could not be a file's name.
    pub fn of(session: &str) -> Option<Self> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        if session.is_empty() || !session.chars().all(is_plain) {
            return None;
        }
        Some(Self(SHELLS.folder()?.join(session)))
    }

    /// Where marks and refusals go in the client's sandbox, which may write the git dir but not
    /// treefence's own folder.
    pub fn in_git_dir(worktree: &Checkout) -> Option<Self> {
        Some(Self(worktree.git.as_ref()?.common.join("treefence/shells")))
    }

    pub fn arm(&self) -> io::Result<()> {
        files::create_private_dir(&self.0)?;
        files::replace(&self.0.join(ARMED), b"")
    }

    pub fn was_missed(&self) -> bool {
        self.0.join(MISSED).exists()
    }

    pub fn set_missed(&self, is_missed: bool) {
        // Without it, the check afterwards merely lacks its baseline.
        let file = self.0.join(MISSED);
        _ = if is_missed {
            fs::write(file, "")
        } else {
            fs::remove_file(file)
        };
    }

    /// Writes the ticket, and returns whether that worked. It fails if the session was not armed,
    /// since the folder is then missing.
    pub fn issue(&self, cwd: &Path, command: &str, ticket: &Ticket) -> bool {
        serde_json::to_vec(ticket)
            .is_ok_and(|json| fs::write(self.ticket_file(cwd, command), json).is_ok())
    }

    /// Returns whether there was a ticket.
    pub fn withdraw(&self, cwd: &Path, command: &str) -> bool {
        fs::remove_file(self.ticket_file(cwd, command)).is_ok()
    }

    /// Withdraws the tickets of an agent that has stopped, whose calls were declined.
    pub fn withdraw_all(&self, agent_id: &str) {
        for entry in fs::read_dir(&self.0).into_iter().flatten().flatten() {
            if read_ticket(&entry.path()).is_some_and(|ticket| ticket.agent_id == agent_id) {
                _ = fs::remove_file(entry.path());
            }
        }
    }

    /// Each ticket serves one shell.
    pub fn pick_up(&self, cwd: &Path, command: &str) -> Option<Ticket> {
        let ticket = read_ticket(&self.ticket_file(cwd, command))?;
        self.withdraw(cwd, command);
        Some(ticket)
    }

    /// The launcher knows a call only by its text and by the folder that it starts in.
    fn ticket_file(&self, cwd: &Path, command: &str) -> PathBuf {
        // The client passes no longer command to a shell, and hashing one would take time.
        let text = command.trim().as_bytes();
        let text = &text[..text.len().min(128 << 10)];
        let key = [cwd.as_os_str().as_encoded_bytes(), b"\0", text].concat();
        self.file(key, "ticket")
    }

    /// Starts the call's marks. It fails if the folder cannot be written.
    pub fn begin(&self, ticket: &Ticket) -> io::Result<()> {
        files::create_private_dir(&self.0)?;
        let marks = self.file(&ticket.call_id, "marks");
        append(&marks, &Mark::Fenced, true)?;
        // PostToolUse comes too early to read the marks of a background call.
        if ticket.is_background {
            fs::remove_file(marks)?;
        }
        Ok(())
    }

    /// Adds to the marks of a call that has not ended.
    pub fn mark(&self, call_id: &str, mark: &Mark) {
        _ = append(&self.file(call_id, "marks"), mark, false);
    }

    pub fn needs_unseen_mark(&self, call_id: &str) -> bool {
        let marks = lines::<Mark>(&self.file(call_id, "marks"));
        !marks.is_empty() && !marks.iter().any(|mark| matches!(mark, Mark::Unseen { .. }))
    }

    pub fn take_marks(&self, call_id: &str) -> Vec<Mark> {
        let file = self.file(call_id, "marks");
        let marks = lines(&file);
        if !marks.is_empty() {
            _ = fs::remove_file(file);
        }
        marks
    }

    pub fn add_refusal(&self, agent: &str, refusal: &Refusal) -> io::Result<()> {
        append(&self.file(agent, "refusals"), refusal, true)
    }

    pub fn take_refusals(&self, agent: &str) -> Vec<Refusal> {
        parse_lines(&files::take(&self.file(agent, "refusals")))
    }

    fn file(&self, key: impl AsRef<[u8]>, kind: &str) -> PathBuf {
        self.0.join(format!("{}.{kind}", files::name_for(key)))
    }
}

pub fn agent_key(session: &str, agent_id: &str) -> String {
    format!("{session}/{agent_id}")
}

fn read_ticket(file: &Path) -> Option<Ticket> {
    if file.extension()? != "ticket" {
        return None;
    }
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

fn append(path: &Path, record: &impl Serialize, creates: bool) -> io::Result<()> {
    let mut file = File::options().append(true).create(creates).open(path)?;
    if file.metadata()?.len() > MOST_BYTES {
        return Ok(());
    }
    let mut line = serde_json::to_vec(record)?;
    line.push(b'\n');
    file.write_all(&line)
}

fn lines<T: DeserializeOwned>(path: &Path) -> Vec<T> {
    parse_lines(&files::read_text(path).unwrap_or_default())
}

fn parse_lines<T: DeserializeOwned>(text: &str) -> Vec<T> {
    text.lines()
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect()
}

/// How the message of each refusal starts.
pub const STOPPED: &str = "treefence: The fence stopped";
