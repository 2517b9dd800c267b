//! The state of one survey, and what git tells it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::conversions;
use super::found::LooseFiles;
use super::index::{self, Difference, Entry, Mode};
use crate::checkout::{Checkout, GitDirs};
use crate::lifecycle::origin::Origin;
use crate::lifecycle::project::Project;
use crate::lifecycle::tree::{self, fingerprint};
use crate::lifecycle::work::Scrutiny;
use crate::memory::MergePlan;
use crate::settings::Patterns;
use crate::sys::file::mode;

/// What git makes of a path, which holds for all below it too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// Git has nothing to report.
    Tracked,
    Untracked,
    Ignored,
    /// Part of another repository, which has its own ideas of what is ignored.
    Foreign,
}

pub struct Survey<'a> {
    pub worktree: &'a Checkout,
    pub scrutiny: Scrutiny,
    pub patterns: Patterns,
    pub furnished: BTreeSet<String>,
    pub memory: Option<MergePlan>,
    /// The rights to read and write that git gives a new file.
    pub usual_rights: u32,
    pub tracked: HashMap<PathBuf, Mode>,
    pub tracked_folders: HashSet<PathBuf>,
    /// The worktree's own `.git`, and those of its submodules.
    pub pointers: HashSet<PathBuf>,
    pub standings: HashMap<PathBuf, Standing>,
    pub found: LooseFiles,
}

impl<'a> Survey<'a> {
    pub fn new(
        project: &Project,
        worktree: &'a Checkout,
        git: &GitDirs,
        scrutiny: Scrutiny,
    ) -> Result<Self> {
        let written_by_git = git.own.join("commondir");
        Ok(Self {
            worktree,
            scrutiny,
            patterns: project.settings.worktrees.rebuildable(),
            furnished: Origin::of(worktree)?.unwrap_or_default().furnished,
            memory: MergePlan::plan(worktree)?,
            usual_rights: mode(&fs::metadata(written_by_git)?) & 0o666,
            tracked: HashMap::new(),
            tracked_folders: HashSet::new(),
            pointers: HashSet::new(),
            standings: HashMap::new(),
            found: LooseFiles::default(),
        })
    }

    /// Learns git's view of the worktree itself, or of the submodule at `prefix`.
    pub fn ask_git(&mut self, prefix: &Path, git_dir: &Path) -> Result<()> {
        let entries = index::entries(&self.worktree.root.join(prefix), git_dir)?;
        self.compare(prefix, git_dir, &entries, &[])
    }

    /// Unless `only` is empty, git is asked about no other paths.
    pub fn compare(
        &mut self,
        prefix: &Path,
        git_dir: &Path,
        entries: &[Entry],
        only: &[PathBuf],
    ) -> Result<()> {
        let folder = self.worktree.root.join(prefix);
        self.pointers.insert(prefix.join(".git"));
        let mut unwatched = Vec::new();
        for entry in entries {
            let path = prefix.join(&entry.path);
            // A restore cannot check out a submodule's files, nor those marked skip-worktree or
            // assume-unchanged, so they are saved.
            if entry.is_unwatched || prefix != "" {
                self.found.restore_only.insert(path.clone());
            }
            if entry.is_unwatched && !self.is_merged_into_main(&path) {
                unwatched.push(entry.path.as_path());
            }
            self.add_tracked(path, entry.mode)?;
        }
        for (path, difference) in index::differences(&folder, git_dir, &unwatched, only)? {
            self.note(prefix.join(path), difference);
        }
        if self.scrutiny == Scrutiny::Thorough {
            let is_unchanged = |path: PathBuf| {
                self.found.fingerprints.contains_key(&path)
                    && !self.found.changed.contains(&path)
                    && !self.is_merged_into_main(&path)
            };
            let unchanged: Vec<_> = entries
                .iter()
                .filter(|entry| is_unchanged(prefix.join(&entry.path)))
                .collect();
            for path in conversions::lossy(&folder, git_dir, &unchanged)? {
                self.found.ignored.insert(prefix.join(path));
            }
        }
        Ok(())
    }

    pub fn note(&mut self, path: PathBuf, difference: Difference) {
        match difference {
            Difference::Ignored => _ = self.standings.insert(path, Standing::Ignored),
            Difference::Untracked => _ = self.standings.insert(path, Standing::Untracked),
            Difference::Changed if self.is_merged_into_main(&path) => {
                _ = self.found.restore_only.insert(path)
            }
            Difference::Changed => _ = self.found.changed.insert(path),
        }
    }

    fn add_tracked(&mut self, path: PathBuf, mode: Mode) -> Result<()> {
        for folder in path.ancestors().skip(1) {
            if self.tracked_folders.contains(folder) {
                break;
            }
            self.tracked_folders.insert(folder.to_path_buf());
        }
        if mode == Mode::Submodule {
            return self.submodule(&path);
        }
        // The walk reports a file that cannot be looked at.
        if self.scrutiny == Scrutiny::Thorough
            && let Ok(metadata) = fs::symlink_metadata(self.worktree.root.join(&path))
        {
            self.note_fingerprint(&path, &metadata);
        }
        self.tracked.insert(path, mode);
        Ok(())
    }

    fn submodule(&mut self, path: &Path) -> Result<()> {
        let root = &self.worktree.root;
        let has_pointer = tree::entry(root, &path.join(".git"))?.is_some_and(|file| file.is_file());
        if has_pointer
            && let Some(git) = GitDirs::of(&root.join(path))?
            && tree::exists(&git.own)?
        {
            self.found.restore_only.insert(path.join(".git"));
            return self.ask_git(path, &git.own);
        }
        // Never checked out, or a whole repository that was added where it lay.
        self.standings.insert(path.into(), Standing::Untracked);
        Ok(())
    }

    pub fn note_fingerprint(&mut self, path: &Path, metadata: &Metadata) {
        let fingerprint = fingerprint(path, metadata);
        self.found.fingerprints.insert(path.into(), fingerprint);
    }

    pub fn is_merged_into_main(&self, path: &Path) -> bool {
        self.memory
            .as_ref()
            .is_some_and(|memory| memory.covers(path))
    }
}
