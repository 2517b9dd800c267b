//! Whether a branch has landed as a squash merge, which leaves no trace in the graph.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;

use super::Mainline;
use crate::git::{self, Git};
use crate::sys::file::path_from;

/// How many commits are tried as the squash of one branch.
const CANDIDATE_LIMIT: usize = 8;
/// How many of the branch's commits are tried as the end of an earlier squash.
const EARLIER_LIMIT: usize = 30;
const NAMES: [&str; 4] = [
    "--name-only",
    "--no-renames",
    "--ignore-submodules=none",
    "-z",
];

impl Mainline<'_> {
    /// Whether all that the branch at `head` changed has arrived in other commits.
    pub fn has_changes_of(&self, head: &str) -> Result<bool> {
        for tip in &self.tips {
            for candidate in self.candidates(tip, head)? {
                if self.gains_nothing(&candidate, head)?
                    && !self.undoes_part_of(&candidate, head)?
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The merge base of the two, unless `tip` has gained nothing since.
    fn base_behind(&self, tip: &str, head: &str) -> Result<Option<String>> {
        Ok(self.distance(tip, head)?.base.filter(|base| base != tip))
    }

    /// The tip and, since later commits may have changed the same lines, the commits that touch
    /// every file of the branch.
    fn candidates(&self, tip: &str, head: &str) -> Result<Vec<String>> {
        let Some(base) = self.base_behind(tip, head)? else {
            return Ok(Vec::new());
        };
        let changed = self.names.between(&base, head)?;
        let any_file = changed.first().map(|name| path_from(name));
        let Some(any_file) = any_file.filter(|file| !self.untouched.contains(file)) else {
            return Ok(Vec::new());
        };
        let log = self
            .project
            .git()
            .config("log.date", "default")
            .args(["log", "--reverse", "--full-diff", "--no-follow"])
            .args(["--no-show-signature", git::COMMIT_MARK])
            .args(NAMES)
            .arg(format!("{head}..{tip}"))
            .narrowed_to(&[&any_file])
            .bytes()?;
        let commits = git::records_by_commit(&log);
        if commits.is_empty() {
            return Ok(Vec::new());
        }
        let mut candidates = vec![tip.to_owned()];
        for (commit, touched) in commits {
            let touched = HashSet::<_>::from_iter(touched);
            if changed.iter().all(|path| touched.contains(&path[..])) {
                candidates.push(commit.into_owned());
            }
        }
        candidates.truncate(1 + CANDIDATE_LIMIT);
        Ok(candidates)
    }

    /// Of the files that [`Self::candidates`] would search the history for, those that it would not
    /// find.
    pub(super) fn untouched_files(&self) -> Result<HashSet<PathBuf>> {
        let mut branches = Vec::new();
        for head in self.branches.commits() {
            for tip in &self.tips {
                branches.extend(self.base_behind(tip, head)?.map(|base| (base, head)));
            }
        }
        self.names.prepare(&branches)?;
        let mut files = HashSet::new();
        for (base, head) in &branches {
            files.extend(
                self.names
                    .between(base, head)?
                    .first()
                    .map(|name| path_from(name)),
            );
        }
        if files.is_empty() {
            return Ok(files);
        }
        let history = self.tips.iter().flat_map(|tip| self.graph.history_of(tip));
        let history: String = history.flat_map(|commit| [commit, "\n"]).collect();
        let touched = self
            .project
            .git()
            .args(["diff-tree", "--stdin", "-r", "-m", "--no-commit-id"])
            .args(NAMES)
            .narrowed_to(&Vec::from_iter(&files))
            .stdin(history.as_bytes())?
            .paths()?;
        for path in touched.iter().flat_map(|path| path.ancestors()) {
            files.remove(path);
        }
        Ok(files)
    }

    /// Whether the branch may have taken back something that `commit` got from it. The branch's sum does
    /// not show that, but a merge from one of its earlier commits does.
    fn undoes_part_of(&self, commit: &str, head: &str) -> Result<bool> {
        let earlier = self
            .project
            .git()
            .args(["rev-list", "--first-parent", "--skip=1"])
            .arg(format!("--max-count={EARLIER_LIMIT}"))
            .args([&format!("{commit}..{head}"), "--"])
            .text()?;
        for base in earlier.lines() {
            let from_there = self.project.stand_in_for(commit, &[base])?;
            if !self.gains_nothing(&from_there, head)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn gains_nothing(&self, commit: &str, head: &str) -> Result<bool> {
        let merge = self.git_without_drivers()?;
        let Some(merged) = merge
            .args(["merge-tree", "--write-tree", commit, head])
            .query_text()?
        else {
            return Ok(false);
        };
        let tree = self.project.git().resolve(&format!("{commit}^{{tree}}"))?;
        Ok(tree == Some(merged))
    }

    /// A merge driver such as `ours` or `union` can drop one side's change without a conflict, so
    /// each is replaced with a plain merge of the text.
    fn git_without_drivers(&self) -> Result<Git> {
        let keys = self.project.git();
        let keys = keys.args(["config", "--list", "--name-only"]).text()?;
        let drivers = keys
            .lines()
            .filter(|key| key.starts_with("merge.") && key.ends_with(".driver"));
        let mut git = self.project.git().config("merge.renormalize", "false");
        for key in drivers.chain(["merge.union.driver"]) {
            git = git.config(key, "git merge-file --quiet %A %O %B");
        }
        Ok(git)
    }
}
