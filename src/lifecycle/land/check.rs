//! Running `land --check` in a throwaway worktree of the merged commit.
//!
//! It lies in the temporary folder, because below the main checkout Node and Cargo would find that
//! checkout's files. It is furnished like any new worktree, except that no folder is linked to the
//! main checkout's: `npm ci` would empty that.

use std::io;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::checkout::{Checkout, name_of, paths};
use crate::lifecycle::furnish::add_files;
use crate::lifecycle::include::included_files;
use crate::lifecycle::lock::{self, Lock};
use crate::lifecycle::project::Project;
use crate::lifecycle::{commands, submodules, tree};

const PREFIX: &str = "treefence-check-";

pub struct Check<'a> {
    /// Shell text that must succeed on the merged result.
    pub script: &'a str,
    /// Has its say on each shell before that starts in the throwaway worktree.
    pub adjust: &'a dyn Fn(&mut Command, &Checkout),
}

pub fn run(project: &Project, worktree: &Checkout, commit: &str, check: &Check) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let name = format!("{PREFIX}{}", tree::key(scratch.path()));
    let root = paths::resolve(scratch.path()).join(name);
    let lock = project.lock_repository()?;
    project
        .git()
        .config("core.sparseCheckout", "false")
        .args(["worktree", "add", "--quiet", "--detach"])
        .args(["--lock", "--reason", &lock::creating_reason()])
        .arg(&root)
        .arg(commit)
        .run()?;
    drop(lock);
    let trial = Checkout::at(&root)?.context("git made no checkout for the check")?;
    let result = run_in(project, &trial, worktree, check);
    result.and(remove(project, &trial))
}

fn run_in(project: &Project, trial: &Checkout, worktree: &Checkout, check: &Check) -> Result<()> {
    // The worktree may have added a submodule, which the main checkout lacks.
    if let Err(error) = submodules::populate(&worktree.root, &trial.root) {
        tracing::warn!(%error, "the submodules come from the main checkout");
    }
    let included = trial.main.as_deref().map(included_files).transpose()?;
    add_files(trial, &[], &included.unwrap_or_default())?;
    let setup = project
        .settings
        .worktrees
        .setup
        .iter()
        .map(|script| ("`setup`", script.as_str()));
    for (name, script) in setup.chain([("the check", check.script)]) {
        let mut shell = commands::shell(script, &trial.root, trial);
        (check.adjust)(&mut shell, trial);
        let status = shell
            .stdin(Stdio::null())
            .stdout(io::stderr())
            .status()
            .context("cannot run a shell")?;
        ensure!(
            status.success(),
            "{name} failed on the merged result ({status}), so this checkout is unchanged; fix it \
             in the worktree and land it again"
        );
    }
    Ok(())
}

pub fn is_trial(worktree: &Checkout) -> bool {
    name_of(worktree).starts_with(PREFIX)
        && matches!(Lock::of(worktree), Ok(Some(Lock::Creating(_))))
}

/// Removes the throwaway worktrees of runs that were killed.
pub fn clear_abandoned(project: &Project) -> Result<()> {
    for trial in project.worktrees()? {
        if is_trial(&trial) && Lock::of(&trial)?.is_some_and(|lock| lock.is_dead()) {
            remove(project, &trial)?;
        }
    }
    Ok(())
}

fn remove(project: &Project, trial: &Checkout) -> Result<()> {
    let _lock = project.lock_repository()?;
    tree::delete(&trial.root)?;
    let remove = project.git().args(["worktree", "remove", "-ff"]);
    remove.arg(&trial.root).run()
}
