//! What a tool call in a worktree means for the notes there.

use anyhow::Result;

use super::{edits, may_be_named_in};
use crate::analysis::Analysis;
use crate::checkout::Checkout;
use crate::effect::Target;

/// Records each note that the call names, so that its edit can be told from git's later.
pub fn starts(worktree: &Checkout, call_id: &str, analysis: &Analysis) -> Result<()> {
    let mut named = Vec::new();
    for target in analysis.writes().filter(|target| is_in_memory(target)) {
        if target.is_known() {
            named.push(edits::Named {
                file: &target.path,
                is_sole_writer: is_sole_writer(target, analysis),
            });
        }
    }
    if named.is_empty() {
        return Ok(());
    }
    edits::call_starts(worktree, call_id, &named)
}

/// Whether the call may have written a note. `command` is empty for a file tool.
pub fn may_write_notes(command: &str, analysis: &Analysis) -> bool {
    may_be_named_in(command) || analysis.writes().any(is_in_memory)
}

/// Whether git may replace notes in the course of the call.
pub fn git_may_replace_notes(analysis: &Analysis) -> bool {
    analysis.git_rewrites().next().is_some()
}

/// Whether nothing else in the call can change the note that `target` names.
fn is_sole_writer(target: &Target, analysis: &Analysis) -> bool {
    let is_above = |other: &Target| {
        other.reaches_below()
            && other.known_part() != target.path.as_path()
            && target.path.starts_with(other.known_part())
    };
    analysis.is_complete() && !git_may_replace_notes(analysis) && !analysis.writes().any(is_above)
}

fn is_in_memory(target: &Target) -> bool {
    may_be_named_in(&target.path.to_string_lossy())
}
