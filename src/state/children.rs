//! Which worktree's session started the subagent of another worktree. Once that subagent has
//! stopped, its worktree is the parent's to test, land and remove.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::checkout::{Checkout, records};

const RECORD: &str = "parent.json";

#[derive(Serialize, Deserialize)]
struct Parentage {
    parent: PathBuf,
    agent_id: String,
    has_stopped: bool,
}

fn read(child: &Checkout) -> Result<Option<Parentage>> {
    records::read(&records::folder(child)?.join(RECORD))
}

fn write(child: &Checkout, parentage: &Parentage) -> Result<()> {
    records::write(&records::folder(child)?.join(RECORD), parentage)
}

/// The subagent has started in `child`, or has been resumed there.
pub fn note_start(child: &Checkout, agent_id: &str, parent: &Checkout) -> Result<()> {
    let parentage = Parentage {
        parent: parent.root.clone(),
        agent_id: agent_id.to_owned(),
        has_stopped: false,
    };
    write(child, &parentage)
}

/// Does nothing if `child` is not that subagent's own worktree.
pub fn note_stop(child: &Checkout, agent_id: &str) -> Result<()> {
    match read(child)? {
        Some(mut parentage) if parentage.agent_id == agent_id => {
            parentage.has_stopped = true;
            write(child, &parentage)
        }
        _ => Ok(()),
    }
}

pub(super) fn is_stopped_child(child: &Checkout, parent: &Checkout) -> bool {
    matches!(read(child), Ok(Some(it)) if it.has_stopped && it.parent == parent.root)
}
