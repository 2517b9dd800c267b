//! The result of a survey.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

/// All paths are relative to the worktree.
#[derive(Default)]
pub struct LooseFiles {
    /// Staged, edited, deleted and untracked files, and those of other repositories.
    pub changed: BTreeSet<PathBuf>,
    /// Those of `changed` that are new and not staged.
    pub untracked: Vec<PathBuf>,
    /// What git ignores or does not see, and exists nowhere else.
    pub ignored: BTreeSet<PathBuf>,
    /// No reason to keep the worktree, but needed to bring it back as it was.
    pub restore_only: BTreeSet<PathBuf>,
    pub rebuildable: Vec<PathBuf>,
    /// The fingerprint of every file from before git was asked about it. Only a thorough survey
    /// has them.
    pub fingerprints: HashMap<PathBuf, String>,
}

impl LooseFiles {
    /// Every path that a rescue must hold or note as deleted, each folder before its contents.
    pub fn to_rescue(&self) -> BTreeSet<&Path> {
        let all = self
            .changed
            .iter()
            .chain(&self.ignored)
            .chain(&self.restore_only);
        all.map(PathBuf::as_path).collect()
    }
}
