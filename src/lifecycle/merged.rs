//! Whether a branch has landed, also as a squash merge, which leaves no trace in the graph.

use std::collections::HashSet;

use anyhow::Result;

use super::base;
use super::project::Project;
use crate::git;

/// How many commits are tried as the squash of one branch.
const CANDIDATE_LIMIT: usize = 8;

/// Where work lands: the main checkout's HEAD and the remote's default branch.
pub(super) struct Mainline<'a> {
    project: &'a Project,
    tips: Vec<String>,
}

impl<'a> Mainline<'a> {
    pub fn of(project: &'a Project) -> Self {
        let mut tips = Vec::new();
        if project.here.git.is_some() {
            tips.extend(project.git().object("HEAD"));
            tips.extend(
                base::default_branch(project).and_then(|branch| base::remote_tip(project, &branch)),
            );
            tips.dedup();
        }
        Self { project, tips }
    }

    pub fn contains(&self, commit: &str) -> bool {
        self.tips.iter().any(|tip| {
            self.project
                .git()
                .args(["merge-base", "--is-ancestor", commit, tip])
                .succeeds()
        })
    }

    /// Whether all that the branch at `head` changed has arrived in other commits.
    pub fn has_changes_of(&self, head: &str) -> Result<bool> {
        for tip in &self.tips {
            if self
                .candidates(tip, head)?
                .iter()
                .any(|candidate| self.gains_nothing(candidate, head))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The tip, and since later commits may have changed the same lines, those that touch every file of the branch.
    fn candidates(&self, tip: &str, head: &str) -> Result<Vec<String>> {
        let names = [
            "--name-only",
            "--no-renames",
            "--ignore-submodules=none",
            "-z",
        ];
        // Unrelated histories have no such difference, and cannot have been merged.
        let changed = self
            .project
            .git()
            .arg("diff")
            .args(names)
            .args([&format!("{tip}...{head}"), "--"]);
        let changed = changed.paths().unwrap_or_default();
        let Some(any_file) = changed.first() else {
            return Ok(Vec::new());
        };
        let log = [
            "--literal-pathspecs",
            "log",
            "--reverse",
            "--full-diff",
            "--no-follow",
            "--no-show-signature",
        ];
        let log = self.project.git().args(log).args(names).args([
            "--format=/%H",
            &format!("{head}..{tip}"),
            "--",
        ]);
        let log = log.arg(any_file).bytes()?;
        // No path starts with a slash, so that marks a commit.
        let records: Vec<_> = git::records(&log)
            .map(|record| record.strip_prefix(b"\n").unwrap_or(record))
            .collect();
        if records.is_empty() {
            return Ok(Vec::new());
        }
        let touching_all = records
            .chunk_by(|_, next| !next.starts_with(b"/"))
            .filter(|commit| {
                let touched: HashSet<_> = commit.iter().copied().collect();
                changed
                    .iter()
                    .all(|path| touched.contains(path.as_os_str().as_encoded_bytes()))
            });
        let touching_all =
            touching_all.map(|commit| String::from_utf8_lossy(&commit[0][1..]).into_owned());
        Ok([tip.to_owned()]
            .into_iter()
            .chain(touching_all.take(CANDIDATE_LIMIT))
            .collect())
    }

    fn gains_nothing(&self, commit: &str, head: &str) -> bool {
        let merged = self
            .project
            .git()
            .args(["merge-tree", "--write-tree", commit, head])
            .text();
        merged.is_ok_and(|tree| {
            self.project.git().object(&format!("{commit}^{{tree}}")) == Some(tree)
        })
    }
}
