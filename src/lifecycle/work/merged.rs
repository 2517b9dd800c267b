//! Whether a branch has landed, also as a squash merge, which leaves no trace in the graph.

use std::collections::HashSet;

use anyhow::{Context, Result};
use bstr::ByteSlice;

use super::branches::Branches;
use super::memo::Memo;
use crate::checkout::Checkout;
use crate::git::{self, Git};
use crate::lifecycle::base;
use crate::lifecycle::project::Project;
use crate::sys::file::path_from;

/// How many commits are tried as the squash of one branch.
const CANDIDATE_LIMIT: usize = 8;
const NAMES: [&str; 4] = [
    "--name-only",
    "--no-renames",
    "--ignore-submodules=none",
    "-z",
];

/// Where work lands: the main checkout's HEAD and the remote's default branch.
pub struct Mainline<'a> {
    project: &'a Project,
    tips: Vec<String>,
    /// Empty unless many worktrees are surveyed.
    pub(super) branches: Branches,
    distances: Memo<Distance>,
}

/// Where a commit stands against a tip of the mainline.
#[derive(Clone, Default)]
pub(super) struct Distance {
    pub ahead: usize,
    pub behind: usize,
    /// Their merge base.
    pub base: Option<String>,
}

impl<'a> Mainline<'a> {
    pub fn of(project: &'a Project) -> Result<Self> {
        let mut tips = Vec::new();
        if project.here.git.is_some() {
            tips.extend(project.git().resolve("HEAD")?);
            tips.extend(base::default_tip(project)?);
            tips.dedup();
        }
        Ok(Self {
            project,
            tips,
            branches: Branches::default(),
            distances: Memo::default(),
        })
    }

    /// Asks git about all their branches at once. The answers age, so nothing may be deleted by
    /// them.
    pub fn for_listing(project: &'a Project, worktrees: &[Checkout]) -> Result<Self> {
        let mut mainline = Self::of(project)?;
        // One damaged branch fails the shared query. Each worktree then asks for itself.
        mainline.branches = Branches::of(project, worktrees).unwrap_or_default();
        Ok(mainline)
    }

    pub(super) fn main(&self) -> Option<&str> {
        self.tips.first().map(String::as_str)
    }

    /// The last commit below `head` that the mainline has.
    pub(super) fn base_of(&self, head: &str) -> Result<Option<String>> {
        let distances = self.tips.iter().map(|tip| self.distance(tip, head));
        let distances = distances.collect::<Result<Vec<_>>>()?;
        let nearest = distances.into_iter().min_by_key(|distance| distance.ahead);
        Ok(nearest.and_then(|distance| distance.base))
    }

    pub(super) fn distance(&self, tip: &str, head: &str) -> Result<Distance> {
        if tip == head {
            return Ok(Distance {
                base: Some(tip.into()),
                ..Distance::default()
            });
        }
        let range = format!("{tip}...{head}");
        self.distances.get(&range, || {
            let git = || self.project.git();
            let counts = git()
                .args(["rev-list", "--left-right", "--count", &range, "--"])
                .text()?;
            let (behind, ahead) = counts.split_once('\t').context("git counted no commits")?;
            let (ahead, behind) = (ahead.parse()?, behind.parse()?);
            let base = match (ahead, behind) {
                (0, _) => Some(head.into()),
                (_, 0) => Some(tip.into()),
                _ => git().args(["merge-base", tip, head]).query_text()?,
            };
            Ok(Distance {
                ahead,
                behind,
                base,
            })
        })
    }

    pub fn contains(&self, commit: &str) -> Result<bool> {
        for tip in &self.tips {
            if self.distance(tip, commit)?.ahead == 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether all that the branch at `head` changed has arrived in other commits.
    pub fn has_changes_of(&self, head: &str) -> Result<bool> {
        for tip in &self.tips {
            for candidate in self.candidates(tip, head)? {
                if self.gains_nothing(&candidate, head)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The tip and, since later commits may have changed the same lines, the commits that touch
    /// every file of the branch.
    fn candidates(&self, tip: &str, head: &str) -> Result<Vec<String>> {
        let git = || self.project.git();
        let Some(base) = self.distance(tip, head)?.base else {
            return Ok(Vec::new());
        };
        if base == tip {
            return Ok(Vec::new());
        }
        let changed = git()
            .args(["diff-tree", "-r"])
            .args(NAMES)
            .args([&base, head])
            .paths()?;
        let Some(any_file) = changed.first() else {
            return Ok(Vec::new());
        };
        let log = git()
            .config("log.date", "default")
            .args(["--literal-pathspecs", "log"])
            .args(["--reverse", "--full-diff", "--no-follow"])
            .args(["--no-show-signature", "--format=/%H"])
            .args(NAMES)
            .args([&format!("{head}..{tip}"), "--"])
            .arg(any_file)
            .bytes()?;
        let records: Vec<_> = git::records(&log)
            .map(|record| record.strip_prefix(b"\n").unwrap_or(record))
            .collect();
        if records.is_empty() {
            return Ok(Vec::new());
        }
        let mut candidates = vec![tip.to_owned()];
        // No path starts with a slash, so that marks a commit.
        for commit in records.chunk_by(|_, next| !next.starts_with(b"/")) {
            let touched: HashSet<_> = commit.iter().map(|path| path_from(path)).collect();
            if changed.iter().all(|path| touched.contains(path)) {
                candidates.push(commit[0][1..].to_str_lossy().into_owned());
            }
        }
        candidates.truncate(1 + CANDIDATE_LIMIT);
        Ok(candidates)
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
