//! All that a worktree has changed, as git would see it once the loose work is committed.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::base;
use super::name::name_of;
use super::project::Project;
use super::tree::{self, Copier};
use super::work::{LooseFiles, Scrutiny};
use crate::checkout::{Checkout, GitDirs};
use crate::git::{self, Git};

/// Runs `git diff` with `options` on the person's terminal. The index and the objects that this
/// takes are temporary.
pub fn diff(project: &Project, worktree: &Checkout, options: &[&str]) -> Result<()> {
    let dirs = git_dirs(worktree)?;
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
    stage_loose_work(project, worktree, git)?;
    let base = base_of(project, worktree)?;
    let diff = git().args(["diff", "--cached"]).args(options);
    diff.args([&base, "--"]).show()
}

/// The git dirs of a worktree that git can compare and merge.
pub(super) fn git_dirs(worktree: &Checkout) -> Result<&GitDirs> {
    let name = name_of(worktree);
    ensure!(
        tree::exists(&worktree.root)?,
        "the folder of {name} is gone; `treefence remove` rescues what git still has of it"
    );
    let dirs = worktree.git.as_ref();
    dirs.with_context(|| format!("{name} is not a git worktree; use its own version control"))
}

/// Like `git add -A`, less what is not the agent's work: memory, and the files that the worktree
/// was furnished with.
pub(super) fn stage_loose_work(
    project: &Project,
    worktree: &Checkout,
    git: impl Fn() -> Git,
) -> Result<()> {
    let changed = LooseFiles::survey(project, worktree, Scrutiny::Quick)?.changed;
    let update = |option: &str, mut paths: Vec<PathBuf>| {
        paths.retain(|path| changed.contains(path));
        if paths.is_empty() {
            return Ok(());
        }
        let update = git().args(["update-index", option, "--replace", "-z", "--stdin"]);
        update.stdin_paths(paths)?.run()
    };
    let deleted = git().args(["diff-files", "-z", "--name-only", "--diff-filter=D"]);
    update("--force-remove", deleted.paths()?)?;
    let written = git().args(["ls-files", "-z", "--modified", "--others"]);
    update("--add", written.arg("--exclude-standard").paths()?)
}

/// Where the worktree parts from this checkout, the main one and the remote's default branch.
fn base_of(project: &Project, worktree: &Checkout) -> Result<String> {
    let mut others = Vec::from_iter(project.git().resolve("HEAD")?);
    others.extend(base::default_tip(project)?);
    if let Some(here) = &project.here.git
        && project.here.root != worktree.root
    {
        others.extend(Git::in_git_dir(&here.own).resolve("HEAD")?);
    }
    let search = Git::in_git_dir(&git_dirs(worktree)?.own).args(["merge-base", "HEAD"]);
    let base = search.args(others).query_text()?;
    base.with_context(|| format!("{} shares no history with this checkout", name_of(worktree)))
}
