//! The few paths of a worktree that may differ from its last commit, found without starting git.
//!
//! `git status` and a walk of our own would each look at every file. Here the index is read and
//! compared with the disk once. That settles a path only where no filter and no setting could
//! change the answer. Git is asked about the rest.

use std::fs::{self, DirEntry, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, ensure};
use bstr::ByteSlice;
use gix_index::entry::stat::{Options, Time};
use gix_index::entry::{Flags, Mode as StoredMode};
use gix_index::hash::{Kind, ObjectId};

use super::index::{self, Difference, Entry, Mode};
use crate::checkout::{Checkout, GitDirs};
use crate::files;
use crate::git::MOST_PATHSPECS;
use crate::lifecycle::work::Branches;
use crate::settings::Patterns;
use crate::sys::file::{changed_at, mode, path_from};

/// Larger files are left to git.
const MOST_BYTES_READ: u64 = 1 << 20;

/// A worktree's index, read by ourselves.
pub struct Index<'a> {
    root: &'a Path,
    git: &'a GitDirs,
    file: gix_index::File,
    /// Whether it is known to hold just what HEAD does.
    equals_head: bool,
}

#[derive(Default)]
pub struct Suspects {
    /// The differences that are certain.
    pub settled: Vec<(PathBuf, Difference)>,
    /// What git has to be asked about.
    pub doubtful: Vec<PathBuf>,
    /// The index's entries for the `doubtful` paths.
    pub entries: Vec<Entry>,
    /// What lies in a tracked folder, and is neither a tracked file nor a tracked folder.
    pub others: Vec<(PathBuf, DirEntry)>,
}

impl<'a> Index<'a> {
    /// `None` if only git can read it, as when it lists folders in place of their files.
    pub fn read(worktree: &'a Checkout, branches: &Branches) -> Option<Self> {
        let git = worktree.git.as_ref()?;
        let hash = if git.uses_sha256() {
            Kind::Sha256
        } else {
            Kind::Sha1
        };
        let (path, skip_hash) = (git.own.join("index"), false);
        let file = gix_index::File::at(path, hash, skip_hash, Default::default()).ok()?;
        if file.is_sparse() {
            return None;
        }
        let tip = branches.tip(worktree.branch().as_deref());
        let equals_head = match (file.tree(), tip) {
            (Some(tree), Some(tip)) => tree.num_entries.is_some() && tree.id == tip.tree,
            _ => false,
        };
        Some(Self {
            root: &worktree.root,
            git,
            file,
            equals_head,
        })
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        let entries = self.file.entries().iter();
        entries.map(|entry| path_from(entry.path(&self.file)))
    }

    /// Fails if there are more than git can be asked about by name.
    pub fn suspects(&self) -> Result<Suspects> {
        let mut search = Search {
            index: &self.file,
            root: self.root,
            verdicts: vec![Verdict::Absent; self.file.entries().len()],
            suspects: Suspects::default(),
        };
        search.folder(b"")?;
        let mut suspects = search.suspects;
        for (entry, verdict) in self.file.entries().iter().zip(search.verdicts) {
            let path = || path_from(entry.path(&self.file));
            let is_left_out = entry.flags.contains(Flags::SKIP_WORKTREE);
            match verdict {
                Verdict::Unchanged => {}
                Verdict::Absent if is_left_out => {}
                Verdict::Edited => suspects.settled.push((path(), Difference::Changed)),
                _ => suspects.entries.push(Entry {
                    path: path(),
                    object: entry.id.to_string(),
                    mode: mode_of(entry),
                    is_unwatched: is_left_out || entry.flags.contains(Flags::ASSUME_VALID),
                }),
            }
        }
        let paths = suspects.entries.iter().map(|entry| entry.path.clone());
        suspects.doubtful.extend(paths);
        if !self.equals_head {
            suspects.doubtful.extend(index::staged(&self.git.own)?);
        }
        ensure!(
            suspects.doubtful.len() <= MOST_PATHSPECS,
            "too many suspects"
        );
        Ok(suspects)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Absent,
    Unchanged,
    Edited,
    Doubtful,
}

struct Search<'a> {
    index: &'a gix_index::File,
    root: &'a Path,
    /// One for each entry of the index.
    verdicts: Vec<Verdict>,
    suspects: Suspects,
}

