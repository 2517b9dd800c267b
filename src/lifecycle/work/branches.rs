//! The commits of many worktrees' branches, learnt with two runs of git for all of them.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail};

use crate::checkout::Checkout;
use crate::lifecycle::project::Project;

#[derive(Clone, Default)]
pub struct Branches {
    tips: HashMap<String, Tip>,
}

#[derive(Clone)]
pub struct Tip {
    pub commit: String,
    pub tree: String,
    pub subject: String,
    /// The commits below it that no remote, tag or other branch has.
    pub only_here: HashSet<String>,
}

impl Branches {
    pub fn of(project: &Project, worktrees: &[Checkout]) -> Result<Self> {
        let wanted: HashSet<_> = worktrees.iter().filter_map(Checkout::branch).collect();
        if wanted.is_empty() {
            return Ok(Self::default());
        }
        let refs = project
            .git()
            .args(["for-each-ref", "refs/heads"])
            .arg("--format=%(objectname) %(tree) %(refname:lstrip=2) %(subject)")
            .text()?;
        let mut tips = HashMap::new();
        let mut revisions = String::new();
        for line in refs.lines() {
            let [commit, tree, name, subject] = Vec::from_iter(line.splitn(4, ' '))[..] else {
                bail!("git listed a branch in an unknown form");
            };
            if !wanted.contains(name) {
                revisions.extend(["^", commit, "\n"]);
                continue;
            }
            revisions.extend([commit, "\n"]);
            let tip = Tip {
                commit: commit.into(),
                tree: tree.into(),
                subject: subject.into(),
                only_here: HashSet::new(),
            };
            tips.insert(name.to_owned(), tip);
        }
        let graph = project
            .git()
            .args(["rev-list", "--parents", "--stdin"])
            .args(["--not", "--remotes", "--tags", "--"])
            .stdin(revisions.as_bytes())?
            .text()?;
        let parents: HashMap<_, _> = graph
            .lines()
            .map(|line| line.split_once(' ').unwrap_or((line, "")))
            .collect();

        let mut holders = HashMap::<String, usize>::new();
        for tip in tips.values_mut() {
            tip.only_here = reachable(&tip.commit, &parents);
            for commit in &tip.only_here {
                *holders.entry(commit.clone()).or_default() += 1;
            }
        }
        for tip in tips.values_mut() {
            tip.only_here.retain(|commit| holders[commit] == 1);
        }
        Ok(Self { tips })
    }

    pub fn tip(&self, branch: Option<&str>) -> Option<&Tip> {
        self.tips.get(branch?)
    }

    pub fn commits(&self) -> impl Iterator<Item = &str> {
        self.tips.values().map(|tip| tip.commit.as_str())
    }
}

/// The commits of the graph that `tip` leads to.
fn reachable(tip: &str, parents: &HashMap<&str, &str>) -> HashSet<String> {
    let mut found = HashSet::new();
    let mut waiting = vec![tip];
    while let Some(commit) = waiting.pop() {
        if let Some(parents) = parents.get(commit)
            && found.insert(commit.to_owned())
        {
            waiting.extend(parents.split(' '));
        }
    }
    found
}
