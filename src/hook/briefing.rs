//! What an isolated agent is told when it starts, or enters a worktree.

use super::other_hooks;
use crate::checkout::Checkout;
use crate::guard::{Situation, Standing};
use crate::state::ports;
use crate::{borrowing, fence, text};

/// Nothing for an agent that has no worktree to work in.
pub fn lines(situation: &Situation) -> Vec<String> {
    match &situation.isolation {
        Some(isolation) if !isolation.is_lost() && isolation.standing != Standing::Visiting => {
            for_worktree(&isolation.worktree)
        }
        _ => Vec::new(),
    }
}

fn for_worktree(worktree: &Checkout) -> Vec<String> {
    let mut lines = vec![format!(
        "treefence: Your worktree is {}. The repository's other checkouts are read-only for you.",
        text::inert(&worktree.root.to_string_lossy())
    )];
    if let Some(first) = ports::first_of(&worktree.root) {
        let last = first + ports::COUNT - 1;
        // The client runs our shell code for neither.
        let variable = if fence::IS_ABSENT || other_hooks::has_powershell_tool() {
            format!("set TREEFENCE_PORT to {first} for scripts that read it")
        } else {
            format!("$TREEFENCE_PORT is {first}")
        };
        lines.push(format!(
            "If you start a server, use the ports {first} to {last} ({variable})."
        ));
    }
    lines.extend(borrowing::warnings(worktree));
    lines
}
