//! Where a worktree's own work begins.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::base;
use super::loose_work::git_dirs;
use super::project::Project;
use crate::checkout::{Checkout, name_of, records};
use crate::git::Git;

const RECORD: &str = "squashes.json";

/// A `land --squash`, which leaves no trace in the graph. It is noted before it is made.
#[derive(Serialize, Deserialize)]
pub struct Squash {
    head: String,
    commit: String,
}

#[derive(Default, Serialize, Deserialize)]
struct Squashes {
    oldest_first: Vec<Squash>,
}

impl Squash {
    pub fn note(worktree: &Checkout, head: &str, commit: &str) -> Result<()> {
        let file = records::folder(worktree)?.join(RECORD);
        let mut squashes: Squashes = records::read(&file)?.unwrap_or_default();
        squashes.oldest_first.push(Self {
            head: head.into(),
            commit: commit.into(),
        });
        records::write(&file, &squashes)
    }

    /// The worktree's latest commit that has been squashed into the history of `target`.
    pub fn landed_in(worktree: &Checkout, target: &str) -> Result<Option<String>> {
        let file = records::folder(worktree)?.join(RECORD);
        let squashes: Squashes = records::read(&file)?.unwrap_or_default();
        let git_dir = &git_dirs(worktree)?.own;
        let git = || Git::in_git_dir(git_dir);
        let exists = |commit: &str| -> Result<bool> {
            let found = git().args(["rev-list", "-1", "--ignore-missing", commit, "--"]);
            Ok(!found.bytes()?.is_empty())
        };
        for Self { head, commit } in squashes.oldest_first.into_iter().rev() {
            // Git may have collected a squash that was never used.
            if exists(&commit)?
                && exists(&head)?
                && git()
                    .args(["merge-base", "--is-ancestor", &commit, target])
                    .says_yes()?
            {
                return Ok(Some(head));
            }
        }
        Ok(None)
    }
}

/// The last commit that the worktree shares with this checkout, the main one or the remote's default
/// branch, or that has been squashed into this checkout.
pub fn of(project: &Project, worktree: &Checkout) -> Result<String> {
    let mut others = Vec::from_iter(project.git().resolve("HEAD")?);
    others.extend(base::default_tip(project)?);
    if let Some(here) = &project.here.git
        && project.here.root != worktree.root
        && let Some(head) = Git::in_git_dir(&here.own).resolve("HEAD")?
    {
        others.extend(Squash::landed_in(worktree, &head)?);
        others.push(head);
    }
    let (git_dir, name) = (&git_dirs(worktree)?.own, name_of(worktree));
    let git = || Git::in_git_dir(git_dir);
    let head = git()
        .resolve("HEAD")?
        .with_context(|| format!("{name} has no commit yet"))?;
    let base = git()
        .args(["merge-base", &head])
        .args(others)
        .query_text()?;
    base.with_context(|| format!("{name} shares no history with this checkout"))
}
