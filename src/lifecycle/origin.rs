//! Who made a worktree, and what it held before anybody worked in it.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::lock::Lock;
use super::name::{branch_for, name_of};
use crate::checkout::{AGENT_WORKTREES, Checkout, records};

pub(super) const RECORD: &str = "origin.json";

/// Every worktree that treefence has checked out has one.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Origin {
    /// The head of the pull request, which the remote has although no ref here says so.
    pub fetched: Option<String>,
    /// The fingerprint of each file that creation put there.
    pub furnished: BTreeSet<String>,
}

impl Origin {
    pub fn of(worktree: &Checkout) -> Result<Option<Self>> {
        records::read(&records::folder(worktree)?.join(RECORD))
    }

    pub fn save(&self, worktree: &Checkout) -> Result<()> {
        records::write(&records::folder(worktree)?.join(RECORD), self)
    }
}

pub fn is_ours(worktree: &Checkout) -> bool {
    records::folder(worktree).is_ok_and(|folder| folder.join(RECORD).exists())
}

/// Whether a person made `worktree`. Of one in the client's own folder that is never certain.
pub fn is_hand_made(worktree: &Checkout) -> bool {
    let clients_folder = worktree.project().join(AGENT_WORKTREES);
    !worktree.root.starts_with(clients_folder) && !is_for_agents(worktree)
}

/// Whether treefence or Claude Code made `worktree`, and not a person.
pub fn is_for_agents(worktree: &Checkout) -> bool {
    let Some(git) = &worktree.git else {
        return true;
    };
    let is_where_the_client_puts_it = worktree
        .root
        .parent()
        .is_some_and(|folder| folder.ends_with(AGENT_WORKTREES));
    is_ours(worktree)
        || git.own.join("CLAUDE_BASE").exists()
        || matches!(Lock::of(worktree), Ok(Some(Lock::Creating(_))))
        || is_where_the_client_puts_it && worktree.branch() == Some(branch_for(&name_of(worktree)))
}
