//! Running `land --check` in a throwaway worktree of the merged commit.
//!
//! It is furnished like any new worktree. It lies in the temporary folder, because below the main
//! checkout Node and Cargo would find that checkout's files.

use anyhow::{Context, Result};

use super::furnish::furnish;
use super::include::included_files;
use super::name::name_of;
use super::project::Project;
use super::{commands, tree};
use crate::checkout::{Checkout, paths};
use crate::settings::claude::ClaudeSettings;

pub(super) fn run(
    project: &Project,
    worktree: &Checkout,
    commit: &str,
    command: &str,
) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let root = paths::resolve(scratch.path()).join(name_for(worktree));
    let check = || -> Result<()> {
        let lock = project.lock_repository()?;
        let add = project
            .git()
            .args(["worktree", "add", "--quiet", "--detach"]);
        add.arg(&root).arg(commit).run()?;
        drop(lock);
        let trial = Checkout::at(&root)?.context("git made no checkout for the check")?;
        let included = trial.main.as_deref().map(included_files).transpose()?;
        let settings = ClaudeSettings::of_session(&project.root);
        furnish(project, &trial, &settings, &included.unwrap_or_default())?;
        commands::run(command, &root, &trial).map(drop).context(
            "the check failed on the merged result, so this checkout is unchanged; fix it in \
             the worktree and land it again",
        )
    };
    let result = check();
    result.and(clear(project, worktree))
}

/// Removes the throwaway worktree, also one that a killed run has left. The caller holds the lock
/// on `worktree`, so no check is running in it.
pub(super) fn clear(project: &Project, worktree: &Checkout) -> Result<()> {
    for trial in project.worktrees()? {
        if name_of(&trial) == name_for(worktree) {
            let _lock = project.lock_repository()?;
            tree::delete(&trial.root)?;
            let remove = project.git().args(["worktree", "remove", "-ff"]);
            remove.arg(&trial.root).run()?;
        }
    }
    Ok(())
}

fn name_for(worktree: &Checkout) -> String {
    format!("treefence-check-{}", tree::key(&worktree.root))
}
