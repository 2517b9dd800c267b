//! What git holds of a checkout's memory. The number of processes is the same for any number of
//! notes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;

use super::notes::{Note, are_alike};
use super::scope::CHECKOUT_FOLDERS;
use crate::checkout::Checkout;
use crate::git::{self, Git};

/// Empty for a working copy that is not a git worktree.
#[derive(Default)]
pub(super) struct Committed {
    at_head: BTreeMap<String, Note>,
    versions: BTreeMap<String, Vec<Note>>,
    carried: BTreeSet<String>,
}

impl Committed {
    /// Looks up `paths` at HEAD. The history is searched only for the notes that have an
    /// `unexplained` version which is not HEAD's.
    pub fn of(worktree: &Checkout, paths: &[&str], unexplained: &[(&str, &Note)]) -> Result<Self> {
        let Some(git) = &worktree.git else {
            return Ok(Self::default());
        };
        if paths.is_empty() {
            return Ok(Self::default());
        }
        let at_head = at_head(&git.own, paths)?;
        let wanted = unexplained
            .iter()
            .filter(|(path, note)| !are_alike(Some(note), at_head.get(*path)))
            .map(|(path, _)| *path);
        let mut versions = history(&git.own, &wanted.collect())?;
        for (path, note) in &at_head {
            versions
                .entry(path.clone())
                .or_default()
                .insert(0, note.clone());
        }
        Ok(Self {
            at_head,
            versions,
            carried: carried_by_branch(&git.own)?,
        })
    }

    pub fn at_head(&self, path: &str) -> Option<&Note> {
        self.at_head.get(path)
    }

    pub fn versions(&self, path: &str) -> &[Note] {
        self.versions.get(path).map_or(&[], Vec::as_slice)
    }

    pub fn is_carried_by_branch(&self, path: &str) -> bool {
        self.carried.contains(path)
    }
}

/// Those of `paths` that are committed at the HEAD of `git_dir`.
pub(super) fn at_head(git_dir: &Path, paths: &[&str]) -> Result<BTreeMap<String, Note>> {
    let names = paths.iter().map(|path| (*path, format!("HEAD:{path}")));
    Ok(read_blobs(git_dir, names.collect())?.into_iter().collect())
}

/// Every version of `paths` on a branch or a tag. The stash is left out: it holds the agent's work.
fn history(git_dir: &Path, paths: &BTreeSet<&str>) -> Result<BTreeMap<String, Vec<Note>>> {
    let mut versions = BTreeMap::<_, Vec<_>>::new();
    if paths.is_empty() {
        return Ok(versions);
    }
    let commits = Git::in_git_dir(git_dir)
        .args(["rev-list", "--branches", "--remotes", "--tags", "--"])
        .args(CHECKOUT_FOLDERS)
        .bytes()?;
    let changes = Git::in_git_dir(git_dir)
        .args(["diff-tree", "--stdin", "--root", "-m", "-r", "-z"])
        .args(["--no-commit-id", "--no-renames", "--"])
        .args(CHECKOUT_FOLDERS)
        .stdin(&commits)?
        .bytes()?;
    let mut blobs = BTreeSet::new();
    let mut records = git::records(&changes);
    // `:old-mode new-mode old-id new-id status`, and then the path.
    while let (Some(change), Some(path)) = (records.next(), records.next()) {
        let id = change
            .fields()
            .nth(3)
            .context("git listed a change in an unknown form")?;
        if let Some(path) = paths.get(path.to_str_lossy().as_ref()) {
            blobs.insert((*path, id.to_str()?.to_owned()));
        }
    }
    for (path, note) in read_blobs(git_dir, Vec::from_iter(blobs))? {
        versions.entry(path).or_default().push(note);
    }
    Ok(versions)
}

/// Takes pairs of a path and an object's name, and leaves out those that name no blob.
fn read_blobs(git_dir: &Path, names: Vec<(&str, String)>) -> Result<Vec<(String, Note)>> {
    let mut notes = Vec::new();
    if names.is_empty() {
        return Ok(notes);
    }
    let input: String = names.iter().flat_map(|(_, name)| [name, "\n"]).collect();
    let output = Git::in_git_dir(git_dir)
        .args(["cat-file", "--batch=%(objecttype) %(objectsize)"])
        .stdin(input.as_bytes())?
        .bytes()?;
    let mut rest = output.as_slice();
    for (path, _) in names {
        let cut_short = || format!("git's answer for {path} is cut short");
        let (header, after) = rest.split_once_str("\n").with_context(cut_short)?;
        rest = after;
        if header.ends_with(b" missing") {
            continue;
        }
        let (kind, size) = header.to_str()?.split_once(' ').with_context(cut_short)?;
        let size: usize = size.parse()?;
        ensure!(rest.len() > size, cut_short());
        if kind == "blob" {
            notes.push((path.to_owned(), Note::new(rest[..size].to_vec())));
        }
        rest = &rest[size + 1..];
    }
    Ok(notes)
}

/// The notes that merging the worktree's branch into the main checkout would change.
pub(super) fn carried_by_branch(git_dir: &Path) -> Result<BTreeSet<String>> {
    let git = || Git::in_git_dir(git_dir);
    let (Some(head), Some(main)) = (git().resolve("HEAD")?, git().resolve("main-worktree/HEAD")?)
    else {
        return Ok(BTreeSet::new());
    };
    if head == main {
        return Ok(BTreeSet::new());
    }
    let Some(fork) = git().args(["merge-base", &main, &head]).query_text()? else {
        return Ok(BTreeSet::new());
    };
    let changed_since = |commit: &str| -> Result<BTreeSet<String>> {
        let paths = git()
            .args(["diff-tree", "-r", "-z", "--name-only", "--no-renames"])
            .args([commit, &head, "--"])
            .args(CHECKOUT_FOLDERS)
            .bytes()?;
        let paths = git::records(&paths);
        Ok(paths.map(|path| path.to_str_lossy().into_owned()).collect())
    };
    // After a squash merge, main has the branch's version without its commits.
    Ok(&changed_since(&fork)? & &changed_since(&main)?)
}
