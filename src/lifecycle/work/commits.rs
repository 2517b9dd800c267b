//! The commits that only one worktree has.

use std::collections::HashSet;

use anyhow::Result;

use super::Mainline;
use crate::checkout::GitDirs;
use crate::files;
use crate::git::Git;
use crate::lifecycle::project::Project;
use crate::lifecycle::tree;

/// How the reflog announces a new commit.
const COMMITTING: [&str; 4] = ["commit", "cherry-pick", "revert", "am:"];

#[derive(Default)]
pub struct Commits {
    pub head: Option<String>,
    /// How many are neither pushed nor merged.
    pub unpushed: usize,
    /// Whether the worktree made commits, and they have landed.
    pub are_merged: bool,
}

/// One move of a worktree's HEAD.
pub struct Move {
    pub commit: String,
    action: String,
}

impl Commits {
    /// `fetched` is a commit that the remote is known to have.
    pub fn survey(git: &GitDirs, fetched: Option<&str>, mainline: &Mainline) -> Result<Self> {
        let branch = git.branch()?;
        let only_here = |tips: &[&str]| only_here(git, branch.as_deref(), tips, fetched);
        let tip = mainline.branches.tip(branch.as_deref());
        let head = match tip {
            Some(tip) => Some(tip.commit.clone()),
            None => Git::in_git_dir(&git.own).resolve("HEAD")?,
        };
        let has_reftable = tree::exists(&git.own.join("reftable"))?;
        let moves = if tip.is_some() && !has_reftable {
            stored_reflog(git)?
        } else {
            reflog(git, head.as_deref())?
        };

        let mut unpushed = HashSet::new();
        let mut are_merged = false;
        if let Some(head) = &head {
            unpushed = match tip {
                Some(tip) if fetched.is_none() => tip.only_here.clone(),
                _ => only_here(&[head])?,
            };
            are_merged = if unpushed.is_empty() {
                moves.iter().any(Move::made_commit) && mainline.contains(head)?
            } else {
                mainline.has_changes_of(head)?
            };
        }
        let mut aside = left_detached(&moves);
        aside.extend(left_for_orphan(&moves, head.is_none()));
        if tree::exists(&git.own.join("refs/worktree"))? || has_reftable {
            aside.push("--glob=refs/worktree/*");
        }
        let count_aside = only_here(&aside)?.difference(&unpushed).count();
        let count_on_head = if are_merged { 0 } else { unpushed.len() };
        Ok(Self {
            head,
            unpushed: count_on_head + count_aside,
            are_merged,
        })
    }
}

impl Move {
    fn made_commit(&self) -> bool {
        COMMITTING.iter().any(|verb| self.action.starts_with(verb))
    }
}

/// The moves of HEAD, newest first.
pub fn reflog(git: &GitDirs, head: Option<&str>) -> Result<Vec<Move>> {
    // Git refuses to walk the reflog of a HEAD without a commit, but the file may have entries.
    if head.is_none() {
        return stored_reflog(git);
    }
    let log = Git::in_git_dir(&git.own)
        .config("log.date", "default")
        .args(["log", "--walk-reflogs"])
        .args(["--no-show-signature", "--format=%H %gs", "HEAD", "--"])
        .text()?;
    let moves = log.lines().filter_map(|line| line.split_once(' '));
    Ok(moves
        .map(|(commit, action)| Move {
            commit: commit.into(),
            action: action.into(),
        })
        .collect())
}

fn stored_reflog(git: &GitDirs) -> Result<Vec<Move>> {
    let log = files::optional(files::read_text(&git.own.join("logs/HEAD")))?;
    let moves = log.iter().flat_map(|log| log.lines().rev());
    Ok(moves.filter_map(parse_stored_move).collect())
}

/// Reads `OLD NEW NAME TIME\tACTION`.
fn parse_stored_move(line: &str) -> Option<Move> {
    let (details, action) = line.split_once('\t').unwrap_or((line, ""));
    Some(Move {
        commit: details.split(' ').nth(1)?.into(),
        action: action.into(),
    })
}

/// The commits in "moving from COMMIT to main". Only the reflog remembers them, and that goes with
/// the worktree.
fn left_detached(moves: &[Move]) -> Vec<&str> {
    let is_object_id =
        |name: &&str| name.len() >= 40 && name.chars().all(|c| c.is_ascii_hexdigit());
    moves
        .iter()
        .filter_map(|step| step.action.strip_prefix("checkout: moving from "))
        .filter_map(|rest| rest.split(' ').next())
        .filter(is_object_id)
        .collect()
}

/// The commits that HEAD left for a branch without commits, a move which git does not log.
fn left_for_orphan(moves: &[Move], is_orphan_now: bool) -> Vec<&str> {
    let mut is_left = is_orphan_now;
    let mut commits = Vec::new();
    for step in moves {
        if is_left {
            commits.push(step.commit.as_str());
        }
        is_left = step.action.starts_with("commit (initial)");
    }
    commits
}

/// The commits below `tips` that no remote, tag or branch other than `branch` has.
fn only_here(
    git: &GitDirs,
    branch: Option<&str>,
    tips: &[&str],
    fetched: Option<&str>,
) -> Result<HashSet<String>> {
    if tips.is_empty() {
        return Ok(HashSet::new());
    }
    let list = Git::in_git_dir(&git.own)
        .args(["rev-list", "--ignore-missing"])
        .args(tips)
        .arg("--not")
        .args(fetched)
        .args(branch.map(|branch| format!("--exclude={branch}")))
        .args(["--branches", "--remotes", "--tags", "--"])
        .text()?;
    Ok(list.lines().map(str::to_owned).collect())
}

/// Whether every commit of `branch` is also reachable from another local branch or from
/// `elsewhere`, a revision.
pub fn are_all_merged(project: &Project, branch: &str, elsewhere: &str) -> Result<bool> {
    let own = project
        .git()
        .args(["rev-list", "-1", &format!("refs/heads/{branch}")])
        .args(["--not", elsewhere, &format!("--exclude={branch}")])
        .args(["--branches", "--"])
        .bytes()?;
    Ok(own.is_empty())
}
