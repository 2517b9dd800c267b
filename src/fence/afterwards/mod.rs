//! The check afterwards: finding what changed outside the worktree while a command ran.
//!
//! Before the call, a [`Baseline`] copies the few small files of git that keep no history. After
//! it, `files` goes by change times, `refs` by git's reflogs, and `git_dir` and `index` by the
//! baseline. Each yields a [`Change`], which the policy judges as it would an effect of a command.
//! `evidence` then says whether this command can be shown to have made it.

mod baseline;
mod change;
mod evidence;
mod files;
mod git_dir;
mod index;
mod refs;

use std::time::SystemTime;

pub use baseline::Baseline;
pub use change::{Change, Subject};
pub use evidence::Evidence;
pub use files::{change_time, file_changes};

use crate::checkout::Territory;

/// The changes to git's shared state, in the order in which to undo them.
pub fn git_changes(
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
        changes.extend(refs::of_main(main, &git.common, baseline, since));
        changes.extend(index::change(main, &git.common, baseline));
    }
    let siblings = territory.siblings().iter();
    changes.extend(siblings.filter_map(|sibling| refs::of_sibling(sibling, since)));
    changes
}
