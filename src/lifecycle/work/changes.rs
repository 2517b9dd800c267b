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
use super::tree_diffs::{Records, TreeDiffs};
use super::{Branches, LooseFiles, Mainline, Work};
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
    pub mainline: Mainline<'a>,
    line_counts: TreeDiffs<'a>,
    uncommitted_in_main: Memo<Arc<BTreeSet<String>>>,
}

impl<'a> Comparer<'a> {
    pub fn new(project: &'a Project, branches: Branches) -> Result<Self> {
        let comparer = Self {
            project,
            mainline: Mainline::for_listing(project, branches)?,
            line_counts: TreeDiffs::new(project, "--numstat"),
            uncommitted_in_main: Memo::default(),
        };
        // One damaged commit fails the shared queries. Each worktree then asks for itself.
        _ = comparer.prepare();
        Ok(comparer)
    }

    fn prepare(&self) -> Result<()> {
        let Some(main) = self.mainline.main() else {
            return Ok(());
        };
        let (mut own, mut mains) = (Vec::new(), Vec::new());
        for head in self.mainline.branches.commits() {
            if let Some(base) = self.mainline.base_of(head)? {
                mains.extend(
                    self.shared_with_main(&base, main)?
                        .map(|shared| (shared, main)),
                );
                own.push((base, head));
            }
        }
        self.line_counts.prepare(&own)?;
        self.mainline.names.prepare(&mains)?;
        self.uncommitted().map(drop)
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
        let mut committed = line_counts(self.line_counts.between(&base, head)?.iter())?;
        if worktree.root.exists() {
            committed.retain(|file| !work.files.changed.contains(&file.path));
            changes.count_loose(&worktree.root, git, &base, &work.files)?;
        }
        committed.into_iter().for_each(|file| changes.add(file));
        if !changes.files.is_empty() {
            let committed = self.committed_since(&base, main)?;
            let uncommitted = self.uncommitted()?;
            let theirs = committed.iter().map(|path| text_of(path));
            changes.also_in_main = theirs
                .filter(|path| changes.files.contains(path))
                .chain(changes.files.intersection(&uncommitted).cloned())
                .collect();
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

    /// A base from the remote may be ahead of main.
    fn shared_with_main(&self, base: &str, main: &str) -> Result<Option<String>> {
        Ok(self.mainline.distance(main, base)?.base)
    }

    fn committed_since(&self, base: &str, main: &str) -> Result<Records> {
        match self.shared_with_main(base, main)? {
            Some(shared) => self.mainline.names.between(&shared, main),
            None => Ok(Records::default()),
        }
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
    fn count_loose(
        &mut self,
        root: &Path,
        git: &GitDirs,
        base: &str,
        loose: &LooseFiles,
    ) -> Result<()> {
        let mut edited: BTreeSet<_> = loose.changed.iter().map(PathBuf::as_path).collect();
        for path in &loose.untracked {
            edited.remove(path.as_path());
            self.add(LineCount {
                path: path.clone(),
                added: lines_in(&root.join(path)).unwrap_or(0),
                deleted: 0,
            });
        }
        if edited.is_empty() {
            return Ok(());
        }
        let output = Git::in_tree(root, &git.own)
            .args([
                "diff-index",
                "--numstat",
                "-z",
                "--ignore-submodules=dirty",
                base,
            ])
            .narrowed_to(&Vec::from_iter(edited))
            .bytes()?;
        for file in line_counts(git::records(&output))? {
            if loose.changed.contains(&file.path) {
                self.add(file);
            }
        }
        Ok(())
    }

    fn add(&mut self, file: LineCount) {
        self.added += file.added;
        self.deleted += file.deleted;
        self.files.insert(text_of(&git::spelling(&file.path)));
    }
}

struct LineCount {
    path: PathBuf,
    added: usize,
    deleted: usize,
}

/// Reads the records of `--numstat`.
fn line_counts(records: impl Iterator<Item = impl AsRef<[u8]>>) -> Result<Vec<LineCount>> {
    let parse = |record: &[u8]| {
        let mut fields = record.splitn_str(3, "\t");
        // A binary file has dashes for numbers.
        let mut number = || Some(text_of(fields.next()?).parse().unwrap_or(0));
        Some(LineCount {
            added: number()?,
            deleted: number()?,
            path: path_from(fields.next()?),
        })
    };
    records
        .map(|record| parse(record.as_ref()).context("git counted lines in an unknown form"))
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
