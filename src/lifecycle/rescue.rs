//! Rescues: all that is needed to bring a removed worktree back. `docs/worktrees.md` describes the format.
//!
//! One ref keeps the commits from `git gc`. Everything else lies in an owner-only folder, out of reach of any push.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::lock::Lock;
use super::merged::Mainline;
use super::name::{folder_for, name_of};
use super::occupants::{RUNNING, STOPPED};
use super::project::Project;
use super::tree::{self, Copier};
use super::work::Work;
use crate::checkout::{Checkout, GitDirs, records};
use crate::files;
use crate::git::{self, Git};

const MANIFEST: &str = "rescue.json";
pub(super) const FILES: &str = "files";
pub(super) const DELETED: &str = "deleted";
pub(super) const GIT_DIR: &str = "git";
pub(super) const OBJECTS: &str = "objects.pack";

/// Refs that belong to one worktree, and files in which an unfinished operation names commits.
const PRIVATE_REFS: [&str; 6] = [
    "ORIG_HEAD",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "REBASE_HEAD",
    "AUTO_MERGE",
    "MERGE_AUTOSTASH",
];
const COMMIT_LISTS: [&str; 5] = [
    "MERGE_HEAD",
    "rebase-merge/orig-head",
    "rebase-merge/autostash",
    "rebase-apply/orig-head",
    "rebase-apply/autostash",
];

#[derive(Debug, Serialize, Deserialize)]
pub struct Rescue {
    pub name: String,
    /// Counts the rescues of one name.
    pub number: u32,
    pub time: Timestamp,
    /// Where the worktree was: relative to the main checkout if inside it, so that the repository can move.
    pub path: PathBuf,
    /// The name of its folder in `.git/worktrees`.
    pub git_dir: PathBuf,
    pub head: Option<String>,
    pub branch: Option<String>,
    pub upstream: Option<String>,
    /// Completes "it holds ...".
    pub holds: String,
}

impl Rescue {
    /// By name, oldest first.
    pub fn all(project: &Project) -> Result<Vec<Self>> {
        let mut rescues: Vec<Self> = Vec::new();
        for entry in files::optional(fs::read_dir(shelf(project)?))?
            .into_iter()
            .flatten()
        {
            rescues.extend(records::read(&entry?.path().join(MANIFEST))?);
        }
        rescues.sort_by(|a, b| (&a.name, a.number).cmp(&(&b.name, b.number)));
        Ok(rescues)
    }

    /// Those that `NAME` or `NAME@NUMBER` stands for, oldest first and at least one.
    pub fn named(project: &Project, name: &str) -> Result<Vec<Self>> {
        let mut rescues = Self::all(project)?;
        rescues.retain(|rescue| [&rescue.name, &rescue.id()].contains(&&folder_for(name)));
        ensure!(
            !rescues.is_empty(),
            "there is no rescue called {name}; `treefence list` shows them all"
        );
        Ok(rescues)
    }

    /// Rescues a worktree that somebody else is about to remove.
    pub fn take(project: &Project, worktree: &Checkout) -> Result<Self> {
        let _lock = project.lock_repository()?;
        Self::take_locked(
            project,
            worktree,
            &Work::in_worktree(project, worktree, &Mainline::of(project))?,
        )
    }

    pub(super) fn take_locked(project: &Project, worktree: &Checkout, work: &Work) -> Result<Self> {
        let git = worktree
            .git
            .as_ref()
            .context("only git worktrees can be rescued")?;
        let name = name_of(worktree);
        let earlier = Self::all(project)?
            .into_iter()
            .filter(|rescue| rescue.name == name);
        let rescue = Self {
            number: earlier.map(|rescue| rescue.number).max().unwrap_or(0) + 1,
            name,
            time: Timestamp::now(),
            path: worktree
                .root
                .strip_prefix(&project.root)
                .unwrap_or(&worktree.root)
                .to_path_buf(),
            git_dir: git.own.file_name().unwrap_or_default().into(),
            head: Git::in_git_dir(&git.own).object("HEAD"),
            branch: worktree.branch(),
            upstream: Git::in_git_dir(&git.own)
                .args(["rev-parse", "--symbolic-full-name", "@{upstream}"])
                .text()
                .ok(),
            holds: work.to_string(),
        };
        let folder = rescue.folder(project)?;
        // Without its manifest a folder is the remains of a try that was killed before it removed anything.
        tree::delete(&folder)?;
        files::create_private_dir(&folder)?;
        let saved = rescue.fill(&folder, worktree, git, work);
        if saved.is_err() {
            _ = rescue.delete(project);
        }
        saved.map(|()| rescue)
    }

    pub fn id(&self) -> String {
        format!("{}@{}", self.name, self.number)
    }

    /// Tells a person what was rescued and how to get it back.
    pub fn announcement(&self) -> String {
        format!(
            "rescued {}; `treefence restore {}` brings the worktree back",
            self.holds,
            shell_words::quote(&self.name)
        )
    }

