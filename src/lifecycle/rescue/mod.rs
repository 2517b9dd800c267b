//! Rescues: all that is needed to bring a removed worktree back.
//!
//! A rescue is an owner-only folder, out of reach of any push, and a few refs that keep its commits
//! from `git gc`. It is built as a draft, flushed to disk, and only then renamed into the list, so
//! a rescue in the list is never half-made. `docs/worktrees.md` describes the format.

mod draft;
mod hashes;
mod objects;
pub mod standby;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
pub(super) use draft::{Draft, upstream_of};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::project::Project;
use super::tree::{self, Copier, Linking};
use super::work::Work;
use crate::checkout::names::{self, Fit, GivenName, folder_for, name_of};
use crate::checkout::{Checkout, paths, records};
use crate::files;

const MANIFEST: &str = "rescue.json";
pub(super) const FILES: &str = "files";
pub(super) const DELETED: &str = "deleted";
pub(super) const GIT_DIR: &str = "git";
pub(super) const OBJECTS: &str = "objects.pack";

#[derive(Debug, Serialize, Deserialize)]
pub struct Rescue {
    pub name: String,
    /// Counts the rescues of one name.
    pub number: u32,
    pub time: Timestamp,
    /// Where the worktree was: relative to the main checkout if inside it, so that the repository
    /// can move.
    pub path: PathBuf,
    /// The name of its folder in `.git/worktrees`.
    pub git_dir: PathBuf,
    pub head: Option<String>,
    pub branch: Option<String>,
    pub upstream: Option<String>,
    /// Completes "it holds ...".
    pub holds: String,
    /// The commits besides `head` that the pack builds on.
    #[serde(default)]
    bases: Vec<String>,
    /// Hashes that tell whether the worktree has changed since.
    #[serde(default)]
    git_state: Option<String>,
    #[serde(default)]
    files_state: Option<String>,
}

/// One folder in the list of rescues.
pub struct Stored {
    pub name: String,
    pub number: u32,
    pub folder: PathBuf,
    /// An error if the manifest is damaged, which affects no other rescue.
    pub rescue: Result<Rescue>,
}

impl Stored {
    /// By name, oldest first.
    pub fn all(project: &Project) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for entry in files::list_if_any(&project.rescues_folder()?)? {
            all.extend(Self::read(entry.path()));
        }
        all.sort_by(|a, b| (&a.name, a.number).cmp(&(&b.name, b.number)));
        Ok(all)
    }

    /// Those that `NAME`, `NAME@NUMBER`, a branch or the start of a name stands for. There is at
    /// least one, all are of one worktree, and the oldest is first.
    pub fn named(project: &Project, name: &str) -> Result<Vec<Self>> {
        ensure!(!name.is_empty(), "a rescue's name cannot be empty");
        let (given, folder) = (GivenName::from_here(name), folder_for(name));
        let unknown =
            || anyhow!("there is no rescue called {name}; `treefence list` shows them all");
        let fit = |stored: &Self| {
            if stored.id() == folder {
                return Some(Fit::Name);
            }
            given.fit(stored.name.as_ref(), || {
                stored.rescue.as_ref().ok()?.branch.clone()
            })
        };
        let (fit, found) = names::best(Self::all(project)?, fit).ok_or_else(unknown)?;
        // The whole name of a worktree does not stand for a longer one.
        if fit == Fit::StartOfName
            && project
                .worktrees()?
                .iter()
                .any(|live| name_of(live) == folder)
        {
            return Err(unknown());
        }
        let mut names = Vec::from_iter(found.iter().map(|stored| stored.name.clone()));
        names.dedup();
        if names.len() > 1 {
            return Err(given.ambiguous(names));
        }
        Ok(found)
    }

    /// `None` if the folder's name is not a rescue's.
    fn read(folder: PathBuf) -> Option<Self> {
        let (name, number) = folder.file_name()?.to_str()?.rsplit_once('@')?;
        let rescue = Rescue::read(&folder).with_context(|| {
            let files = folder.join(FILES);
            format!(
                "{name}@{number} is unusable; its files are in {}",
                files.display()
            )
        });
        Some(Self {
            name: name.to_owned(),
            number: number.parse().ok()?,
            folder,
            rescue,
        })
    }

    pub fn id(&self) -> String {
        format!("{}@{}", self.name, self.number)
    }

    pub fn size(&self) -> u64 {
        tree::size(&self.folder)
    }

    /// Deletes the rescue for good.
    pub fn delete(&self, project: &Project) -> Result<()> {
        let _lock = project.lock_rescues()?;
        // Without its manifest, a rescue that is half deleted cannot pass for a whole one.
        tree::delete(&self.folder.join(MANIFEST))?;
        set_refs(project, &self.id(), &[])?;
        tree::delete(&self.folder)
            .with_context(|| format!("cannot delete {}", self.folder.display()))
    }
}

