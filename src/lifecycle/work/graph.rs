//! The history of some commits, down to where they all meet.
//!
//! Two runs of git give it for any number of commits. Where one of them stands against another is
//! then worked out in memory.

use std::collections::HashMap;

use anyhow::Result;

use crate::lifecycle::project::Project;

#[derive(Default)]
pub struct Graph {
    /// Newest first, and no parent before its child.
    commits: Vec<Commit>,
    numbers: HashMap<String, usize>,
    /// Where they all meet, if they do.
    bottom: Option<String>,
}

struct Commit {
    id: String,
    parents: Vec<usize>,
}

/// Where a commit stands against a tip of the mainline.
#[derive(Clone, Default)]
pub struct Distance {
    pub ahead: usize,
    pub behind: usize,
    /// Their merge base.
    pub base: Option<String>,
}

impl Graph {
    pub fn of(project: &Project, commits: &[&str]) -> Result<Self> {
        let search = project.git().args(["merge-base", "--octopus"]);
        let bottom = search.args(commits).query_text()?;
        let history = project
            .git()
            .args(["rev-list", "--parents", "--date-order"])
            .args(commits)
            .args(bottom.iter().map(|bottom| format!("^{bottom}^@")))
            .arg("--")
            .text()?;
        let lines = || {
            history
                .lines()
                .map(|line| line.split_once(' ').unwrap_or((line, "")))
        };
        let numbers: HashMap<_, _> = lines().map(|(id, _)| id.to_owned()).zip(0..).collect();
        let commits = lines().map(|(id, parents)| Commit {
            id: id.into(),
            parents: parents
                .split(' ')
                .filter_map(|parent| numbers.get(parent).copied())
                .collect(),
        });
        let commits = commits.collect();
        Ok(Self {
            commits,
            numbers,
            bottom,
        })
    }

    /// `None` unless the graph has both.
    pub fn distance(&self, tip: &str, head: &str) -> Option<Distance> {
        let (below_tip, below_head) = (self.reach(tip)?, self.reach(head)?);
        let mut distance = Distance::default();
        for (number, commit) in self.commits.iter().enumerate() {
            match (below_tip[number], below_head[number]) {
                (true, false) => distance.behind += 1,
                (false, true) => distance.ahead += 1,
                (true, true) if distance.base.is_none() => distance.base = Some(commit.id.clone()),
                _ => {}
            }
        }
        Some(distance)
    }

    /// The commits that `tip` leads to, short of the one where all meet.
    pub fn history_of(&self, tip: &str) -> impl Iterator<Item = &str> {
        let commits = self.commits.iter().zip(self.reach(tip).unwrap_or_default());
        commits
            .filter(|(commit, is_reached)| *is_reached && self.bottom.as_ref() != Some(&commit.id))
            .map(|(commit, _)| commit.id.as_str())
    }

    /// For each commit, whether `start` leads to it.
    fn reach(&self, start: &str) -> Option<Vec<bool>> {
        let start = *self.numbers.get(start)?;
        let mut reached = vec![false; self.commits.len()];
        reached[start] = true;
        for number in start..self.commits.len() {
            if reached[number] {
                for &parent in &self.commits[number].parents {
                    reached[parent] = true;
                }
            }
        }
        Some(reached)
    }
}
