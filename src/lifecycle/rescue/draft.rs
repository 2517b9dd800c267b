//! Building a rescue.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use jiff::Timestamp;
use walkdir::WalkDir;

use super::{DELETED, FILES, GIT_DIR, OBJECTS, Rescue, objects, standby};
use crate::checkout::{Checkout, GitDirs, records};
use crate::files;
use crate::git::{self, Git};
use crate::lifecycle::lock::Lock;
use crate::lifecycle::name::name_of;
use crate::lifecycle::occupants::{RUNNING, STOPPED};
use crate::lifecycle::project::Project;
use crate::lifecycle::trash;
use crate::lifecycle::tree::{self, Copier, Linking};
use crate::lifecycle::work::{LooseFiles, Work};

/// The records that say what is going on in a worktree, and would be untrue after a restore.
const PASSING_RECORDS: [&str; 5] = [
    RUNNING,
    STOPPED,
    trash::RECORD,
    standby::MARK,
    standby::AFTER_EACH_CALL,
];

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
        let git = git_dirs(worktree)?;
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
            .copy_all(|path| is_passing(path) || path == "locked" && !keeps_lock)?;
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

    pub fn publish(self, project: &Project) -> Result<Rescue> {
        self.rescue.publish(project, &self.folder)
    }
}

impl Rescue {
    /// Whether a new rescue would hold the same.
    pub(in crate::lifecycle) fn is_current(
        &self,
        worktree: &Checkout,
        work: &Work,
    ) -> Result<bool> {
        Ok(
            self.files_state == Some(files_state(&work.files))
                && self.has_git_state_of(worktree)?,
        )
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
fn is_passing(path: &Path) -> bool {
    let record = path.strip_prefix(records::IN_GIT_DIR);
    path == "index.lock"
        || path == "HEAD.lock"
        || record.is_ok_and(|record| PASSING_RECORDS.iter().any(|name| record == *name))
}

/// A hash of HEAD, the staged files, and the rest of the worktree's git dir.
pub(super) fn git_state(worktree: &Checkout) -> Result<String> {
    let git_dir = &git_dirs(worktree)?.own;
    let git = || Git::in_git_dir(git_dir);
    let mut state = git().args(["ls-files", "-z", "--stage"]).bytes()?;
    state.extend(git().resolve("HEAD")?.unwrap_or_default().bytes());
    // Git rewrites an index even when nothing in it changes.
    let is_left_out = |name: &str| ["index", "locked", records::IN_GIT_DIR].contains(&name);
    let walk = WalkDir::new(git_dir).min_depth(1).sort_by_file_name();
    let walk = walk.into_iter();
    for entry in walk.filter_entry(|entry| !is_left_out(&entry.file_name().to_string_lossy())) {
        let entry = entry?;
        if entry.file_type().is_file() {
            let relative = entry.path().strip_prefix(git_dir)?;
            state.extend(tree::fingerprint(relative, &fs::symlink_metadata(entry.path())?).bytes());
        }
    }
    Ok(files::name_for(state))
}

fn files_state(loose: &LooseFiles) -> String {
    let mut state = String::new();
    for path in loose.to_rescue() {
        match loose.fingerprints.get(path) {
            Some(fingerprint) => state += fingerprint,
            None => state += &tree::key(path),
        }
    }
    files::name_for(state)
}

fn git_dirs(worktree: &Checkout) -> Result<&GitDirs> {
    let git = worktree.git.as_ref();
    git.context("only git worktrees can be rescued")
}
