//! The commits that only one worktree has.

use anyhow::Result;

use super::merged::Mainline;
use super::project::Project;
use crate::checkout::GitDirs;
use crate::git::Git;

/// How the reflog announces a new commit.
const COMMITTING: [&str; 4] = ["commit", "cherry-pick", "revert", "am:"];

#[derive(Default)]
pub(super) struct Commits {
    /// How many are neither pushed nor merged.
    pub unpushed: usize,
    /// Whether the worktree made commits, and they have landed.
    pub are_merged: bool,
}

impl Commits {
    /// `fetched` is a commit that the remote is known to have.
    pub fn survey(
        git: &GitDirs,
        branch: Option<&str>,
        fetched: Option<&str>,
        mainline: &Mainline,
    ) -> Result<Self> {
        let here = || Git::in_git_dir(&git.own);
        let only_here = |tips: &[&str]| -> Result<Vec<String>> {
            let list = here()
                .args(["rev-list", "--topo-order", "--ignore-missing"])
                .args(tips)
                .arg("--not")
                .args(fetched);
            let list = list.args(branch.map(|branch| format!("--exclude={branch}")));
            let list = list
                .args(["--branches", "--remotes", "--tags", "--"])
                .text()?;
            Ok(list.lines().map(str::to_owned).collect())
        };
        // A branch without commits has no reflog.
        let reflog = here().args([
            "log",
            "--walk-reflogs",
            "--no-show-signature",
            "--format=%H %gs",
            "HEAD",
            "--",
        ]);
        let reflog = reflog.text().unwrap_or_default();
        let moves: Vec<_> = reflog
            .lines()
            .filter_map(|line| line.split_once(' '))
            .collect();

        let mut on_head = only_here(&["HEAD"])?;
        let are_merged = match on_head.first() {
            Some(head) => mainline.has_changes_of(head)?,
            None => {
                moves
                    .iter()
                    .any(|(_, action)| COMMITTING.iter().any(|verb| action.starts_with(verb)))
                    && here()
                        .object("HEAD")
                        .is_some_and(|head| mainline.contains(&head))
            }
        };
        let mut aside: Vec<_> = moves
            .iter()
            .filter_map(|(_, action)| detached_head_left_by(action))
            .collect();
        if git.own.join("refs/worktree").exists() || git.own.join("reftable").exists() {
            aside.push("--glob=refs/worktree/*");
        }
        let mut aside = if aside.is_empty() {
            Vec::new()
        } else {
            only_here(&aside)?
        };
        aside.retain(|commit| !on_head.contains(commit));
        if are_merged {
            on_head.clear();
        }
        Ok(Self {
            unpushed: on_head.len() + aside.len(),
            are_merged,
        })
    }
}

/// The commit in "moving from COMMIT to main". Nothing but the reflog remembers it, and that dies with the worktree.
fn detached_head_left_by(action: &str) -> Option<&str> {
    let (from, _) = action
        .strip_prefix("checkout: moving from ")?
        .split_once(' ')?;
    (from.len() >= 40 && from.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(from)
}

/// Whether every commit of `branch` is also reachable from another local branch or from `elsewhere`, a revision.
pub(super) fn are_all_merged(project: &Project, branch: &str, elsewhere: &str) -> Result<bool> {
    let own = project.git().args([
        "rev-list",
        "-1",
        &format!("refs/heads/{branch}"),
        "--not",
        elsewhere,
    ]);
    Ok(own
        .args([&format!("--exclude={branch}"), "--branches", "--"])
        .bytes()?
        .is_empty())
}
