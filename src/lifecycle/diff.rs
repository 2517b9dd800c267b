//! All that a worktree has changed, as git would see it once the loose work is committed.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::fork;
use super::loose_work::{LooseWork, git_dirs};
use super::project::Project;
use super::tree::Copier;
use crate::checkout::Checkout;
use crate::git::{self, Git};

/// Runs `git diff` with `options` on the person's terminal, and returns a line on the work that this
/// cannot show. The index and the objects that it takes are temporary.
pub fn diff(project: &Project, worktree: &Checkout, options: &[&str]) -> Result<Option<String>> {
    let dirs = git_dirs(worktree)?;
    let base = fork::of(project, worktree)?;
    let scratch = tempfile::tempdir()?;
    let objects = scratch.path().join("objects");
    fs::create_dir_all(objects.join("info"))?;
    let shared = dirs.common.join("objects");
    fs::write(objects.join("info/alternates"), git::spelling(&shared))?;
    Copier::new(&dirs.own, scratch.path()).copy(Path::new("index"))?;
    let git = || {
        Git::in_tree(&worktree.root, &dirs.own)
            .config("core.splitIndex", "false")
            .env("GIT_INDEX_FILE", scratch.path().join("index"))
            .env("GIT_OBJECT_DIRECTORY", &objects)
    };
    let work = LooseWork::of(project, worktree)?;
    work.stage(git)?;
    let diff = git().args(["diff", "--cached"]).args(options);
    diff.args([&base, "--"]).show()?;
    Ok(work.left_out_notice())
}