impl Rescue {
    fn read(folder: &Path) -> Result<Self> {
        let manifest = folder.join(MANIFEST);
        records::read(&manifest)?.with_context(|| format!("{} is missing", manifest.display()))
    }

    /// The latest usable rescue of the worktree.
    pub(super) fn latest_of(project: &Project, worktree: &Checkout) -> Result<Option<Self>> {
        Ok(Stored::all(project)?
            .into_iter()
            .filter_map(|stored| stored.rescue.ok())
            .rfind(|rescue| project.root.join(&rescue.path) == worktree.root))
    }

    /// Whether it holds the worktree's commits, index and unfinished operations as they are now.
    pub(super) fn has_git_state_of(&self, worktree: &Checkout) -> Result<bool> {
        Ok(self.git_state == Some(hashes::git_state(worktree)?))
    }

    /// Whether a new rescue would hold the same.
    pub(super) fn is_current(&self, worktree: &Checkout, work: &Work) -> Result<bool> {
        let has_files = self.files_state == Some(hashes::files_state(&work.files));
        Ok(has_files && self.has_git_state_of(worktree)?)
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

    pub(super) fn folder(&self, project: &Project) -> Result<PathBuf> {
        Ok(project.rescues_folder()?.join(self.id()))
    }

    /// Adds the file at `relative` in `from`, a folder that is being deleted.
    pub(super) fn add_file(&self, project: &Project, from: &Path, relative: &Path) -> Result<()> {
        let files = self.folder(project)?.join(FILES);
        let copier = Copier::new(from, &files).linking(Linking::ToSource);
        copier.copy(relative)?;
        let (original, saved) = (from.join(relative), files.join(relative));
        // Flushing a link would be no safer than a rename, and too slow to overtake a writer.
        if !saved.is_symlink() && !paths::is_same_file(&original, &saved) {
            tree::sync_one(&saved)?;
        }
        Ok(())
    }

    /// Moves the finished rescue in `folder` into the list, under the next free number.
    fn publish(mut self, project: &Project, folder: &Path) -> Result<Self> {
        let _lock = project.lock_rescues()?;
        self.number = next_number(project, &self.name)?;
        self.seal(project, folder, &self.id())?;
        move_folder(folder, &self.folder(project)?)?;
        Ok(self)
    }

    /// Makes the draft in `folder` last through a crash and a `git gc`. `owner` names the refs.
    fn seal(&self, project: &Project, folder: &Path, owner: &str) -> Result<()> {
        records::write(&folder.join(MANIFEST), self)?;
        tree::sync(folder)?;
        let commits: Vec<_> = self.head.iter().chain(&self.bases).collect();
        set_refs(project, owner, &commits)
    }
}

/// Puts a folder whose manifest is damaged in the list, where a person can find its files.
fn publish_damaged(project: &Project, folder: &Path) -> Result<()> {
    let _lock = project.lock_rescues()?;
    let id = format!("damaged@{}", next_number(project, "damaged")?);
    move_folder(folder, &project.rescues_folder()?.join(id))
}

fn next_number(project: &Project, name: &str) -> Result<u32> {
    let mut earlier = Stored::all(project)?;
    earlier.retain(|stored| stored.name == name);
    Ok(earlier.last().map_or(1, |stored| stored.number + 1))
}

fn move_folder(from: &Path, to: &Path) -> Result<()> {
    let parent = to.parent().context("a rescue has no folder above it")?;
    files::create_private_dir(parent)?;
    fs::rename(from, to)?;
    tree::sync_one(parent)
}

/// Makes the refs of `owner` lead to exactly these commits.
fn set_refs(project: &Project, owner: &str, commits: &[&String]) -> Result<()> {
    // A folder may have a name that a ref may not.
    let prefix = format!("refs/treefence/rescues/{}", files::name_for(owner));
    let wanted: Vec<_> = (0..commits.len())
        .map(|number| match number {
            0 => prefix.clone(),
            _ => format!("{prefix}-{number}"),
        })
        .collect();
    let present = project
        .git()
        .args(["for-each-ref", "--format=%(refname)", &format!("{prefix}*")])
        .text()?;
    let mut script = String::new();
    for (name, commit) in wanted.iter().zip(commits) {
        // Only we write these refs, so a lock on one was left by a git that was killed.
        tree::delete(&project.here.repository().join(format!("{name}.lock")))?;
        script += &format!("update {name} {commit}\n");
    }
    for name in present.lines() {
        if !wanted.iter().any(|wanted| wanted == name) {
            script += &format!("delete {name}\n");
        }
    }
    project
        .git()
        .config("core.fsync", "reference")
        .args(["update-ref", "--stdin"])
        .stdin(script.as_bytes())?
        .run()
}
