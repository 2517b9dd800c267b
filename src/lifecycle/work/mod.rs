//! Work: whatever a worktree holds that exists nowhere else.
//!
//! A survey looks at the files, the commits, the submodules and any unfinished git operation. Only
//! what is proven to be rebuildable, pushed or merged is left out. When a query fails the survey
//! fails, so that nobody takes the worktree for empty.
//!
//! A listing surveys many worktrees. `branches`, `graph` and `tree_diffs` then ask git once for all of
//! them, and `changes` compares each with the main checkout.

mod branches;
mod changes;
pub mod commits;
mod graph;
mod loose_files;
mod mainline;
mod memo;
mod squashes;
mod submodule_commits;
mod tree_diffs;

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;
pub use branches::Branches;
pub use changes::{Changes, Comparer};
use commits::Commits;
pub use loose_files::{Index, LooseFiles};
pub use mainline::Mainline;
use serde::Serialize;

use super::origin::Origin;
use super::project::Project;
use super::{commands, tree};
use crate::checkout::Checkout;
use crate::memory::{MergePlan, Report};
use crate::text;

/// The files in a git dir that mark an operation as unfinished.
const OPERATIONS: [(&str, &str); 7] = [
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
    ("sequencer", "cherry-pick"),
    ("BISECT_LOG", "bisection"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scrutiny {
    /// Enough to tell a person what a worktree holds.
    Quick,
    /// Enough to delete by. It also looks behind git's filters and all through rebuildable folders.
    Thorough,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::AsRefStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum State {
    Clean,
    Changed,
    Unpushed,
    /// Its only work is in files that git ignores.
    Ignored,
    Merged,
    /// It could not be inspected.
    Unknown,
}

#[derive(Default)]
pub struct Work {
    pub files: LooseFiles,
    commits: Commits,
    submodules: Vec<String>,
    operation: Option<&'static str>,
    /// What a copy's `status` command printed.
    reported: Vec<String>,
}

impl Work {
    /// A thorough survey.
    pub fn of(project: &Project, worktree: &Checkout) -> Result<Self> {
        let mainline = Mainline::of(project)?;
        let files = LooseFiles::survey(project, worktree, Scrutiny::Thorough)?;
        Self::with_files(project, worktree, &mainline, files)
    }

    /// Surveys all but the loose `files`.
    pub fn with_files(
        project: &Project,
        worktree: &Checkout,
        mainline: &Mainline,
        files: LooseFiles,
    ) -> Result<Self> {
        let Some(git) = &worktree.git else {
            return Self::in_copy(project, worktree);
        };
        let fetched = Origin::of(worktree)?.and_then(|origin| origin.fetched);
        Ok(Self {
            files,
            commits: Commits::survey(git, fetched.as_deref(), mainline)?,
            submodules: submodule_commits::with_own_commits(git)?,
            operation: unfinished_operation(&git.own)?,
            reported: Vec::new(),
        })
    }

    fn in_copy(project: &Project, copy: &Checkout) -> Result<Self> {
        if !tree::exists(&copy.root)? {
            return Ok(Self::default());
        }
        let status = commands::run(&commands::for_copies(project)?.status, &copy.root, copy)?;
        let memory = MergePlan::plan(copy)?;
        // The `status` command prints what it likes, so the path may stand anywhere in the line.
        let root = format!("{}/", copy.root.display());
        let is_memory = |line: &str| {
            let (Some(memory), Some(start)) = (&memory, line.find(".claude/")) else {
                return false;
            };
            let (before, path) = line.split_at(start);
            let is_at_top =
                !before.ends_with('/') || before.ends_with("./") || before.ends_with(&root);
            is_at_top && memory.covers(Path::new(path))
        };
        let changes = status
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !is_memory(line));
        let notes = memory.iter().flat_map(MergePlan::left_behind);
        Ok(Self {
            reported: changes.chain(notes).map(str::to_owned).collect(),
            ..Self::default()
        })
    }

    /// The survey counts on the notes being merged. Those that then were not are work.
    pub fn add_unmerged_notes(&mut self, worktree: &Checkout, merge: &Report) {
        for note in &merge.left_behind {
            if worktree.git.is_some() {
                self.files.ignored.insert(note.path.as_str().into());
            } else if !self.reported.contains(&note.path) {
                self.reported.push(note.path.clone());
            }
        }
    }

    pub fn state(&self) -> State {
        if !self.files.changed.is_empty() || self.operation.is_some() || !self.reported.is_empty() {
            State::Changed
        } else if self.commits.unpushed > 0 || !self.submodules.is_empty() {
            State::Unpushed
        } else if !self.files.ignored.is_empty() {
            State::Ignored
        } else if self.commits.are_merged {
            State::Merged
        } else {
            State::Clean
        }
    }

    /// Completes "it holds ...", if it holds any.
    pub fn description(&self) -> Option<String> {
        Some(self.to_string()).filter(|text| !text.is_empty())
    }

    pub fn is_empty(&self) -> bool {
        matches!(self.state(), State::Clean | State::Merged)
    }
}

pub fn unfinished_operation(git_dir: &Path) -> Result<Option<&'static str>> {
    for (file, name) in OPERATIONS {
        if tree::exists(&git_dir.join(file))? {
            return Ok(Some(name));
        }
    }
    Ok(None)
}

/// Completes "the worktree holds ...".
impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let shown = |path: &PathBuf| path.display().to_string();
        let mut changed: Vec<_> = self.files.changed.iter().map(shown).collect();
        changed.extend(self.reported.iter().cloned());
        let ignored: Vec<_> = self.files.ignored.iter().map(shown).collect();

        let mut parts = Vec::new();
        parts.extend(count_with_example("changed file", &changed));
        if self.commits.unpushed > 0 {
            parts.push(text::count(self.commits.unpushed, "unpushed commit"));
        }
        for name in &self.submodules {
            parts.push(format!("commits in the submodule {name}"));
        }
        parts.extend(self.operation.map(|name| format!("an unfinished {name}")));
        parts.extend(count_with_example("ignored file", &ignored));
        f.write_str(&parts.join(", "))
    }
}

fn count_with_example(noun: &str, names: &[String]) -> Option<String> {
    let count = text::count(names.len(), noun);
    match names {
        [] => None,
        [only] => Some(format!("{count} ({only})")),
        [first, ..] => Some(format!("{count} ({first}, …)")),
    }
}
