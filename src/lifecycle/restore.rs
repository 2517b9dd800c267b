//! Bringing a removed worktree back from its rescue.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::project::Project;
use super::remove::{Removal, remove_locked};
use super::remover::Remover;
use super::rescue::{DELETED, FILES, GIT_DIR, OBJECTS, Rescue, upstream_of};
use super::tree::{self, Copier};
use crate::checkout::{Checkout, GitDirs};
use crate::files;
use crate::git::{self, Git};
use crate::log::{self, Outcome, Record};
use crate::sys::file::path_from;

/// Builds the worktree out of sight and then moves it to its old path. The rescue stays.
///
/// HEAD comes back detached if the branch has since moved or been checked out elsewhere.
pub fn restore(project: &Project, rescue: &Rescue) -> Result<Checkout> {
    let root = project.root.join(&rescue.path);
    let _lock = project.lock_worktree(&root)?;
    // `rm -rf`, or a removal that was killed, leaves git's own record of the worktree behind.
    if !tree::exists(&root)?
        && let Some(remains) = project.worktree_at(&root)?
        && let Removal::Kept { reason } =
            remove_locked(project, &remains, Remover::Successor(None))?
    {
        bail!("the worktree that was at {} {reason}", root.display());
    }
    let _lock = project.lock_repository()?;
    // As deep in the repository as a worktree's git dir, so that its relative `commondir` holds.
    let draft_git_dir = project
        .store()?
        .join(format!("restoring-{}", tree::key(&root)));

    let git_dir = match awaited_git_dir(&root, &draft_git_dir)? {
        Some(git_dir) => git_dir,
        None => build(project, rescue, &root, &draft_git_dir)?,
    };
    fs::create_dir_all(project.git_dir_called(Path::new("")))?;
    fs::rename(&draft_git_dir, &git_dir)?;
    let worktree = Checkout::at(&root)?.context("the restored worktree is gone")?;
    let record = Record::new(Outcome::Created, None, Some(&worktree));
    log::append(&project.settings, &record);
    Ok(worktree)
}

/// The git dir that `root` still lacks, if a restore was killed between its two renames.
fn awaited_git_dir(root: &Path, draft_git_dir: &Path) -> Result<Option<PathBuf>> {
    if !tree::exists(&draft_git_dir.join("gitdir"))? {
        return Ok(None);
    }
    match GitDirs::of(root)? {
        Some(git) if !tree::exists(&git.own)? => Ok(Some(git.own)),
        _ => Ok(None),
    }
}

/// Puts the files at `root`, and returns the place for the git dir in `draft_git_dir`.
fn build(project: &Project, rescue: &Rescue, root: &Path, draft_git_dir: &Path) -> Result<PathBuf> {
    ensure!(
        !tree::exists(root)?,
        "{} is in the way; move it, or remove the worktree that it belongs to",
        root.display()
    );
    if tree::exists(draft_git_dir)?
        && let Some(branch) = &rescue.branch
    {
        project.clear_lock_on_branch(branch)?;
    }
    let draft = tree::beside(root, ".treefence-restoring-");
    tree::delete(draft_git_dir)?;
    tree::delete(&draft)?;
    fs::create_dir_all(&draft)?;

    let saved = rescue.folder(project)?;
    project
        .git()
        .config("core.bigFileThreshold", "8m")
        .args(["unpack-objects", "-q"])
        .stdin_from(File::open(saved.join(OBJECTS))?)
        .run()?;
    Copier::new(&saved.join(GIT_DIR), draft_git_dir).copy_all(|path| path == "gitdir")?;
    files::replace(&draft_git_dir.join("commondir"), b"../..\n")?;
    restore_head(project, rescue, draft_git_dir)?;
    restore_files(&saved, &draft, draft_git_dir)?;

    let git_dir = free_git_dir(project, rescue)?;
    // The submodules' `.git` files name the old git dir.
    ensure!(
        git_dir.ends_with(&rescue.git_dir) || !tree::exists(&draft_git_dir.join("modules"))?,
        "its submodules need {}, which another worktree has taken; remove that one first",
        project.git_dir_called(&rescue.git_dir).display()
    );
    let dirs = GitDirs {
        own: git_dir.clone(),
        common: project.here.repository().into(),
    };
    fs::write(draft.join(".git"), dirs.pointer())?;
    fs::write(draft_git_dir.join("gitdir"), GitDirs::back_pointer(root))?;
    fs::rename(&draft, root)?;
    Ok(git_dir)
}

/// The old git dir, unless another worktree has taken its name.
fn free_git_dir(project: &Project, rescue: &Rescue) -> Result<PathBuf> {
    let mut name = rescue.git_dir.clone().into_os_string();
    while tree::exists(&project.git_dir_called(name.as_ref()))? {
        name.push("1");
    }
    Ok(project.git_dir_called(name.as_ref()))
}

fn restore_head(project: &Project, rescue: &Rescue, git_dir: &Path) -> Result<()> {
    let (Some(branch), Some(head)) = (&rescue.branch, &rescue.head) else {
        return Ok(());
    };
    let reference = format!("refs/heads/{branch}");
    match project.git().resolve(&reference)? {
        Some(tip) if tip == *head && !is_checked_out(project, &reference)? => {}
        Some(_) => {
            let detach = ["update-ref", "--no-deref", "HEAD", head];
            return Git::in_git_dir(git_dir).args(detach).run();
        }
        None => {
            // The empty last argument makes git refuse if the branch exists after all.
            let create = [
                "update-ref",
                "-m",
                "treefence restore",
                &reference,
                head,
                "",
            ];
            project.git().args(create).run()?;
        }
    }
    if let Some(upstream) = &rescue.upstream
        && upstream_of(project, Some(branch))?.is_none()
        && project.git().resolve(upstream)?.is_some()
    {
        let track = ["branch", "--set-upstream-to", upstream, "--", branch];
        project.git().args(track).run()?;
    }
    Ok(())
}

fn is_checked_out(project: &Project, reference: &str) -> Result<bool> {
    let query = ["for-each-ref", "--format=%(worktreepath)", reference];
    Ok(!project.git().args(query).text()?.is_empty())
}

/// The saved files, and from the index those that were neither saved nor deleted.
fn restore_files(saved: &Path, root: &Path, git_dir: &Path) -> Result<()> {
    let files = saved.join(FILES);
    let deleted = files::optional(fs::read(saved.join(DELETED)))?.unwrap_or_default();
    let deleted: HashSet<_> = git::records(&deleted).collect();
    let git = || Git::in_tree(root, git_dir);
    let index = git().args(["ls-files", "-z", "-t"]).bytes()?;
    let mut unchanged = Vec::new();
    // The other tags are for conflicts and for what lies outside a sparse checkout.
    for path in git::records(&index).filter_map(|entry| entry.strip_prefix(b"H ")) {
        if !deleted.contains(path) && !tree::exists(&files.join(path_from(path)))? {
            unchanged.push(path_from(path));
        }
    }
    git()
        .args(["checkout-index", "--index", "-z", "--stdin"])
        .stdin_paths(unchanged)?
        .run()?;
    if tree::exists(&files)? {
        Copier::new(&files, root).copy_all(|_| false)?;
    }
    Ok(())
}
