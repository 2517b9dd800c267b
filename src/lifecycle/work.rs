//! Work: whatever a worktree holds that exists nowhere else.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::commits::Commits;
use super::loose_files::LooseFiles;
use super::merged::Mainline;
use super::origin::Origin;
use super::project::Project;
use super::{commands, submodules};
use crate::checkout::Checkout;
use crate::memory::Homecoming;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Clean,
    Changed,
    Unpushed,
    Merged,
    /// It could not be inspected.
    Unknown,
}

#[derive(Default)]
pub(super) struct Work {
    pub files: LooseFiles,
    commits: Commits,
    submodules: Vec<String>,
    operation: Option<&'static str>,
    /// What a copy's `status` command printed.
    reported: Vec<String>,
}

impl Work {
    pub fn in_worktree(
        project: &Project,
        worktree: &Checkout,
        mainline: &Mainline,
    ) -> Result<Self> {
        let Some(git) = &worktree.git else {
            return Self::in_copy(project, worktree);
        };
        let fetched = Origin::of(worktree)?.and_then(|origin| origin.fetched);
        Ok(Self {
            files: LooseFiles::survey(project, worktree)?,
            commits: Commits::survey(
                git,
                worktree.branch().as_deref(),
                fetched.as_deref(),
                mainline,
            )?,
            submodules: submodules::with_own_commits(git)?,
            operation: OPERATIONS
                .iter()
                .find(|(file, _)| git.own.join(file).exists())
                .map(|(_, name)| *name),
            reported: Vec::new(),
        })
    }

    fn in_copy(project: &Project, copy: &Checkout) -> Result<Self> {
        if !copy.root.exists() {
            return Ok(Self::default());
        }
        let status = commands::run(&commands::for_copies(project)?.status, &copy.root, copy)?;
        let memory = Homecoming::plan(copy)?;
        let is_memory = |line: &str| {
            let path = line.find(".claude/").map(|at| &line[at..]);
            memory
                .as_ref()
                .zip(path)
                .is_some_and(|(memory, path)| memory.takes_care_of(path.as_ref()))
        };
        let lines = status
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !is_memory(line));
        let mut reported: Vec<_> = lines.map(str::to_owned).collect();
        reported.extend(
            memory
                .iter()
                .flat_map(Homecoming::left_behind)
                .map(str::to_owned),
        );
        Ok(Self {
            reported,
            ..Self::default()
        })
    }

    pub fn state(&self) -> State {
        let has_files = !self.files.changed.is_empty() || !self.files.untracked.is_empty();
        if has_files || self.operation.is_some() || !self.reported.is_empty() {
            State::Changed
        } else if self.commits.unpushed > 0 || !self.submodules.is_empty() {
            State::Unpushed
        } else if self.commits.are_merged {
            State::Merged
        } else {
            State::Clean
        }
    }

    pub fn is_some(&self) -> bool {
        matches!(self.state(), State::Changed | State::Unpushed)
    }
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Clean => "clean",
            Self::Changed => "changed",
            Self::Unpushed => "unpushed",
            Self::Merged => "merged",
            Self::Unknown => "unknown",
        }
    }
}

/// Completes "the worktree holds ...".
impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let files = self
            .files
            .changed
            .union(&self.files.untracked)
            .map(|path| path.display().to_string());
        let changes: Vec<_> = files.chain(self.reported.iter().cloned()).collect();
        let mut parts = Vec::new();
        match changes.as_slice() {
            [] => {}
            [only] => parts.push(format!("1 changed file ({only})")),
            [first, ..] => parts.push(format!("{} changed files ({first}, …)", changes.len())),
        }
        match self.commits.unpushed {
            0 => {}
            1 => parts.push("1 unpushed commit".into()),
            count => parts.push(format!("{count} unpushed commits")),
        }
        parts.extend(
            self.submodules
                .iter()
                .map(|name| format!("commits in the submodule {name}")),
        );
        parts.extend(self.operation.map(|name| format!("an unfinished {name}")));
        f.write_str(&parts.join(", "))
    }
}
