//! The files of a worktree that its commits do not account for.
//!
//! `git status` alone misses too much: edits behind `assume-unchanged`, files in a submodule that was never
//! checked out, and whatever the user's config hides.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use walkdir::WalkDir;

use super::origin::{Origin, fingerprint};
use super::project::Project;
use super::tree::{self, Copier};
use crate::checkout::{Checkout, GitDirs};
use crate::git::{self, Git};
use crate::memory::Homecoming;
use crate::settings::Patterns;

/// Ignored files larger than this are rescued without asking whether main has the same.
const COMPARISON_LIMIT: u64 = 64 << 20;

/// All paths are relative to the worktree.
#[derive(Default)]
pub(super) struct LooseFiles {
    /// Tracked paths that are staged, edited or deleted.
    pub changed: BTreeSet<PathBuf>,
    /// Untracked and ignored files that exist nowhere else.
    pub untracked: BTreeSet<PathBuf>,
    /// No reason to keep the worktree, but needed to bring it back as it was.
    pub spare: BTreeSet<PathBuf>,
    pub rebuildable: HashSet<PathBuf>,
}

struct Survey<'a> {
    worktree: &'a Checkout,
    patterns: Patterns,
    furnished: BTreeSet<String>,
    memory: Option<Homecoming>,
    found: LooseFiles,
}

impl LooseFiles {
    pub fn survey(project: &Project, worktree: &Checkout) -> Result<Self> {
        let git = worktree
            .git
            .as_ref()
            .context("a copy has no index to survey")?;
        if !worktree.root.exists() {
            return Ok(Self {
                changed: staged(git)?,
                ..Self::default()
            });
        }
        let mut survey = Survey {
            worktree,
            patterns: project.settings.worktrees.rebuildable(),
            furnished: Origin::of(worktree)?.unwrap_or_default().furnished,
            memory: Homecoming::plan(worktree)?,
            found: Self::default(),
        };
        survey.checkout(Path::new(""), &git.own)?;
        Ok(survey.found)
    }
}

/// All that is left of a worktree's files once its folder is gone.
fn staged(git: &GitDirs) -> Result<BTreeSet<PathBuf>> {
    if !git.own.join("index").exists() {
        return Ok(BTreeSet::new());
    }
    let diff = [
        "diff",
        "--cached",
        "--name-only",
        "--no-renames",
        "--ignore-submodules=none",
        "-z",
    ];
    Ok(Git::in_git_dir(&git.own)
        .args(diff)
        .paths()?
        .into_iter()
        .collect())
}

