//! Keeping the notes of a worktree in step with the calls made there.

use anyhow::Result;

use super::delivery::person_messages;
use crate::analysis::Analysis;
use crate::guard::Situation;
use crate::lifecycle;
use crate::memory::{self, calls, edits};
use crate::protocol::{Call, Messages, Tool};

/// A failure here does not stop the call. Its edit is then not recorded, so the merge can add its
/// lines to main's note but remove none.
pub fn before_call(situation: &Situation, call: &Call, analysis: &Analysis) {
    if let Err(error) = prepare(situation, call, analysis) {
        tracing::warn!(%error, "cannot prepare the worktree's memory for a call");
    }
}

fn prepare(situation: &Situation, call: &Call, analysis: &Analysis) -> Result<()> {
    let Some(worktree) = situation.worktree_here() else {
        return Ok(());
    };
    if calls::git_may_replace_notes(analysis) && lifecycle::is_for_agents(worktree) {
        memory::before_git(worktree)?;
    }
    calls::starts(worktree, &call.id, analysis)
}

pub fn after_call(situation: &Situation, call: &Call, analysis: &Analysis) -> Result<Messages> {
    let Some(worktree) = situation.worktree_here() else {
        return Ok(Messages::default());
    };
    let (command, is_running) = match &call.tool {
        Tool::Shell {
            command,
            background,
            ..
        } => (&command[..], *background),
        _ => ("", false),
    };
    let names_memory = calls::may_write_notes(command, analysis);
    if names_memory {
        edits::call_ends(worktree, &call.id)?;
    }
    if !is_running && calls::git_may_replace_notes(analysis) {
        memory::after_git(worktree)?;
    }
    // An agent that is stopped or runs out of turns gets no SubagentStop.
    if names_memory {
        return Ok(person_messages(
            lifecycle::secure_notes(worktree)?.warnings(),
        ));
    }
    Ok(Messages::default())
}
