//! What a write inside the shared git dir amounts to.
//!
//! Git changes a file by writing `NAME.lock` and renaming that over it. A branch is judged when its
//! lock is made, so that git stops before it has done anything. The config and the stash are judged
//! at the rename, when the old and the new contents can be compared.

use std::fs;
use std::path::Path;

use anyhow::Result;
use bstr::ByteSlice;

use super::wire::Change;
use crate::checkout::GitDirs;
use crate::effect::GitChange;
use crate::files;
use crate::guard::git_files;

const STASH_LOG: &str = "logs/refs/stash";
/// Refs below `refs/` that belong to the main checkout or to treefence.
const OWNED_REFS: [&str; 4] = ["bisect", "rewritten", "treefence", "worktree"];
/// What git keeps beside objects and refs that belongs to no checkout, by the start of its name.
const COMMON_PROPERTY: [&str; 7] = [
    "FETCH_HEAD",
    "annex",
    "gc.",
    "info/refs",
    "lfs",
    "rr-cache",
    "shallow_",
];

/// One change to one resolved path.
#[derive(Clone, Copy)]
pub struct Write<'a> {
    pub change: Change,
    pub path: &'a Path,
    /// What is renamed to `path`.
    pub source: Option<&'a Path>,
}

pub enum Meaning {
    Harmless,
    Changes(Vec<GitChange>),
    /// Removes stash entries that were made on these branches.
    DropsStashes(Vec<String>),
    /// Git is making this git dir for a new worktree.
    NewWorktree(GitDirs),
    /// Git is adding these remotes.
    NewRemotes(Vec<String>),
    /// Refs are in a format that only git's command line explains.
    Opaque,
    /// It is judged by its path, like any other write.
    Plain,
}

/// `git` is the writer's command line from its subcommand on, if the writer is git.
pub fn meaning(write: Write, common: &Path, git: Option<&[String]>) -> Result<Meaning> {
    let Some(name) = write.path.strip_prefix(common).ok().and_then(Path::to_str) else {
        return Ok(Meaning::Plain);
    };
    let runs = |words: &[&str]| {
        git.is_some_and(|git| git.len() >= words.len() && git[..words.len()] == *words)
    };
    let unlocked = name.trim_end_matches(".lock");
    let reference = unlocked.trim_start_matches("logs/");
    let (top, rest) = reference.split_once('/').unwrap_or((reference, ""));

    if reference == "refs/stash" && !runs(&["pack-refs"]) {
        return stash(write, name, common, git.is_some());
    }
    if git.is_none()
        && destroys(write)
        && matches!(top, "objects" | "refs" | "packed-refs" | "logs")
    {
        return Ok(Meaning::Plain);
    }
    // `git gc` locks every ref and reflog, and changes the meaning of none.
    if runs(&["pack-refs"]) || runs(&["reflog", "expire"]) {
        return Ok(Meaning::Harmless);
    }
    Ok(match top {
        "objects" | "packed-refs.new" => Meaning::Harmless,
        "refs" => reference_change(rest),
        "config" | "packed-refs" if name != unlocked => Meaning::Harmless,
        // These take several steps, each of which alone would look like a change.
        "config" if runs(&["sparse-checkout"]) => Meaning::Harmless,
        "config" if runs(&["remote", "add"]) => match write.source {
            Some(new) => Meaning::NewRemotes(git_files::new_remotes(write.path, new)?),
            None => Meaning::Harmless,
        },
        "config" => match write.source {
            Some(new) => Meaning::Changes(git_files::config_changes(write.path, new)?),
            None => Meaning::Plain,
        },
        "packed-refs" => packed_refs(write, common)?,
        "hooks" => Meaning::Changes(vec![GitChange::InstallHooks]),
        _ if git.is_none() => Meaning::Plain,
        "reftable" => Meaning::Opaque,
        "worktrees" if runs(&["worktree"]) => {
            worktree_record(rest, common, runs(&["worktree", "remove"]))
        }
        // A repository that is shallow already may get deeper or shallower.
        "shallow" if common.join("shallow").exists() => Meaning::Harmless,
        "shallow" => Meaning::Changes(vec![GitChange::Truncate]),
        _ if COMMON_PROPERTY.iter().any(|start| name.starts_with(start)) => Meaning::Harmless,
        _ => Meaning::Plain,
    })
}

/// Whether it removes or overwrites something other than a lock or a temporary file.
fn destroys(write: Write) -> bool {
    let name = write.path.file_name().unwrap_or_default().to_string_lossy();
    let is_temporary =
        name.ends_with(".lock") || name.starts_with("tmp_") || name.ends_with(".tmp");
    let is_reflog = write
        .path
        .components()
        .any(|part| part.as_os_str() == "logs");
    match write.change {
        Change::Remove | Change::MoveAway => !is_temporary,
        // Other implementations of git append to reflogs.
        Change::Write => !is_temporary && !is_reflog && write.path.exists(),
        _ => false,
    }
}

/// `name` counts from `refs/`.
fn reference_change(name: &str) -> Meaning {
    match name.split_once('/') {
        Some(("heads", branch)) => Meaning::Changes(vec![GitChange::Branch(Some(branch.into()))]),
        Some((kind, _)) if OWNED_REFS.contains(&kind) => Meaning::Plain,
        _ => Meaning::Harmless,
    }
}

fn stash(write: Write, name: &str, common: &Path, is_git: bool) -> Result<Meaning> {
    let remaining = match (write.change, write.source) {
        _ if name.ends_with(".lock") => return Ok(Meaning::Harmless),
        (Change::Replace, Some(new)) if name == STASH_LOG => fs::read(new)?,
        (Change::Remove | Change::MoveAway, _) => Vec::new(),
        (Change::Write, _) if !is_git => Vec::new(),
        _ => return Ok(Meaning::Harmless),
    };
    dropped_stashes(common, &remaining)
}

fn dropped_stashes(common: &Path, remaining: &[u8]) -> Result<Meaning> {
    let log = files::optional(fs::read(common.join(STASH_LOG)))?.unwrap_or_default();
    Ok(Meaning::DropsStashes(git_files::lost_stash_branches(
        &log, remaining,
    )))
}

/// Checks only whether a new `packed-refs` drops the stash. Deleting a packed branch is caught
/// earlier, when git locks the branch; locking the stash is always allowed.
fn packed_refs(write: Write, common: &Path) -> Result<Meaning> {
    let has_stash = |file: &Path| -> Result<bool> {
        let refs = files::optional(fs::read(file))?.unwrap_or_default();
        Ok(refs.contains_str(" refs/stash\n"))
    };
    match write.source {
        Some(new) if has_stash(write.path)? && !has_stash(new)? => dropped_stashes(common, &[]),
        _ => Ok(Meaning::Harmless),
    }
}

/// For `git worktree`. `name` counts from `worktrees/`.
fn worktree_record(name: &str, common: &Path, is_removal: bool) -> Meaning {
    let Some(worktree) = name.split('/').next().filter(|name| !name.is_empty()) else {
        return Meaning::Harmless;
    };
    let git = GitDirs {
        own: common.join("worktrees").join(worktree),
        common: common.into(),
    };
    // Git removes the worktree's folder first, and that was judged.
    if is_removal && git.registered_root().is_none_or(|root| !root.exists()) {
        return Meaning::Harmless;
    }
    // Git writes this file last.
    if !git.own.join("commondir").exists() {
        return Meaning::NewWorktree(git);
    }
    Meaning::Plain
}
