//! The one stash that all checkouts share. Taking an entry is rare, so this path may ask git.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::cause::Cause;
use super::git_files::stashed_branch;
use crate::effect::{Origin, StashChange, Target, TreeAfter};
use crate::git::Git;
use crate::path::partial::base_name;

/// git is asked about this many pushes. Any further one is taken to save nothing.
const MOST_PUSHES: usize = 32;
/// Words of a command that leaves the tracked files as they are.
const CHECKS: [&str; 14] = [
    "build",
    "check",
    "--check",
    "clippy",
    "eslint",
    "jest",
    "lint",
    "mypy",
    "pytest",
    "test",
    "tsc",
    "typecheck",
    "unittest",
    "vitest",
];

#[derive(Default)]
pub struct Stash {
    /// The pushes so far. Whether each made an entry is asked only once an entry is taken.
    pushes: Vec<Push>,
    /// The newest first. They are read when the first one is taken.
    entries: Option<Vec<Entry>>,
    latest: Option<(StashChange, Origin)>,
    pushes_asked: usize,
    had_idle_push: bool,
    /// Whether the latest program to start is one of [`CHECKS`].
    only_checks: bool,
    tree: Tree,
}

#[derive(Clone)]
enum Entry {
    /// The call itself has made it, or it names no branch.
    Free,
    OfBranch(String),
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

    pub fn note_start(&mut self, argv: &[String]) {
        let has = |words: &[&str]| argv.iter().any(|word| words.contains(&base_name(word)));
        self.only_checks = (has(&CHECKS) || argv == ["make"]) && !has(&["--fix", "--write", "-u"]);
    }

    /// Such code may have edited a file, unless it is a test or a build. If it has not, the fence
    /// or the check afterwards sees the wrong entry go.
    pub fn note_unseen_code(&mut self) {
        self.tree.was_changed |= !self.only_checks;
    }

    /// Whether `change` runs only if the latest one has not taken effect, as in
    /// `if make; then git stash pop; else git stash pop; fi` and `git stash pop || git stash drop`.
    pub fn is_alternative(&self, change: &StashChange, origin: &Origin) -> bool {
        let Some((latest, earlier)) = &self.latest else {
            return false;
        };
        if !origin.is_conditional
            || origin.decisions == earlier.decisions && origin.span != earlier.span
        {
            return false;
        }
        match (latest, change) {
            (StashChange::Pop(popped), StashChange::Drop(dropped)) => popped == dropped,
            _ => {
                let is_fallback = origin
                    .fallback_for
                    .is_some_and(|start| start <= earlier.position);
                latest == change && (earlier.is_conditional || is_fallback)
            }
        }
    }

    pub fn apply(
        &mut self,
        repository: &Path,
        change: &StashChange,
        origin: &Origin,
        is_elsewhere: impl Fn(&str) -> bool,
    ) -> Option<Cause> {
        self.latest = Some((change.clone(), origin.clone()));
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
        self.take(repository, change, is_elsewhere)
            .unwrap_or_else(|error| Some(Cause::Failure(format!("{error:#}"))))
    }

    fn take(
        &mut self,
        repository: &Path,
        change: &StashChange,
        is_elsewhere: impl Fn(&str) -> bool,
    ) -> Result<Option<Cause>> {
        let entries = match &mut self.entries {
            Some(entries) => entries,
            unread => unread.insert(read_entries(repository)?),
        };
        for push in self.pushes.drain(..) {
            self.pushes_asked += 1;
            if self.pushes_asked <= MOST_PUSHES && push.makes_entry()? {
                entries.insert(0, Entry::Free);
            } else {
                self.had_idle_push = true;
            }
        }
        let foreign_branch = |entry: &Entry| match entry {
            Entry::OfBranch(branch) if is_elsewhere(branch) => Some(branch.clone()),
            _ => None,
        };
        let branch = match *change {
            StashChange::Push { .. } => None,
            StashChange::Apply(number) => entries.get(number).and_then(foreign_branch),
            StashChange::Pop(number) | StashChange::Drop(number) => match number {
                Some(number) if number < entries.len() => foreign_branch(&entries.remove(number)),
                Some(_) => None,
                // The agent has looked the entry up by some means of its own, and has one to find.
                None if entries.iter().any(|it| foreign_branch(it).is_none()) => None,
                None => entries.iter().find_map(foreign_branch),
            },
            StashChange::Clear => entries.iter().find_map(foreign_branch),
        };
        Ok(branch.map(|branch| Cause::Stash {
            branch,
            after_idle_push: self.had_idle_push,
        }))
    }
}

impl Push {
    fn makes_entry(&self) -> Result<bool> {
        let tree = &self.tree;
        let untracked = self.untracked || tree.was_staged;
        let git = || Git::hookless(&self.root);
        if tree.was_changed || (untracked && !tree.written.is_empty()) {
            return Ok(true);
        }
        if !tree.written.is_empty() {
            let is_inside = |path: &&PathBuf| path.starts_with(&self.root);
            let written: Vec<_> = tree.written.iter().filter(is_inside).take(1000).collect();
            if !written.is_empty()
                && !git()
                    .args(["ls-files", "--"])
                    .args(written)
                    .bytes()?
                    .is_empty()
            {
                return Ok(true);
            }
        }
        if tree.was_cleaned {
            return Ok(false);
        }
        let which = if untracked { "-unormal" } else { "-uno" };
        let status = git().args(["status", "--porcelain", which, "--"]);
        Ok(!status.args(&self.paths).bytes()?.is_empty())
    }
}

fn read_entries(repository: &Path) -> Result<Vec<Entry>> {
    let git = || Git::in_git_dir(repository);
    if git().resolve("refs/stash")?.is_none() {
        return Ok(Vec::new());
    }
    let log = git()
        .args(["log", "-g", "--format=%gs", "refs/stash", "--"])
        .text()?;
    let entry =
        |line| stashed_branch(line).map_or(Entry::Free, |name| Entry::OfBranch(name.into()));
    Ok(log.lines().map(entry).collect())
}
