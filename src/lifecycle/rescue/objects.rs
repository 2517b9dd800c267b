//! The git objects that only one worktree's index, reflog and unfinished operations need.
//!
//! They go into a pack in the rescue's folder. No ref may lead to them, since a staged file or an
//! amended commit can hold a secret, and `git push --mirror` sends whatever a ref leads to.

use std::collections::HashSet;
use std::fs::File;
use std::io::Seek;
use std::path::Path;

use anyhow::Result;

use crate::checkout::GitDirs;
use crate::files;
use crate::git::Git;
use crate::lifecycle::work::commits;

/// Refs that belong to one worktree.
const PRIVATE_REFS: [&str; 6] = [
    "ORIG_HEAD",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "REBASE_HEAD",
    "AUTO_MERGE",
    "MERGE_AUTOSTASH",
];
/// Files in which an unfinished operation names commits.
const COMMIT_LISTS: [&str; 7] = [
    "MERGE_HEAD",
    "rebase-merge/onto",
    "rebase-merge/orig-head",
    "rebase-merge/autostash",
    "rebase-apply/onto",
    "rebase-apply/orig-head",
    "rebase-apply/autostash",
];

/// Writes the pack. It leaves out all history that a ref has, and returns the commits besides
/// `head` that must therefore be kept.
pub fn pack(git: &GitDirs, head: Option<&str>, pack: &Path) -> Result<Vec<String>> {
    let tips = tips(git, head)?;
    let bases = bases(git, &tips, head)?;
    let mut revisions = tips;
    for commit in bases.iter().map(String::as_str).chain(head) {
        revisions += &format!("^{commit}\n^{commit}^{{tree}}\n");
    }
    let mut objects = tempfile::tempfile()?;
    rev_list(git, &revisions)?
        .args(["--objects", "--indexed-objects", "--missing=allow-promisor"])
        .stdout_to(objects.try_clone()?)
        .run()?;
    objects.rewind()?;
    Git::in_git_dir(&git.own)
        // Git reads a smaller file into memory whole.
        .config("core.bigFileThreshold", "8m")
        .args(["pack-objects", "--quiet", "--stdout"])
        .stdin_from(objects)
        .stdout_to(File::create(pack)?)
        .run()?;
    Ok(bases)
}

/// One to a line.
fn tips(git: &GitDirs, head: Option<&str>) -> Result<String> {
    let mut tips = PRIVATE_REFS.join("\n") + "\n";
    for step in commits::reflog(git, head)? {
        tips += &format!("{}\n", step.commit);
    }
    for file in COMMIT_LISTS {
        let list = files::optional(files::read_text(&git.own.join(file)))?;
        for commit in list.iter().flat_map(|list| list.split_whitespace()) {
            tips += &format!("{commit}\n");
        }
    }
    Ok(tips)
}

/// The newest commits below `tips` that a branch, a tag or a remote has, and `head` lacks.
fn bases(git: &GitDirs, tips: &str, head: Option<&str>) -> Result<Vec<String>> {
    let beyond_head =
        || -> Result<Git> { Ok(rev_list(git, tips)?.args(head.map(|head| format!("^{head}")))) };
    let graph = beyond_head()?.arg("--parents").text()?;
    if graph.is_empty() {
        return Ok(Vec::new());
    }
    let private = beyond_head()?
        .args(["--not", "--branches", "--tags", "--remotes"])
        .text()?;
    let private: HashSet<_> = private.lines().collect();
    let (mut shared, mut parents) = (Vec::new(), HashSet::new());
    for line in graph.lines() {
        let mut commits = line.split(' ');
        if let Some(commit) = commits.next()
            && !private.contains(commit)
        {
            shared.push(commit);
            parents.extend(commits);
        }
    }
    shared.retain(|commit| !parents.contains(commit));
    Ok(shared.into_iter().map(str::to_owned).collect())
}

fn rev_list(git: &GitDirs, revisions: &str) -> Result<Git> {
    Git::in_git_dir(&git.own)
        .args(["rev-list", "--single-worktree", "--ignore-missing"])
        .args(["--glob=refs/worktree/*", "--glob=refs/bisect/*", "--stdin"])
        .stdin(revisions.as_bytes())
}
