//! Where work lands: the main checkout's HEAD and the remote's default branch.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::branches::Branches;
use super::graph::{Distance, Graph};
use super::memo::Memo;
use super::tree_diffs::TreeDiffs;
use crate::lifecycle::base;
use crate::lifecycle::project::Project;

pub struct Mainline<'a> {
    pub(super) project: &'a Project,
    pub(super) tips: Vec<String>,
    pub(super) names: TreeDiffs<'a>,
    distances: Memo<Distance>,
    /// This and the two below are empty unless many worktrees are surveyed.
    pub(super) branches: Branches,
    pub(super) graph: Graph,
    /// Files that no commit of the mainline has touched since any of the branches left it.
    pub(super) untouched: HashSet<PathBuf>,
}

impl<'a> Mainline<'a> {
    pub fn of(project: &'a Project) -> Result<Self> {
        let mut tips = Vec::new();
        if project.here.git.is_some() {
            tips.extend(project.git().resolve("HEAD")?);
            tips.extend(base::default_tip(project)?);
            tips.dedup();
        }
        Ok(Self::at(project, tips))
    }

    pub fn at(project: &'a Project, tips: Vec<String>) -> Self {
        Self {
            project,
            tips,
            names: TreeDiffs::new(project, "--name-only"),
            distances: Memo::default(),
            branches: Branches::default(),
            graph: Graph::default(),
            untouched: HashSet::new(),
        }
    }

    /// Asks git about all the `branches` at once. The answers age, so nothing may be deleted by them.
    pub fn for_listing(project: &'a Project, branches: Branches) -> Result<Self> {
        let mut mainline = Self {
            branches,
            ..Self::of(project)?
        };
        // One damaged branch fails the shared queries. Each worktree then asks for itself.
        _ = mainline.prepare();
        Ok(mainline)
    }

    fn prepare(&mut self) -> Result<()> {
        let tips = self.tips.iter().map(String::as_str);
        let commits = HashSet::<_>::from_iter(tips.chain(self.branches.commits()));
        if commits.len() > 1 {
            self.graph = Graph::of(self.project, &Vec::from_iter(commits))?;
            self.untouched = self.untouched_files()?;
        }
        Ok(())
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
        self.distances.get(&format!("{tip}...{head}"), || {
            if let Some(distance) = self.graph.distance(tip, head) {
                return Ok(distance);
            }
            let graph = Graph::of(self.project, &[tip, head])?;
            graph.distance(tip, head).context("git left out a commit")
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
}
