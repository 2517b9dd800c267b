//! Git's lock on a worktree, whose reason says who holds it. A copy has the same file among its
//! records.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use super::name::is_for_workflow;
use crate::checkout::{Checkout, records};
use crate::files;
use crate::processes::Process;

const CREATING: &str = "treefence is creating this worktree";

pub(super) enum Lock {
    Client(Process),
    /// Once its process is gone, it marks a creation that was cut short.
    Creating(Process),
    Person {
        reason: String,
    },
}

impl Lock {
    pub fn of(worktree: &Checkout) -> Result<Option<Self>> {
        Ok(files::optional(files::read_text(&file(worktree)?))?
            .map(|reason| Self::parse(reason.trim())))
    }

    pub fn parse(reason: &str) -> Self {
        let holder = reason
            .rfind("(pid ")
            .and_then(|at| Process::parse(&reason[at..]));
        match holder {
            Some(holder) if reason.starts_with("claude ") => Self::Client(holder),
            Some(holder) if reason.starts_with(CREATING) => Self::Creating(holder),
            _ => Self::Person {
                reason: reason.to_owned(),
            },
        }
    }

    pub fn is_dead(&self) -> bool {
        matches!(self, Self::Client(holder) | Self::Creating(holder) if !holder.is_alive())
    }

    /// Completes "the worktree is ...".
    pub fn describe(&self) -> String {
        match self {
            Self::Client(holder) => format!("in use by Claude Code {holder}"),
            Self::Creating(holder) => format!("being created {holder}"),
            Self::Person { reason } if reason.is_empty() => "locked".into(),
            Self::Person { reason } => format!("locked: {reason}"),
        }
    }
}

pub(super) fn creating_reason() -> String {
    format!("{CREATING} {}", Process::current())
}

/// Locks `worktree` in the client's own words, so that the client can tell when the lock is dead.
pub(super) fn hand_to_client(worktree: &Checkout, name: &str) -> Result<()> {
    let kind = if name.starts_with("agent-") || is_for_workflow(name) {
        "agent"
    } else {
        "session"
    };
    match Process::client() {
        Some(client) => set(worktree, &format!("claude {kind} {name} {client}")),
        None => release(worktree),
    }
}

pub(super) fn set(worktree: &Checkout, reason: &str) -> Result<()> {
    Ok(files::replace(
        &file(worktree)?,
        format!("{reason}\n").as_bytes(),
    )?)
}

pub(super) fn release(worktree: &Checkout) -> Result<()> {
    files::optional(fs::remove_file(file(worktree)?))?;
    Ok(())
}

fn file(worktree: &Checkout) -> Result<PathBuf> {
    Ok(worktree
        .git
        .as_ref()
        .map_or_else(|| records::folder(worktree), |git| Ok(git.own.clone()))?
        .join("locked"))
}
