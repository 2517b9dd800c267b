//! Bringing a worktree's work into the checkout that the project was found from, the target.
//!
//! The merged commit is built (`merge`) and tried (`check`) away from the target. Only the last
//! step touches it (`update`): one fast-forward, which git refuses if it would overwrite a local
//! edit. Each step finds out whether it has been done, so the next try finishes a landing that was
//! cut short.

pub(super) mod check;
mod kept;
mod merge;
mod side;
mod update;

use anyhow::{Result, bail, ensure};
pub use check::Check;
pub use merge::MergeStyle;
use side::Side;

use super::loose_work::{self, LooseWork};
use super::project::Project;
use super::remove::is_unfinished;
use super::remover::is_replaced;
use super::work::Work;
use super::{occupants, precaution, submodules};
use crate::checkout::{Checkout, GitDirs};
use crate::processes::{Running, WorkingFolders};

pub struct Landing<'a> {
    pub style: MergeStyle,
    pub check: Option<Check<'a>>,
    pub keeps_worktree: bool,
    /// Whether to go on if the worktree is locked or in use.
    pub is_forced: bool,
    /// Gets what the person should hear on the way.
    pub tell: &'a dyn Fn(String),
}

/// Returns git's summary of the changes, or `None` if the target has all the work already.
pub fn land(project: &Project, worktree: &Checkout, landing: &Landing) -> Result<Option<String>> {
    let here = &project.here;
    const ELSEWHERE: &str = "run `treefence land` in the checkout that should get the work";
    ensure!(worktree.root != here.root, "you are in it; {ELSEWHERE}");
    let is_bare = !here.is_worktree() && here.git.as_ref().is_some_and(GitDirs::is_bare);
    ensure!(!is_bare, "this is a bare repository; {ELSEWHERE}");
    let landing_lock = project.lock_landing()?;
    let _lock = project.lock_worktree(&worktree.root)?;
    let (source, target) = (Side::settled(worktree)?, Side::settled(here)?);
    ensure!(
        !is_replaced(worktree)?,
        "it has been replaced by something else"
    );
    ensure!(!is_unfinished(worktree)?, "its creation never finished");
    ensure_unused(worktree, landing)?;
    check::clear_abandoned(project)?;

    let (start, branch) = (target.head()?, target.dirs.branch()?);
    commit_loose_work(project, &source, landing)?;
    let head = source.head()?;
    let Some(merged) = merge::build(
        project,
        &source,
        &head,
        &target,
        &start,
        landing.style,
        landing.tell,
    )?
    else {
        return Ok(None);
    };
    submodules::share_commits(&worktree.root, &here.root)?;
    if let Some(check) = &landing.check {
        check::run(project, worktree, &merged, check)?;
        ensure_unused(worktree, landing)?;
    }
    let summary = ["diff-tree", "-M", "--shortstat", &start, &merged];
    let summary = target.git().args(summary).text()?.trim().to_owned();

    ensure!(
        target.head()? == start && target.dirs.branch()? == branch,
        "this checkout moved to another commit or branch in the meantime; land it again"
    );
    update::fast_forward(&target, &start, &merged, &landing_lock)?;
    if landing.style == MergeStyle::Squash && landing.keeps_worktree {
        (landing.tell)(kept::follow_squash(project, &source, &head, &merged));
    }
    Ok(Some(summary))
}

fn ensure_unused(worktree: &Checkout, landing: &Landing) -> Result<()> {
    if landing.is_forced {
        return Ok(());
    }
    if let Some(holder) = occupants::holder(worktree)? {
        bail!("it is {holder}; land it once that has ended, or use --force");
    }
    let running = WorkingFolders::now()?.all_in(&worktree.root);
    ensure!(
        running.is_empty(),
        "it is in use by {}; end that first, or use --force",
        Running::list(&running)
    );
    Ok(())
}

fn commit_loose_work(project: &Project, source: &Side, landing: &Landing) -> Result<()> {
    let (worktree, head) = (source.checkout, source.head()?);
    let work = LooseWork::of(project, worktree)?;
    if work.replaces_staged_versions()
        && let Some(rescue) =
            precaution::rescue_if_any(project, worktree, &Work::of(project, worktree)?)?
    {
        (landing.tell)(format!(
            "some files differ from their staged versions; {}",
            rescue.announcement()
        ));
    }
    work.stage(|| source.git())?;
    work.left_out_notice().into_iter().for_each(landing.tell);
    if source.git().arg("write-tree").text()? == source.tree_of(&head)? {
        return Ok(());
    }
    let message = format!("Commit the remaining work of {}", source.name);
    source
        .git()
        .args(["commit", "--quiet", "-m", &message])
        .run()?;
    if !work.new.is_empty() {
        (landing.tell)(format!(
            "committed untracked files: {}",
            loose_work::some_of(&work.new)
        ));
    }
    Ok(())
}
