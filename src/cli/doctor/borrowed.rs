//! Worktrees that would run another checkout's code.

use super::findings::{Check, Findings};
use crate::borrowing;
use crate::checkout::Checkout;

pub fn inspect(findings: &mut Findings, checkout: &Checkout) {
    let worktrees = checkout.worktrees().unwrap_or_else(|error| {
        findings.warning(
            Check::Borrowed,
            format!("{error:#}"),
            "Make that folder readable.",
        );
        Vec::new()
    });
    for worktree in worktrees {
        for borrowed in borrowing::find(&worktree) {
            let message = format!("{}: {}", worktree.root.display(), borrowed.problem);
            findings.warning(Check::Borrowed, message, borrowed.advice());
        }
    }
}
