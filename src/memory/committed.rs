//! What git holds of a checkout's memory.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};
use bstr::ByteSlice;

use super::notes::Note;
use super::scope::CHECKOUT_FOLDERS;
use crate::checkout::Checkout;
use crate::files;
use crate::git::Git;

/// Empty for a copy, and on a branch without commits.
#[derive(Default)]
pub(super) struct Committed {
    notes: BTreeMap<String, Note>,
    lineages: BTreeMap<String, String>,
}

impl Committed {
    pub fn of<'a>(
        worktree: &Checkout,
        paths: impl IntoIterator<Item = &'a String>,
    ) -> Result<Self> {
        let Some(git) = &worktree.git else {
            return Ok(Self::default());
        };
        let visited = Git::in_git_dir(&git.own)
            .args(["rev-list", "--walk-reflogs", "HEAD", "--"])
            .text();
        Self::read(
            &git.own,
            visited.unwrap_or_default().lines().collect(),
            paths.into_iter().collect(),
        )
    }

    /// The same for the main checkout of `worktree`, without lineages.
    pub fn in_main<'a>(
        worktree: &Checkout,
        paths: impl IntoIterator<Item = &'a String>,
    ) -> Result<Self> {
        let Some(git) = &worktree.git else {
            return Ok(Self::default());
        };
        Self::read(&git.common, Vec::new(), paths.into_iter().collect())
    }

    /// The version at HEAD.
    pub fn note(&self, path: &str) -> Option<&Note> {
        self.notes.get(path)
    }

    /// A hash of the versions that HEAD has had in turn. It changes whenever git may have rewritten the file, even
    /// if a later switch has come back to the same version.
    pub fn lineage(&self, path: &str) -> &str {
        self.lineages.get(path).map_or("", String::as_str)
    }

    fn read(git_dir: &Path, mut commits: Vec<&str>, paths: Vec<&String>) -> Result<Self> {
        let ask = |option, lines: String| {
            Git::in_git_dir(git_dir)
                .args(["cat-file", option])
                .stdin(lines.as_bytes())
        };
        commits.insert(0, "HEAD");
        let names = paths.iter().flat_map(|path| {
            commits
                .iter()
                .map(move |commit| format!("{commit}:{path}\n"))
        });
        let answers = ask("--batch-check=%(objecttype) %(objectname)", names.collect())?.text()?;
        let blobs: Vec<_> = answers
            .lines()
            .map(|answer| answer.strip_prefix("blob ").unwrap_or(""))
            .collect();

        let mut committed = Self::default();
        let mut at_head = Vec::new();
        for (path, versions) in paths.into_iter().zip(blobs.chunks(commits.len())) {
            at_head.extend(Some((path, versions[0])).filter(|(_, blob)| !blob.is_empty()));
            let mut versions = versions.to_vec();
            versions.dedup();
            committed
                .lineages
                .insert(path.clone(), files::name_for(versions.join(" ")));
        }
        let batch = ask(
            "--batch=%(objectsize)",
            at_head.iter().flat_map(|(_, blob)| [blob, "\n"]).collect(),
        )?
        .bytes()?;
        let mut rest = batch.as_slice();
        for (path, _) in at_head {
            let contents =
                take_object(&mut rest).with_context(|| format!("git has lost {path}"))?;
            committed
                .notes
                .insert(path.clone(), Note::new(contents.to_vec()));
        }
        Ok(committed)
    }
}

/// The first object in `cat-file`'s output, each of which follows a line with its size.
fn take_object<'a>(batch: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (size, after) = batch.split_once_str("\n")?;
    let (contents, after) = after.split_at_checked(size.to_str().ok()?.parse().ok()?)?;
    *batch = after.get(1..)?;
    Some(contents)
}

/// The notes that merging the worktree's branch into the main checkout would change.
pub(super) fn carried_by_branch(worktree: &Checkout) -> BTreeSet<String> {
    let changes = |range: &str| -> Option<BTreeSet<_>> {
        let diff = Git::in_git_dir(&worktree.git.as_ref()?.own).args([
            "diff",
            "--name-only",
            "--no-renames",
            "-z",
        ]);
        let paths = diff
            .args([range, "--"])
            .args(CHECKOUT_FOLDERS)
            .paths()
            .ok()?;
        Some(
            paths
                .iter()
                .map(|path| path.to_string_lossy().into_owned())
                .collect(),
        )
    };
    // Changed on the branch, and not yet the same in main as it would be after a squash merge.
    let [on_branch, against_main] =
        ["main-worktree/HEAD...HEAD", "main-worktree/HEAD..HEAD"].map(changes);
    &on_branch.unwrap_or_default() & &against_main.unwrap_or_default()
}
