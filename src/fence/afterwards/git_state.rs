//! All changes to git's shared state.

use std::time::SystemTime;

use super::baseline::Baseline;
use super::change::{Change, Subject};
use super::{git_dir, index, refs};
use crate::checkout::Territory;

/// The changes to git's shared state, in the order in which to undo them.
pub fn changes(
    territory: &Territory,
    baseline: Option<&Baseline>,
    since: SystemTime,
) -> Vec<Change> {
    let worktree = territory.worktree;
    let Some(git) = &worktree.git else {
        return Vec::new();
    };
    if !git.common.exists() {
        let subject = Subject::DotGit(git.common.clone());
        return vec![Change::new(subject, None)];
    }
    let nothing = Baseline::default();
    let baseline = baseline.unwrap_or(&nothing);
    let mut changes = git_dir::lost_pointers(territory, since);
    changes.extend(git_dir::config(&git.common, baseline));
    changes.extend(git_dir::plain_files(worktree, &git.common, baseline, since));
    changes.extend(git_dir::stash(&git.common, baseline));
    if let Some(main) = &worktree.main {
        if let Some(head) = baseline.text("HEAD") {
            let tip = baseline.tip.as_ref();
            changes.extend(refs::of_main(main, &git.common, head, tip, since));
        }
        if let Some(kept) = &baseline.index {
            changes.extend(index::change(main, &git.common, kept));
        }
    }
    let siblings = territory.siblings().iter();
    changes.extend(siblings.filter_map(|sibling| refs::of_sibling(sibling, since)));
    changes
}
