//! Which worktree a caller is kept in, if any.

use std::path::PathBuf;

use crate::checkout::{AGENT_WORKTREES, Checkout, Territory, paths};
use crate::memory::{Workspace, definition};
use crate::protocol::Caller;
use crate::state::{assignments, scratch};

/// An agent that has, or had, a worktree.
#[derive(Debug)]
pub struct Isolation {
    pub worktree: Checkout,
    pub standing: Standing,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Standing {
    AtHome,
    /// The session belongs in main, and only stands in the worktree for now.
    Visiting,
    /// The agent's shell has moved out of its worktree, to this folder.
    Strayed(PathBuf),
    /// The worktree no longer exists.
    Lost,
    /// The agent's definition asks for a worktree, but it was started in the main checkout.
    Missing,
}

impl Isolation {
    /// `checkout` is the one that the caller stands in.
    pub(super) fn of(caller: &Caller, checkout: Option<&Checkout>) -> Option<Self> {
        let here = checkout.filter(|checkout| checkout.is_worktree());
        let is_subagent = caller.agent_id.is_some();
        let mut assignment = assignments::of(caller);
        // The person has moved the session, so it belongs where it now stands.
        if !is_subagent
            && checkout.is_some()
            && assignment
                .as_ref()
                .is_some_and(|given| given.is_outdated(caller))
        {
            assignments::set(caller, here.cloned());
            assignment = assignments::of(caller);
        }
        // A subagent without a worktree of its own shares its session's.
        if assignment.is_none() && is_subagent && here.is_none() {
            assignment = assignments::of_session(caller);
        }
        let belongs_in_main = match assignment.map(|assignment| assignment.worktree) {
            Some(Some(given)) => return Some(Self::assigned(given, here, caller)),
            Some(None) => true,
            None => false,
        };
        let (worktree, standing) = match here {
            Some(here) if belongs_in_main => (here.clone(), Standing::Visiting),
            Some(here) => (here.clone(), Standing::AtHome),
            None => match checkout?.vanished_worktree(&caller.cwd) {
                Some(folder) if is_subagent || !belongs_in_main => (folder, Standing::Lost),
                _ => (missing_worktree(caller, checkout?)?, Standing::Missing),
            },
        };
        Some(Self { worktree, standing })
    }

    /// For a caller that was given the worktree `given`, and stands in the worktree `here`.
    fn assigned(given: Checkout, here: Option<&Checkout>, caller: &Caller) -> Self {
        if let Some(here) = here {
            let is_unrelated =
                given.repository() != here.repository() && !here.root.starts_with(&given.root);
            if is_unrelated || paths::same(&given.root, &here.root) {
                return Self {
                    worktree: here.clone(),
                    standing: Standing::AtHome,
                };
            }
        }
        let standing = if !given.exists() {
            Standing::Lost
        } else if paths::resolve(&caller.cwd).starts_with(&given.root) {
            Standing::AtHome
        } else {
            Standing::Strayed(caller.cwd.clone())
        };
        Self {
            worktree: given,
            standing,
        }
    }

    pub fn is_lost(&self) -> bool {
        matches!(self.standing, Standing::Lost | Standing::Missing)
    }

    pub fn territory(&self) -> Territory<'_> {
        scratch::territory(&self.worktree, self.is_lost())
    }
}

/// The worktree that the client should have given an agent with `isolation: worktree`.
fn missing_worktree(caller: &Caller, main: &Checkout) -> Option<Checkout> {
    let name = caller.agent_type.as_deref()?;
    let agent = definition::find(&Workspace::new(&caller.cwd, Some(main)), name)?;
    if agent.isolation.as_deref() != Some("worktree") {
        return None;
    }
    let folder = format!("agent-{}", caller.agent_id.as_deref().unwrap_or("session"));
    main.vanished_worktree(&main.root.join(AGENT_WORKTREES).join(folder))
}