    pub fn folder(&self, project: &Project) -> Result<PathBuf> {
        Ok(shelf(project)?.join(self.id()))
    }

    /// Deletes the rescue for good.
    pub fn discard(&self, project: &Project) -> Result<()> {
        let _lock = project.lock_repository()?;
        self.delete(project)
    }

    fn delete(&self, project: &Project) -> Result<()> {
        let folder = self.folder(project)?;
        tree::delete(&folder.join(MANIFEST))?;
        tree::delete(&folder)?;
        project
            .git()
            .args(["update-ref", "-d", &self.reference()])
            .run()
    }

    fn reference(&self) -> String {
        // A folder may have a name that a ref may not.
        format!("refs/treefence/rescues/{}", files::name_for(self.id()))
    }

    fn fill(&self, folder: &Path, worktree: &Checkout, git: &GitDirs, work: &Work) -> Result<()> {
        if worktree.root.exists() {
            save_files(&worktree.root, git, work, folder)?;
        }
        let keeps_lock = matches!(Lock::of(worktree)?, Some(Lock::Person { .. }));
        let is_passing = |path: &Path| {
            path == "index.lock"
                || path == "locked" && !keeps_lock
                || path
                    .strip_prefix(records::IN_GIT_DIR)
                    .is_ok_and(|record| record == RUNNING || record == STOPPED)
        };
        Copier::saving(&git.own, &folder.join(GIT_DIR), &is_passing).copy_all()?;
        fs::write(folder.join(OBJECTS), self.private_objects(git)?)?;
        if let Some(head) = &self.head {
            Git::in_git_dir(&git.own)
                .args(["update-ref", &self.reference(), head])
                .run()?;
        }
        records::write(&folder.join(MANIFEST), self)
    }

    /// A pack of what the index, the reflog and unfinished operations need beyond HEAD.
    ///
    /// No ref may lead to these: a staged file or an amended commit can hold a secret.
    fn private_objects(&self, git: &GitDirs) -> Result<Vec<u8>> {
        let here = || Git::in_git_dir(&git.own);
        let reflog = here()
            .args(["rev-list", "--walk-reflogs", "HEAD", "--"])
            .text()
            .unwrap_or_default();
        let listed = COMMIT_LISTS
            .map(|file| fs::read_to_string(git.own.join(file)).unwrap_or_default())
            .join("\n");
        let tips = PRIVATE_REFS
            .into_iter()
            .chain(reflog.lines())
            .chain(listed.split_whitespace());
        let tips: String = tips.flat_map(|tip| [tip, "\n"]).collect();
        let objects = here().args([
            "rev-list",
            "--objects",
            "--single-worktree",
            "--indexed-objects",
        ]);
        let objects = objects.args([
            "--missing=allow-promisor",
            "--glob=refs/worktree/*",
            "--glob=refs/bisect/*",
        ]);
        let objects = objects.args(
            self.head
                .iter()
                .flat_map(|head| [format!("^{head}"), format!("^{head}^{{tree}}")]),
        );
        let objects = objects
            .args(["--ignore-missing", "--stdin"])
            .stdin(tips.as_bytes())?
            .bytes()?;
        here()
            .args(["pack-objects", "--quiet", "--stdout"])
            .stdin(&objects)?
            .bytes()
    }
}

fn shelf(project: &Project) -> Result<PathBuf> {
    Ok(project.store()?.join("rescues"))
}

fn save_files(root: &Path, git: &GitDirs, work: &Work, folder: &Path) -> Result<()> {
    let (files, is_rebuildable) = (folder.join(FILES), |path: &Path| {
        work.files.rebuildable.contains(path)
    });
    let copier = Copier::saving(root, &files, &is_rebuildable);
    let mut deleted = Vec::new();
    let mut last_copied: Option<&Path> = None;
    let private = with_own_permissions(root, git)?;
    let loose = [
        &work.files.changed,
        &work.files.untracked,
        &work.files.spare,
    ]
    .into_iter()
    .flatten();
    for path in loose.chain(&private).collect::<BTreeSet<_>>() {
        if tree::entry(root, path)?.is_none() {
            deleted.push(path.clone());
        } else if last_copied.is_none_or(|folder| !path.starts_with(folder)) {
            copier.copy(path)?;
            last_copied = Some(path);
        }
    }
    Ok(fs::write(folder.join(DELETED), git::join_paths(deleted))?)
}

/// Tracked files that git would check out with other rights to read and write, of which it keeps no record.
fn with_own_permissions(root: &Path, git: &GitDirs) -> Result<Vec<PathBuf>> {
    let rights = |file: Metadata| file.is_file().then(|| file.mode() & 0o666);
    let usual = rights(fs::metadata(git.own.join("commondir"))?);
    let mut tracked = Git::in_tree(root, &git.own)
        .args(["ls-files", "-z"])
        .paths()?;
    tracked.retain(|path| {
        fs::symlink_metadata(root.join(path))
            .ok()
            .and_then(rights)
            .is_some_and(|own| Some(own) != usual)
    });
    Ok(tracked)
}