impl Survey<'_> {
    /// Surveys the worktree itself, or the submodule at `prefix`.
    fn checkout(&mut self, prefix: &Path, git_dir: &Path) -> Result<()> {
        let folder = self.worktree.root.join(prefix);
        let mut unwatched = Vec::new();
        for record in git::records(
            &Git::in_tree(&folder, git_dir)
                .args(["ls-files", "-z", "-v", "--stage"])
                .bytes()?,
        ) {
            let (details, path) = record
                .split_once_str("\t")
                .context("git listed a file in an unknown form")?;
            let path = || git::path_from(path);
            match details {
                [_, b' ', b'1', b'6', ..] => self.submodule(&prefix.join(path()))?,
                [b'H' | b'M', ..] => {}
                // Outside a sparse checkout.
                [b'S', ..] if tree::entry(&folder, &path())?.is_none() => {}
                _ => {
                    self.found.spare.insert(prefix.join(path()));
                    unwatched
                        .extend(Some(path()).filter(|path| !self.goes_home(&prefix.join(path))));
                }
            }
        }
        let status = status(&folder, git_dir, &unwatched)?;
        let entries: Vec<(_, PathBuf)> = git::records(&status)
            .map(|record| {
                (
                    record[0],
                    prefix
                        .join(git::path_from(&record[3..]))
                        .components()
                        .collect(),
                )
            })
            .collect();
        let ignored: HashSet<_> = entries
            .iter()
            .filter(|(code, _)| *code == b'!')
            .map(|(_, path)| path.as_path())
            .collect();
        for (code, path) in &entries {
            match code {
                b'!' => self.walk(path, true, &HashSet::new())?,
                b'?' => self.walk(path, false, &ignored)?,
                _ if self.goes_home(path) => _ = self.found.spare.insert(path.clone()),
                _ => _ = self.found.changed.insert(path.clone()),
            }
        }
        Ok(())
    }

    fn submodule(&mut self, path: &Path) -> Result<()> {
        let root = &self.worktree.root;
        if !tree::entry(root, path)?.is_some_and(|found| found.is_dir()) {
            return Ok(());
        }
        self.found.spare.insert(path.to_path_buf());
        let has_pointer =
            tree::entry(root, &path.join(".git"))?.is_some_and(|found| found.is_file());
        match GitDirs::of(&root.join(path))?.filter(|git| has_pointer && git.own.exists()) {
            Some(git) => self.checkout(path, &git.own),
            // Never checked out, or a whole repository that was added where it lay.
            None => self.walk(path, false, &HashSet::new()),
        }
    }

    /// Sorts the files at and below `top`, which git does not track.
    fn walk(&mut self, top: &Path, is_ignored: bool, sorted_apart: &HashSet<&Path>) -> Result<()> {
        let root = &self.worktree.root;
        let mut repository: Option<PathBuf> = None;
        let mut walk = WalkDir::new(root.join(top))
            .follow_root_links(false)
            .into_iter();
        while let Some(found) = walk.next().transpose()? {
            let path = found.path().strip_prefix(root)?;
            let is_dir = found.file_type().is_dir();
            // Another repository has its own ideas of what is ignored, and may have a branch called `target/x`.
            repository = repository.filter(|repository| path.starts_with(repository));
            let is_rebuildable =
                is_ignored && repository.is_none() && self.is_rebuildable(top, path, is_dir);
            if is_rebuildable {
                self.found.rebuildable.insert(path.to_path_buf());
            }
            if is_rebuildable || sorted_apart.contains(path) {
                if is_dir {
                    walk.skip_current_dir();
                }
            } else if is_dir {
                repository = repository.or_else(|| {
                    found
                        .path()
                        .join(".git")
                        .exists()
                        .then(|| path.to_path_buf())
                });
                if fs::read_dir(found.path())?.next().is_none() {
                    self.found.spare.insert(path.to_path_buf());
                }
            } else if found.file_type().is_file() || found.file_type().is_symlink() {
                let is_spare = self.is_spare(
                    path,
                    &fs::symlink_metadata(found.path())?,
                    is_ignored && repository.is_none(),
                );
                let class = if is_spare {
                    &mut self.found.spare
                } else {
                    &mut self.found.untracked
                };
                class.insert(path.to_path_buf());
            }
        }
        Ok(())
    }

    /// A pattern must match within the ignored `top`: a `.env` in the source folder `src/target` is not build output.
    fn is_rebuildable(&self, top: &Path, path: &Path, is_dir: bool) -> bool {
        let above = top.parent().unwrap_or(top);
        let judged = if self.patterns.covers(above, true) {
            path.strip_prefix(above).unwrap_or(path)
        } else {
            path
        };
        self.patterns.covers(judged, is_dir)
    }

    fn is_spare(&self, path: &Path, metadata: &Metadata, is_ignored: bool) -> bool {
        if self.goes_home(path) || self.furnished.contains(&fingerprint(path, metadata)) {
            return true;
        }
        let Some(main) = &self.worktree.main else {
            return false;
        };
        let (ours, mains) = (self.worktree.root.join(path), main.join(path));
        if let Ok(target) = fs::read_link(&ours) {
            return target == mains
                || is_ignored && fs::read_link(&mains).is_ok_and(|theirs| theirs == target);
        }
        // Not through a link, which could lead back into this worktree.
        let is_twin = |twin: Metadata| {
            twin.is_file() && twin.len() == metadata.len() && twin.len() <= COMPARISON_LIMIT
        };
        is_ignored
            && tree::entry(main, path).ok().flatten().is_some_and(is_twin)
            && matches!((fs::read(ours), fs::read(mains)), (Ok(ours), Ok(mains)) if ours == mains)
    }

    fn goes_home(&self, path: &Path) -> bool {
        self.memory
            .as_ref()
            .is_some_and(|memory| memory.takes_care_of(path))
    }
}

/// `git status`, made to look at the `unwatched` files too by way of a scratch index.
fn status(folder: &Path, git_dir: &Path, unwatched: &[PathBuf]) -> Result<Vec<u8>> {
    let scratch = if unwatched.is_empty() {
        None
    } else {
        Some(tempfile::tempdir()?)
    };
    let index = scratch
        .as_ref()
        .map_or(git_dir, |scratch| scratch.path())
        .join("index");
    let git = || {
        Git::in_tree(folder, git_dir)
            .env("GIT_INDEX_FILE", &index)
            .env("LC_ALL", "C")
    };
    if let Some(scratch) = &scratch {
        Copier::new(git_dir, scratch.path()).copy(Path::new("index"))?;
        for flag in ["--no-assume-unchanged", "--no-skip-worktree"] {
            git()
                .args(["update-index", flag, "-z", "--stdin"])
                .stdin_paths(unwatched)?
                .run()?;
        }
    }
    let options = [
        "--no-renames",
        "--untracked-files=normal",
        "--ignored=traditional",
        "--ignore-submodules=dirty",
    ];
    let output = git()
        .args(["status", "--porcelain", "-z"])
        .args(options)
        .output()?;
    // Git only warns of a file or folder that it may not look at. What it is "unable to access" is a config file.
    let is_blind_spot = |line: &[u8]| {
        line.ends_with(b"Permission denied") && !line.contains_str("unable to access")
    };
    let is_complete = output.status.success() && !output.stderr.lines().any(is_blind_spot);
    ensure!(
        is_complete,
        "`git status` failed: {}",
        output.stderr.trim().as_bstr()
    );
    Ok(output.stdout)
}