impl Search<'_> {
    /// `prefix` is empty, or ends with a slash.
    fn folder(&mut self, prefix: &[u8]) -> Result<()> {
        for found in fs::read_dir(self.root.join(path_from(prefix)))? {
            let found = found?;
            let mut path = [prefix, found.file_name().as_encoded_bytes()].concat();
            let is_dir = found.file_type()?.is_dir();
            if let Ok(number) = self.index.entry_index_by_path(path.as_bstr()) {
                self.verdicts[number] = self.verdict(self.index.entry(number), &found)?;
                if is_dir {
                    self.keep(path_from(&path), found)?;
                }
            } else if is_dir && self.index.path_is_directory(path.as_bstr()) {
                path.push(b'/');
                self.folder(&path)?;
            } else if is_dir || path != b".git" {
                let path = path_from(&path);
                if is_ignored(self.root, &path, is_dir)? {
                    self.suspects
                        .settled
                        .push((path.clone(), Difference::Ignored));
                } else {
                    self.suspects.doubtful.push(path.clone());
                }
                self.keep(path, found)?;
            }
        }
        Ok(())
    }

    fn keep(&mut self, path: PathBuf, found: DirEntry) -> Result<()> {
        // Each keeps its folder open.
        ensure!(
            self.suspects.others.len() < MOST_PATHSPECS,
            "too many suspects"
        );
        self.suspects.others.push((path, found));
        Ok(())
    }

    fn verdict(&self, entry: &gix_index::Entry, file: &DirEntry) -> io::Result<Verdict> {
        let metadata = file.metadata()?;
        let is_executable = mode(&metadata) & 0o100 != 0;
        let has_same_mode = match mode_of(entry) {
            Mode::File => metadata.is_file() && !is_executable,
            Mode::Executable => metadata.is_file() && is_executable,
            Mode::Link => metadata.is_symlink(),
            Mode::Submodule => false,
        };
        if !has_same_mode || entry.stage_raw() != 0 || entry.flags.contains(Flags::INTENT_TO_ADD) {
            return Ok(Verdict::Doubtful);
        }
        // The index keeps 32 bits of the size, and zero for an unknown one.
        let has_same_size = metadata.len() as u32 == entry.stat.size;
        if !has_same_size && entry.stat.size != 0 {
            return Ok(Verdict::Edited);
        }
        if has_same_size && self.is_untouched(entry, &metadata)
            || metadata.is_file() && has_contents(&file.path(), entry.id)
        {
            return Ok(Verdict::Unchanged);
        }
        Ok(Verdict::Doubtful)
    }

    /// A file that is as new as the index could have been written again within one tick of the
    /// clock.
    fn is_untouched(&self, entry: &gix_index::Entry, metadata: &Metadata) -> bool {
        let exactly = Options {
            use_nsec: true,
            ..Options::default()
        };
        let stored = |time: SystemTime| Time::try_from(time).ok();
        let (modified, changed) = (entry.stat.mtime, entry.stat.ctime);
        !entry.stat.is_racy(self.index.timestamp(), exactly)
            && metadata.modified().ok().and_then(stored) == Some(modified)
            && stored(changed_at(metadata)) == Some(changed.max(modified))
    }
}

/// Whether a `.gitignore` ignores `path`. No setting can overrule these files.
fn is_ignored(root: &Path, path: &Path, is_dir: bool) -> Result<bool> {
    for folder in path.ancestors().skip(1) {
        let file = root.join(folder).join(".gitignore");
        // Git does not follow a link here.
        if let Some(bytes) = files::optional(files::read(&file, MOST_BYTES_READ))?
            && !file.is_symlink()
            && let Some(verdict) =
                Patterns::of_file(&bytes).verdict(path.strip_prefix(folder)?, is_dir)
        {
            return Ok(verdict);
        }
    }
    Ok(false)
}

fn has_contents(file: &Path, blob: ObjectId) -> bool {
    let hash =
        |bytes: Vec<u8>| gix_object::compute_hash(blob.kind(), gix_object::Kind::Blob, &bytes);
    files::read(file, MOST_BYTES_READ).is_ok_and(|bytes| hash(bytes).is_ok_and(|id| id == blob))
}

fn mode_of(entry: &gix_index::Entry) -> Mode {
    match entry.mode {
        StoredMode::FILE_EXECUTABLE => Mode::Executable,
        StoredMode::SYMLINK => Mode::Link,
        StoredMode::COMMIT => Mode::Submodule,
        _ => Mode::File,
    }
}
