//! What a worktree has changed since it parted from the mainline, committed or not.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use serde::Serialize;

use super::memo::Memo;
use super::{Mainline, Work};
use crate::checkout::{Checkout, GitDirs};
use crate::git::{self, Git};
use crate::lifecycle::project::Project;
use crate::sys::file::path_from;

#[derive(Default, Serialize)]
pub struct Changes {
    /// The subject of its last commit.
    pub subject: String,
    /// In commits, against the main checkout's HEAD.
    pub ahead: usize,
    pub behind: usize,
    pub added: usize,
    pub deleted: usize,
    pub files: BTreeSet<String>,
    /// Those of `files` that the main checkout has changed too.
    pub also_in_main: BTreeSet<String>,
}

/// Compares worktrees with the main checkout.
pub struct Comparer<'a> {
    project: &'a Project,
    mainline: &'a Mainline<'a>,
    /// The files that main has changed since each base.
    changed_in_main: Memo<Arc<BTreeSet<String>>>,
    uncommitted_in_main: Memo<Arc<BTreeSet<String>>>,
}

impl<'a> Comparer<'a> {
    pub fn new(project: &'a Project, mainline: &'a Mainline<'a>) -> Self {
        Self {
            project,
            mainline,
            changed_in_main: Memo::default(),
            uncommitted_in_main: Memo::default(),
        }
    }

    /// `None` for a worktree that shares no commit with the mainline.
    pub fn changes(&self, worktree: &Checkout, work: &Work) -> Result<Option<Changes>> {
        let (Some(git), Some(head), Some(main)) =
            (&worktree.git, &work.commits.head, self.mainline.main())
        else {
            return Ok(None);
        };
        let Some(base) = self.mainline.base_of(head)? else {
            return Ok(None);
        };
        let distance = self.mainline.distance(main, head)?;
        let mut changes = Changes {
            subject: self.subject(worktree, head)?,
            ahead: distance.ahead,
            behind: distance.behind,
            ..Changes::default()
        };
        let committed = || Git::in_git_dir(&git.own).args(["diff-tree", "-r", &base, head]);
        if !work.files.changed.is_empty() && worktree.root.exists() {
            let all = Git::in_tree(&worktree.root, &git.own).args(["diff-index", &base]);
            changes.count(all, &work.files.changed, committed)?;
            for path in &work.files.untracked {
                changes.count_untracked(&worktree.root, path);
            }
        } else if base != *head {
            for file in line_counts(committed())? {
                changes.add(file);
            }
        }
        if !changes.files.is_empty() {
            for theirs in [self.committed_since(&base, main)?, self.uncommitted()?] {
                let shared = changes.files.intersection(&theirs).cloned();
                changes.also_in_main.extend(shared);
            }
        }
        Ok(Some(changes))
    }

    fn subject(&self, worktree: &Checkout, head: &str) -> Result<String> {
        if let Some(tip) = self.mainline.branches.tip(worktree.branch().as_deref()) {
            return Ok(tip.subject.clone());
        }
        self.project
            .git()
            .args(["rev-list", "-1", "--no-commit-header", "--format=%s"])
            .args([head, "--"])
            .text()
    }

    fn committed_since(&self, base: &str, main: &str) -> Result<Arc<BTreeSet<String>>> {
        self.changed_in_main.get(base, || {
            // A base from the remote may be ahead of main.
            let Some(fork) = self.mainline.distance(main, base)?.base else {
                return Ok(Arc::default());
            };
            let names = self
                .project
                .git()
                .args(["diff-tree", "-r", "--name-only", "-z", &fork, main])
                .bytes()?;
            Ok(Arc::new(git::records(&names).map(text_of).collect()))
        })
    }

    fn uncommitted(&self) -> Result<Arc<BTreeSet<String>>> {
        self.uncommitted_in_main.get("", || {
            let root = &self.project.root;
            let Some(git) = GitDirs::of(root)?.filter(|git| !git.is_bare()) else {
                return Ok(Arc::default());
            };
            let status = Git::in_tree(root, &git.own)
                .args(["status", "--porcelain", "-z", "--no-renames"])
                .args(["--untracked-files=all", "--ignore-submodules=dirty"])
                .bytes()?;
            let paths = git::records(&status).filter_map(|record| record.get(3..));
            Ok(Arc::new(paths.map(text_of).collect()))
        })
    }
}

impl Changes {
    /// Git lists a binary file that was merely touched. So one counts only if it is among the
    /// `loose` files or the `committed` ones.
    fn count(
        &mut self,
        diff: Git,
        loose: &BTreeSet<PathBuf>,
        committed: impl FnOnce() -> Git,
    ) -> Result<()> {
        let mut doubtful = BTreeSet::new();
        for file in line_counts(diff)? {
            if file.added + file.deleted > 0 || loose.contains(&path_from(file.path.as_bytes())) {
                self.add(file);
            } else {
                doubtful.insert(file.path);
            }
        }
        if !doubtful.is_empty() {
            let paths = line_counts(committed())?.into_iter().map(|file| file.path);
            self.files
                .extend(paths.filter(|path| doubtful.contains(path)));
        }
        Ok(())
    }

    fn count_untracked(&mut self, root: &Path, path: &Path) {
        self.add(LineCount {
            path: text_of(&git::spelling(path)),
            added: lines_in(&root.join(path)).unwrap_or(0),
            deleted: 0,
        });
    }

    fn add(&mut self, file: LineCount) {
        self.added += file.added;
        self.deleted += file.deleted;
        self.files.insert(file.path);
    }
}

struct LineCount {
    path: String,
    added: usize,
    deleted: usize,
}

fn line_counts(diff: Git) -> Result<Vec<LineCount>> {
    let output = diff
        .args(["--numstat", "-z", "--ignore-submodules=dirty", "--"])
        .bytes()?;
    let parse = |record: &[u8]| {
        let mut fields = record.splitn_str(3, "\t");
        // A binary file has dashes for numbers.
        let mut number = || Some(text_of(fields.next()?).parse().unwrap_or(0));
        Some(LineCount {
            added: number()?,
            deleted: number()?,
            path: text_of(fields.next()?),
        })
    };
    git::records(&output)
        .map(|record| parse(record).context("git counted lines in an unknown form"))
        .collect()
}

/// `None` for all but a readable text file. As for git, a NUL near the start makes a file binary.
fn lines_in(path: &Path) -> Option<usize> {
    if !fs::symlink_metadata(path).ok()?.is_file() {
        return None;
    }
    let mut file = BufReader::new(File::open(path).ok()?);
    if file.fill_buf().ok()?.contains(&0) {
        return None;
    }
    let mut lines = 0;
    while file.skip_until(b'\n').ok()? > 0 {
        lines += 1;
    }
    Some(lines)
}

fn text_of(bytes: &[u8]) -> String {
    bytes.to_str_lossy().into_owned()
}
