//! Bringing a worktree's work into the checkout that the project was found from, the target.
//!
//! The merged commit is built and checked away from the target. Only the last step touches it: one
//! fast-forward, which git refuses if it would overwrite a local edit. Each step finds out whether
//! it has been done, so the next try finishes a landing that was cut short.

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;

use super::diff::{git_dirs, stage_loose_work};
use super::name::name_of;
use super::project::Project;
use super::remove::is_unfinished;
use super::remover::is_replaced;
use super::work::unfinished_operation;
use super::{land_check, occupants, submodules};
use crate::checkout::{Checkout, GitDirs};
use crate::git::{self, Git};
use crate::processes::{Running, WorkingFolders};
use crate::text;

#[derive(Clone, Copy)]
pub enum MergeStyle {
    KeepCommits,
    Squash,
}

pub struct Landing<'a> {
    pub style: MergeStyle,
    /// A shell command that must succeed on the merged result.
    pub check: Option<&'a str>,
    /// Whether to go on if the worktree is locked or in use.
    pub is_forced: bool,
}

/// One side of the merge.
struct Side<'a> {
    checkout: &'a Checkout,
    dirs: &'a GitDirs,
    name: String,
}

/// Returns git's summary of the changes, or `None` if the target has all the work already.
pub fn land(project: &Project, worktree: &Checkout, landing: &Landing) -> Result<Option<String>> {
    ensure!(
        worktree.root != project.here.root,
        "you are in it; run `treefence land` in the checkout that should get the work"
    );
    let _lock = project.lock_worktree(&worktree.root)?;
    let (source, target) = (Side::settled(worktree)?, Side::settled(&project.here)?);
    ensure!(
        !is_replaced(worktree)?,
        "it has been replaced by something else"
    );
    ensure!(!is_unfinished(worktree)?, "its creation never finished");
    ensure_unused(worktree, landing)?;
    land_check::clear(project, worktree)?;

    let (start, branch) = (target.head()?, target.dirs.branch()?);
    commit_loose_work(project, &source)?;
    let Some(merged) = merge(&source, &target, &start, landing.style)? else {
        return Ok(None);
    };
    submodules::share_commits(&worktree.root, &project.here.root)?;
    if let Some(command) = landing.check {
        land_check::run(project, worktree, &merged, command)?;
        ensure_unused(worktree, landing)?;
    }
    let summary = target
        .git()
        .args(["diff-tree", "--shortstat", &start, &merged]);
    let summary = summary.text()?.trim().to_owned();

    let _target_lock = project.lock_worktree(&project.here.root)?;
    ensure!(
        target.head()? == start && target.dirs.branch()? == branch,
        "this checkout moved to another commit or branch in the meantime; land it again"
    );
    target
        .git()
        .args(["merge", "--quiet", "--ff-only", "--no-overwrite-ignore"])
        // The person's settings could turn either on.
        .args(["--no-autostash", "--no-squash", &merged])
        .run()
        .context("git did not update this checkout; clear what is in its way, then land again")?;
    Ok(Some(summary))
}

impl<'a> Side<'a> {
    /// Fails for a checkout that is in the middle of a git operation.
    fn settled(checkout: &'a Checkout) -> Result<Self> {
        let (dirs, name) = (git_dirs(checkout)?, name_of(checkout));
        let root = checkout.root.display();
        if let Some(operation) = unfinished_operation(&dirs.own)? {
            bail!("{root} has an unfinished {operation}; finish or abort it first");
        }
        let side = Self {
            checkout,
            dirs,
            name,
        };
        let unmerged = side.git().args(["ls-files", "--unmerged"]).bytes()?;
        ensure!(
            unmerged.is_empty(),
            "{root} has conflicts; resolve them first"
        );
        Ok(side)
    }

    fn git(&self) -> Git {
        Git::in_tree(&self.checkout.root, &self.dirs.own)
    }

    fn head(&self) -> Result<String> {
        let head = self.git().resolve("HEAD")?;
        head.with_context(|| format!("{} has no commit yet", self.name))
    }

    /// Its branch or else its commit, as one word of a command.
    fn revision(&self) -> Result<String> {
        match self.dirs.branch()? {
            Some(branch) => Ok(shell_words::quote(&branch).into_owned()),
            None => self.head(),
        }
    }

    fn tree_of(&self, commit: &str) -> Result<String> {
        self.git()
            .args(["rev-parse", &format!("{commit}^{{tree}}")])
            .text()
    }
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

fn commit_loose_work(project: &Project, source: &Side) -> Result<()> {
    stage_loose_work(project, source.checkout, || source.git())?;
    if source.git().arg("write-tree").text()? == source.tree_of("HEAD")? {
        return Ok(());
    }
    let message = format!("Commit the remaining work of {}", source.name);
    source
        .git()
        .args(["commit", "--quiet", "-m", &message])
        .run()
}

/// The commit that the target should move to from `start`, if it should move.
fn merge(source: &Side, target: &Side, start: &str, style: MergeStyle) -> Result<Option<String>> {
    let head = source.head()?;
    let base = target
        .git()
        .args(["merge-base", start, &head])
        .query_text()?;
    let base = base.context("it shares no history with this checkout")?;
    if base == head {
        return Ok(None);
    }
    if base == start && matches!(style, MergeStyle::KeepCommits) {
        return Ok(Some(head));
    }
    let tree = merged_tree(source, target, start, &head)?;
    let mut commit = target.git().args(["commit-tree", &tree, "-p", start]);
    let message = match style {
        MergeStyle::KeepCommits => {
            commit = commit.args(["-p", &head]);
            format!("Merge worktree {}\n", source.name).into_bytes()
        }
        MergeStyle::Squash if tree == target.tree_of(start)? => return Ok(None),
        MergeStyle::Squash => target
            .git()
            .args(["rev-list", "--reverse", "--no-merges", "--no-commit-header"])
            .args(["--format=%B", &format!("{start}..{head}"), "--"])
            .bytes()?,
    };
    // Unlike `git commit`, `commit-tree` does not read this setting.
    let signs = target
        .git()
        .args(["config", "--type=bool", "--default=false"]);
    if signs.arg("commit.gpgSign").text()? == "true" {
        commit = commit.arg("-S");
    }
    let message = [message.trim_end(), b"\n"].concat();
    commit.stdin(&message)?.text().map(Some)
}

fn merged_tree(source: &Side, target: &Side, start: &str, head: &str) -> Result<String> {
    let output = target
        .git()
        .args(["merge-tree", "--write-tree", "--name-only", "--no-messages"])
        .args(["-z", start, head])
        .output()?;
    let mut records = git::records(&output.stdout).map(ByteSlice::to_str_lossy);
    match (output.status.code(), records.next()) {
        (Some(0), Some(tree)) => Ok(tree.into_owned()),
        (Some(1), Some(_)) => bail!(
            "it conflicts with this checkout in: {}\nThis checkout is unchanged. {}, commit, and land \
             it again.",
            Vec::from_iter(records).join(", "),
            conflict_advice(source, target)?,
        ),
        _ => bail!(
            "`git merge-tree` failed: {}",
            output.stderr.trim().as_bstr()
        ),
    }
}

/// The client lets a session in a worktree run git in no other checkout.
fn conflict_advice(source: &Side, target: &Side) -> Result<String> {
    if target.checkout.is_worktree() {
        let theirs = source.revision()?;
        return Ok(format!("Run `git merge {theirs}`, resolve the conflicts"));
    }
    let (root, ours) = (text::quoted(&source.checkout.root), target.revision()?);
    Ok(format!(
        "Run `git -C {root} merge {ours}`, resolve the conflicts there"
    ))
}
