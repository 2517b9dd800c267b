//! Building a rescue.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::hashes::{files_state, git_state};
use super::{DELETED, FILES, GIT_DIR, OBJECTS, Rescue, objects};
use crate::checkout::{Checkout, records};
use crate::files;
use crate::git::{self, Git};
use crate::lifecycle::lock::Lock;
use crate::lifecycle::name::name_of;
use crate::lifecycle::project::Project;
use crate::lifecycle::tree::{self, Copier, Linking};
use crate::lifecycle::work::{LooseFiles, Work};

/// A whole rescue that is not in the list yet. Build it under the worktree's lock.
pub struct Draft {
    pub rescue: Rescue,
    pub(super) folder: PathBuf,
    /// The files that we may not read.
    pub unsaved: Vec<PathBuf>,
}

impl Draft {
    pub fn build(
        project: &Project,
        worktree: &Checkout,
        work: &Work,
        linking: Linking,
    ) -> Result<Self> {
        let git = worktree
            .git
            .as_ref()
            .context("only git worktrees can be rescued")?;
        let root = &worktree.root;
        let folder = project.store()?.join("drafts").join(tree::key(root));
        tree::delete(&folder)?;
        files::create_private_dir(&folder)?;
        // Before the copies, so that a change made meanwhile shows.
        let git_state = git_state(worktree)?;
        let head = Git::in_git_dir(&git.own).resolve("HEAD")?;
        let branch = git.branch()?;

        let mut unsaved = Vec::new();
        if tree::exists(root)? {
            unsaved = save_files(root, &work.files, &folder, linking)?;
        }
        let keeps_lock = matches!(Lock::of(worktree)?, Some(Lock::Person { .. }));
        Copier::new(&git.own, &folder.join(GIT_DIR))
            .copy_all(|path| is_transient(path) || path == "locked" && !keeps_lock)?;
        let rescue = Rescue {
            name: name_of(worktree),
            number: 0,
            time: Timestamp::now(),
            path: root.strip_prefix(&project.root).unwrap_or(root).into(),
            git_dir: git.own.file_name().unwrap_or_default().into(),
            upstream: upstream_of(project, branch.as_deref())?,
            holds: work.to_string(),
            bases: objects::pack(git, head.as_deref(), &folder.join(OBJECTS))?,
            git_state: Some(git_state),
            files_state: Some(files_state(&work.files)),
            head,
            branch,
        };
        Ok(Self {
            rescue,
            folder,
            unsaved,
        })
    }

    /// For a worktree whose folder is gone, and whose files `earlier` has.
    pub fn take_files_of(&mut self, project: &Project, earlier: &Rescue) -> Result<()> {
        let from = earlier.folder(project)?;
        tree::delete(&self.folder.join(DELETED))?;
        let is_about_files = |path: &Path| path.starts_with(FILES) || path == DELETED;
        Copier::new(&from, &self.folder)
            .linking(Linking::ToSource)
            .copy_all(|path| !is_about_files(path))?;
        self.rescue.holds = format!("{}, {}", earlier.holds, self.rescue.holds);
        Ok(())
    }

    pub fn publish(self, project: &Project) -> Result<Rescue> {
        self.rescue.publish(project, &self.folder)
    }
}

/// Returns the paths that we may not read.
fn save_files(
    root: &Path,
    loose: &LooseFiles,
    folder: &Path,
    linking: Linking,
) -> Result<Vec<PathBuf>> {
    let files = folder.join(FILES);
    let copier = Copier::new(root, &files).linking(linking);
    let (mut deleted, mut unsaved) = (Vec::new(), Vec::new());
    for path in loose.to_rescue() {
        let saved = match tree::entry(root, path) {
            Ok(Some(_)) => copier.copy(path),
            Ok(None) => Err(io::Error::from(io::ErrorKind::NotFound).into()),
            Err(error) => Err(error.into()),
        };
        match saved {
            Ok(()) => {}
            Err(error) if tree::is_error(&error, io::ErrorKind::PermissionDenied) => {
                unsaved.push(path.to_path_buf());
            }
            Err(_) if matches!(tree::entry(root, path), Ok(None)) => deleted.push(path),
            Err(error) => return Err(error),
        }
    }
    fs::write(folder.join(DELETED), git::join_paths(deleted))?;
    Ok(unsaved)
}

pub fn upstream_of(project: &Project, branch: Option<&str>) -> Result<Option<String>> {
    let Some(branch) = branch else {
        return Ok(None);
    };
    let upstream = project
        .git()
        .args(["for-each-ref", "--format=%(upstream)"])
        .arg(format!("refs/heads/{branch}"))
        .text()?;
    Ok(Some(upstream).filter(|name| !name.is_empty()))
}

/// `path` counts from the worktree's git dir.
fn is_transient(path: &Path) -> bool {
    let record = path.strip_prefix(records::IN_GIT_DIR);
    path == "index.lock"
        || path == "HEAD.lock"
        || record.is_ok_and(|record| records::TRANSIENT.iter().any(|name| record == *name))
}
