//! The one stash that all checkouts share. Taking an entry is rare, so this path may ask git.

use std::path::{Path, PathBuf};

use super::cause::Cause;
use super::git_files::stashed_branch;
use crate::effect::{StashChange, Target, TreeAfter};
use crate::git::Git;

/// git is asked about this many pushes. Any further one is taken to save nothing.
const MOST_PUSHES: usize = 32;

#[derive(Default)]
pub struct Stash {
    /// The pushes so far. Whether each made an entry is asked only once an entry is taken.
    pushes: Vec<Push>,
    /// The branch of each entry, the newest first; `None` for one that the call itself has made.
    entries: Option<Vec<Option<String>>>,
    latest: Option<StashChange>,
    pushes_asked: usize,
    had_idle_push: bool,
    tree: Tree,
}

/// What the call has done to its own checkout so far.
#[derive(Clone, Default)]
struct Tree {
    was_cleaned: bool,
    was_changed: bool,
    was_staged: bool,
    written: Vec<PathBuf>,
}

struct Push {
    root: PathBuf,
    untracked: bool,
    paths: Vec<String>,
    tree: Tree,
}

impl Stash {
    pub fn note_write(&mut self, target: &Target) {
        if target.access.writes() {
            self.tree.written.push(target.known_part().into());
        }
    }

    pub fn note_tree(&mut self, after: TreeAfter) {
        match after {
            TreeAfter::Same => {}
            TreeAfter::Clean => {
                self.tree = Tree {
                    was_cleaned: true,
                    ..Tree::default()
                }
            }
            TreeAfter::Changed => self.tree.was_changed = true,
            TreeAfter::Staged => self.tree.was_staged = true,
        }
    }

    /// Only one of the pops in `if make; then git stash pop; else git stash pop; fi` runs, so a
    /// conditional repeat of the latest change is not counted.
    pub fn has_just_done(&self, change: &StashChange) -> bool {
        self.latest.as_ref() == Some(change)
    }

    pub fn apply(
        &mut self,
        repository: &Path,
        change: &StashChange,
        is_elsewhere: impl Fn(&str) -> bool,
    ) -> Option<Cause> {
        self.latest = Some(change.clone());
        if let StashChange::Push {
            root,
            untracked,
            paths,
        } = change
        {
            let (root, untracked, paths) = (root.clone(), *untracked, paths.clone());
            let takes_all = paths.is_empty();
            self.pushes.push(Push {
                root,
                untracked,
                paths,
                tree: self.tree.clone(),
            });
            if takes_all {
                self.note_tree(TreeAfter::Clean);
            }
            return None;
        }
        let entries = self
            .entries
            .get_or_insert_with(|| branches_of_entries(repository));
        for push in self.pushes.drain(..) {
            self.pushes_asked += 1;
            if self.pushes_asked <= MOST_PUSHES && push.makes_entry() {
                entries.insert(0, None)
            } else {
                self.had_idle_push = true
            }
        }
        let taken = match change {
            StashChange::Take(Some(number)) => entries
                .drain(*number.min(&entries.len())..number.saturating_add(1).min(entries.len()))
                .collect(),
            // An entry that the agent has looked up by some means of its own.
            StashChange::Take(None)
                if entries
                    .iter()
                    .any(|branch| !branch.as_deref().is_some_and(&is_elsewhere)) =>
            {
                Vec::new()
            }
            _ => entries.clone(),
        };
        let branch = taken
            .into_iter()
            .flatten()
            .find(|branch| is_elsewhere(branch))?;
        Some(Cause::Stash {
            branch,
            after_idle_push: self.had_idle_push,
        })
    }
}

impl Push {
    fn makes_entry(&self) -> bool {
        let untracked = self.untracked || self.tree.was_staged;
        let prints = |git: Git| git.bytes().is_ok_and(|output| !output.is_empty());
        let is_dirty = || {
            let which = if untracked {
                "--untracked-files=normal"
            } else {
                "--untracked-files=no"
            };
            prints(
                Git::hookless(&self.root)
                    .args(["status", "--porcelain", which, "--"])
                    .args(&self.paths),
            )
        };
        let wrote_tracked = || {
            prints(
                Git::hookless(&self.root)
                    .args(["ls-files", "--"])
                    .args(self.tree.written.iter().take(1000)),
            )
        };
        self.tree.was_changed
            || (!self.tree.written.is_empty() && (untracked || wrote_tracked()))
            || (!self.tree.was_cleaned && is_dirty())
    }
}

fn branches_of_entries(repository: &Path) -> Vec<Option<String>> {
    let git = Git::in_git_dir(repository).args(["log", "-g", "--format=%gs", "refs/stash", "--"]);
    let log = git.text().unwrap_or_default();
    log.lines()
        .map(|line| stashed_branch(line).map(str::to_owned))
        .collect()
}
