//! Building the merged commit, without touching any checkout.

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;

use super::side::Side;
use crate::lifecycle::fork::{self, Squash};
use crate::lifecycle::project::Project;
use crate::lifecycle::work::Mainline;
use crate::{git, text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MergeStyle {
    KeepCommits,
    Squash,
}

enum Outcome {
    Tree(String),
    Conflicts(Vec<String>),
}

/// The commit that the target should move to from `start`, if it should move.
pub fn build(
    project: &Project,
    source: &Side,
    target: &Side,
    start: &str,
    style: MergeStyle,
    tell: &dyn Fn(String),
) -> Result<Option<String>> {
    let head = source.head()?;
    let base = target
        .git()
        .args(["merge-base", start, &head])
        .query_text()?;
    let base = base.context("it shares no history with this checkout")?;
    if base == head {
        return Ok(None);
    }
    // Below this lie the commits that are not the worktree's own, or that have landed before.
    let fork = Some(fork::of(project, source.checkout)?).filter(|fork| *fork != base);
    let mut accounted_for = Vec::from_iter(Squash::landed_in(source.checkout, start)?);
    match (style, fork) {
        (MergeStyle::Squash, Some(fork)) => accounted_for.push(fork),
        (MergeStyle::KeepCommits, Some(fork)) if accounted_for.is_empty() => {
            let count = ["rev-list", "--count", &format!("{start}..{fork}"), "--"];
            let count = text::count(target.git().args(count).text()?.parse()?, "commit");
            tell(format!(
                "it also brings the {count} that it started from and this checkout lacks"
            ));
        }
        _ => {}
    }
    if base == start && style == MergeStyle::KeepCommits {
        return Ok(Some(head));
    }
    let mut ours = start.to_owned();
    if !accounted_for.is_empty() {
        accounted_for.push(ours);
        ours = project.stand_in_for(start, &accounted_for)?;
    }
    let tree = match merge(target, &ours, &head)? {
        Outcome::Tree(tree) => tree,
        // It was squashed before, and the same lines have changed since.
        Outcome::Conflicts(_)
            if Mainline::at(project, vec![start.into()]).has_changes_of(&head)? =>
        {
            return Ok(None);
        }
        Outcome::Conflicts(paths) => bail!(
            "it conflicts with this checkout in: {}\nThis checkout is unchanged. {}, commit, and \
             land it again.",
            paths.join(", "),
            conflict_advice(source, target)?,
        ),
    };
    if style == MergeStyle::KeepCommits {
        let message = format!("Merge worktree {}", source.name);
        return commit(target, &tree, &[start, &head], message.as_bytes()).map(Some);
    }
    if tree == target.tree_of(start)? {
        return Ok(None);
    }
    let messages = target
        .git()
        .args(["rev-list", "--reverse", "--no-merges", "--no-commit-header"])
        .args(["--format=%B", &format!("{ours}..{head}"), "--"])
        .bytes()?;
    let commit = commit(target, &tree, &[start], &messages)?;
    Squash::note(source.checkout, &head, &commit)?;
    Ok(Some(commit))
}

fn merge(target: &Side, ours: &str, theirs: &str) -> Result<Outcome> {
    let output = target
        .git()
        .args(["merge-tree", "--write-tree", "--name-only", "--no-messages"])
        .args(["-z", ours, theirs])
        .output()?;
    let mut records = git::records(&output.stdout).map(|record| record.to_str_lossy().into_owned());
    match (output.status.code(), records.next()) {
        (Some(0), Some(tree)) => Ok(Outcome::Tree(tree)),
        (Some(1), Some(_)) => Ok(Outcome::Conflicts(records.collect())),
        _ => bail!(
            "`git merge-tree` failed: {}",
            output.stderr.trim().as_bstr()
        ),
    }
}

fn commit(target: &Side, tree: &str, parents: &[&str], message: &[u8]) -> Result<String> {
    let mut commit = target.git().args(["commit-tree", tree]);
    commit = commit.args(parents.iter().flat_map(|parent| ["-p", parent]));
    // Unlike `git commit`, `commit-tree` does not read this setting.
    let signs = ["config", "--type=bool", "--default=false", "commit.gpgSign"];
    if target.git().args(signs).text()? == "true" {
        commit = commit.arg("-S");
    }
    commit.stdin(&[message.trim_end(), b"\n"].concat())?.text()
}

/// The client lets a session in a worktree run git in no other checkout.
fn conflict_advice(source: &Side, target: &Side) -> Result<String> {
    if target.checkout.is_worktree() {
        let theirs = source.revision()?;
        return Ok(format!(
            "Run `git merge --no-ff {theirs}`, resolve the conflicts"
        ));
    }
    let (root, ours) = (text::quoted(&source.checkout.root), target.revision()?);
    Ok(format!(
        "Run `git -C {root} merge --no-ff {ours}`, resolve the conflicts there"
    ))
}
