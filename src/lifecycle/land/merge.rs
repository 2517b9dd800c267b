//! Building the merged commit, without touching any checkout.

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;

use super::side::Side;
use crate::lifecycle::fork;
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

/// The commit that the target should move to from `start` to get the source's `head`, if it should
/// move.
pub fn build(
    project: &Project,
    source: &Side,
    head: &str,
    target: &Side,
    start: &str,
    style: MergeStyle,
    tell: &dyn Fn(String),
) -> Result<Option<String>> {
    let base = target
        .git()
        .args(["merge-base", start, head])
        .query_text()?;
    let base = base.context("it shares no history with this checkout")?;
    if base == head {
        return Ok(None);
    }
    // The worktree may have started from commits that the target lacks, as from the remote.
    let fork = fork::of(project, source.checkout)?;
    let count = ["rev-list", "--count", &format!("{start}..{fork}"), "--"];
    let lacking: usize = target.git().args(count).text()?.parse()?;
    let foreign = format!(
        "{} from the remote or the main checkout that this checkout lacks",
        text::count(lacking, "commit")
    );
    if style == MergeStyle::Squash && lacking > 0 {
        let advice =
            format!("it builds on {foreign}; get those first, or land it without --squash");
        ensure!(fork != head, advice);
        // With the fork as the base of the merge, only the worktree's own changes apply.
        let from_fork = project.stand_in_for(start, &[start, &fork])?;
        let Outcome::Tree(tree) = merge(target, &from_fork, head)? else {
            bail!(advice);
        };
        return squash(target, start, &tree, &format!("{from_fork}..{head}"));
    }
    if lacking > 0 {
        tell(format!("it also brings {foreign}"));
    }
    if style == MergeStyle::KeepCommits && base == start {
        return Ok(Some(head.into()));
    }
    match merge(target, start, head)? {
        Outcome::Tree(tree) if style == MergeStyle::Squash => {
            squash(target, start, &tree, &format!("{start}..{head}"))
        }
        Outcome::Tree(tree) => {
            let message = format!("Merge worktree {}", source.name);
            commit(target, &tree, &[start, head], message.as_bytes()).map(Some)
        }
        // It was squashed before, and the same lines have changed since.
        Outcome::Conflicts(_)
            if Mainline::at(project, vec![start.into()]).has_changes_of(head)? =>
        {
            Ok(None)
        }
        Outcome::Conflicts(paths) => bail!(
            "it conflicts with this checkout in: {}\nThis checkout is unchanged. {}, commit, and \
             land it again.",
            paths.join(", "),
            conflict_advice(source, target)?,
        ),
    }
}

/// One commit of `tree` on `start`, with the messages of the commits in `range`.
fn squash(target: &Side, start: &str, tree: &str, range: &str) -> Result<Option<String>> {
    if tree == target.tree_of(start)? {
        return Ok(None);
    }
    let messages = target
        .git()
        .args(["rev-list", "--reverse", "--no-merges", "--no-commit-header"])
        .args(["--format=%B", range, "--"])
        .bytes()?;
    commit(target, tree, &[start], &messages).map(Some)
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
