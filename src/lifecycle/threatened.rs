//! Which worktrees a shell command would remove.

use anyhow::Result;

use crate::analysis::Analysis;
use crate::checkout::{Checkout, paths};
use crate::effect::{GitChange, Report, Target};

/// Whether the repository of `checkout` may have a worktree at all. It is cheap to ask.
pub fn has_worktrees(checkout: &Checkout) -> bool {
    let Some(git) = &checkout.git else {
        return false;
    };
    git.is_linked() || git.common.join("worktrees").exists()
}

/// The worktrees of `checkout`'s repository that the effects would take away.
pub fn removed_by(analysis: &Analysis, checkout: &Checkout) -> Result<Vec<Checkout>> {
    let removals: Vec<_> = analysis
        .writes()
        .filter(|target| target.access.removes())
        .filter(|target| target.reaches_below() || !target.is_known())
        .collect();
    let (mut removes_any, mut prunes) = (false, false);
    let mut cleaned = Vec::new();
    for report in analysis.reports() {
        match report {
            Report::RemovesUnknownWorktree => removes_any = true,
            Report::Git { change, .. } if *change == GitChange::PruneWorktrees => prunes = true,
            Report::GitRewrites(rewrite) if rewrite.removes_checkouts => {
                cleaned.extend(&rewrite.root)
            }
            _ => {}
        }
    }
    if removals.is_empty() && cleaned.is_empty() && !removes_any && !prunes {
        return Ok(Vec::new());
    }
    let mut worktrees = checkout.worktrees()?;
    worktrees.retain(|worktree| {
        let root = &worktree.root;
        removes_any
            || removals.iter().any(|target| removes(target, worktree))
            || cleaned
                .iter()
                .any(|top| root != *top && root.starts_with(top))
            || prunes && !worktree.exists()
    });
    Ok(worktrees)
}

fn removes(target: &Target, worktree: &Checkout) -> bool {
    let top = target.known_part();
    // Rescues are stored in the repository, so none would survive its removal.
    if paths::below(worktree.repository(), top).is_some() {
        return false;
    }
    let git_dir = worktree.git.as_ref().map(|git| git.own.as_path());
    let mut parts = [Some(worktree.root.as_path()), git_dir]
        .into_iter()
        .flatten();
    if target.is_known() {
        parts.any(|part| paths::below(part, top).is_some())
    } else if target.reaches_below() {
        // `find . -name '*.log' -delete` in a worktree does not remove that worktree.
        parts.any(|part| part != top && part.starts_with(top))
    } else {
        // As in `rm -rf .claude/worktrees/$name`.
        parts.any(|part| part.parent() == Some(top))
    }
}
