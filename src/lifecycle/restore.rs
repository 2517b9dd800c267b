//! Bringing a removed worktree back from its rescue.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::project::Project;
use super::rescue::{DELETED, FILES, GIT_DIR, OBJECTS, Rescue};
use super::tree::{self, Copier};
use crate::checkout::Checkout;
use crate::files;
use crate::git::{self, Git};
use crate::journal::{Outcome, Record, log};

/// Builds the worktree out of sight and then moves it to its old path. The rescue stays.
///
/// HEAD comes back detached if the branch has since moved or been checked out elsewhere.
pub fn restore(project: &Project, rescue: &Rescue) -> Result<Checkout> {
    let root = project.root.join(&rescue.path);
    let git_dir = project
        .here
        .repository()
        .join("worktrees")
        .join(&rescue.git_dir);
    let _locks = (project.lock_worktree(&root)?, project.lock_repository()?);
    for path in [&root, &git_dir] {
        ensure!(
            fs::symlink_metadata(path).is_err(),
            "{} is in the way; move it, or remove the worktree that it belongs to",
            path.display()
        );
    }
    // As deep in the repository as a worktree's git dir, so that its relative `commondir` holds.
    let draft_git_dir = project.store()?.join("restoring");
    let draft = tree::beside(&root, ".treefence-restoring-");
    tree::delete(&draft_git_dir)?;
    tree::delete(&draft)?;
    fs::create_dir_all(&draft)?;

    let saved = rescue.folder(project)?;
    project
        .git()
        .args(["unpack-objects", "-q"])
        .stdin(&fs::read(saved.join(OBJECTS))?)?
        .run()?;
    Copier::new(&saved.join(GIT_DIR), &draft_git_dir).copy_all()?;
    files::replace(&draft_git_dir.join("commondir"), b"../..\n")?;
    restore_head(project, rescue, &draft_git_dir)?;
    restore_files(&saved, &draft, &draft_git_dir)?;

    let line = |start: &str, path: &Path| {
        [start.as_bytes(), path.as_os_str().as_encoded_bytes(), b"\n"].concat()
    };
    fs::write(draft.join(".git"), line("gitdir: ", &git_dir))?;
    fs::write(draft_git_dir.join("gitdir"), line("", &root.join(".git")))?;
    fs::create_dir_all(project.here.repository().join("worktrees"))?;
    fs::rename(&draft, &root)?;
    fs::rename(&draft_git_dir, &git_dir)?;
    // It only spares later commands from reading every file, and fails whenever one has changed.
    _ = Git::in_tree(&root, &git_dir)
        .args(["update-index", "-q", "--unmerged", "--refresh"])
        .run();

    let worktree = Checkout::at(&root)?.context("the restored worktree is gone")?;
    log::append(
        &project.settings,
        &Record::new(Outcome::Created, None, Some(&worktree)),
    );
    Ok(worktree)
}

fn restore_head(project: &Project, rescue: &Rescue, git_dir: &Path) -> Result<()> {
    let (Some(branch), Some(head)) = (&rescue.branch, &rescue.head) else {
        return Ok(());
    };
    let reference = format!("refs/heads/{branch}");
    let is_checked_out = || {
        let holder = project
            .git()
            .args(["for-each-ref", "--format=%(worktreepath)", &reference])
            .text();
        holder.map(|holder| !holder.is_empty())
    };
    match project.git().object(&reference) {
        Some(tip) if tip == *head && !is_checked_out()? => Ok(()),
        Some(_) => Git::in_git_dir(git_dir)
            .args(["update-ref", "--no-deref", "HEAD", head])
            .run(),
        None => {
            project
                .git()
                .args(["update-ref", "-m", "treefence restore", &reference, head])
                .run()?;
            if let Some(upstream) = rescue
                .upstream
                .as_ref()
                .filter(|name| project.git().object(name).is_some())
            {
                project
                    .git()
                    .args(["branch", "--set-upstream-to", upstream, "--", branch])
                    .run()?;
            }
            Ok(())
        }
    }
}

/// The saved files, and from the index those that were neither saved nor deleted.
fn restore_files(saved: &Path, root: &Path, git_dir: &Path) -> Result<()> {
    let files = saved.join(FILES);
    let deleted = files::optional(fs::read(saved.join(DELETED)))?.unwrap_or_default();
    let deleted: HashSet<_> = git::records(&deleted).collect();
    let index = Git::in_tree(root, git_dir)
        .args(["ls-files", "-z", "-t"])
        .bytes()?;
    // The other tags are for conflicts and for what lies outside a sparse checkout.
    let tracked = git::records(&index).filter_map(|entry| entry.strip_prefix(b"H "));
    let present = tracked
        .filter(|path| !deleted.contains(path))
        .map(git::path_from);
    let unchanged = present.filter(|path| fs::symlink_metadata(files.join(path)).is_err());
    Git::in_tree(root, git_dir)
        .args(["checkout-index", "-z", "--stdin"])
        .stdin_paths(unchanged)?
        .run()?;
    if files.exists() {
        Copier::new(&files, root).copy_all()
    } else {
        Ok(())
    }
}
