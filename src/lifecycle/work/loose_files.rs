//! The files of a worktree that its commits do not account for.
//!
//! `git status` alone misses too much: edits behind `assume-unchanged` or a filter, empty folders,
//! and repositories inside a tracked folder. So we walk the worktree ourselves, and ask git only
//! what it thinks of each path.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, DirEntry, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::index::{self, Difference, Entry, Mode};
use super::suspects::Index;
use super::{Scrutiny, conversions};
use crate::checkout::{Checkout, GitDirs, paths};
use crate::files;
use crate::lifecycle::origin::Origin;
use crate::lifecycle::project::Project;
use crate::lifecycle::tree::{self, fingerprint};
use crate::memory::MergePlan;
use crate::rebuildable::is_rebuildable;
use crate::settings::Patterns;
use crate::sys::file::{has_other_names, mode};
use crate::sys::path::link_target;

/// What marks a folder as a working copy of its own.
const REPOSITORY_MARKS: [&str; 4] = [".git", ".hg", ".jj", ".svn"];
/// How far a quick survey looks for repositories in a rebuildable folder: as far as
/// `venv/src/NAME`.
const QUICK_DEPTH: usize = 2;
/// Nor does it search a rebuildable folder with more entries than this, such as `node_modules`.
const QUICK_BREADTH: usize = 64;

/// All paths are relative to the worktree.
#[derive(Default)]
pub struct LooseFiles {
    /// Staged, edited, deleted and untracked files, and those of other repositories.
    pub changed: BTreeSet<PathBuf>,
    /// Those of `changed` that are new and not staged.
    pub untracked: Vec<PathBuf>,
    /// What git ignores or does not see, and exists nowhere else.
    pub ignored: BTreeSet<PathBuf>,
    /// No reason to keep the worktree, but needed to bring it back as it was.
    pub restore_only: BTreeSet<PathBuf>,
    pub rebuildable: Vec<PathBuf>,
    /// The [`fingerprint`] of every file from before git was asked about it. Only a thorough survey
    /// has them.
    pub fingerprints: HashMap<PathBuf, String>,
}

/// What git makes of a path, which holds for all below it too.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    /// Git has nothing to report.
    Tracked,
    Untracked,
    Ignored,
    /// Part of another repository, which has its own ideas of what is ignored.
    Foreign,
}

#[derive(Clone, Copy)]
struct Position {
    standing: Standing,
    /// How many folders down from a rebuildable one.
    rebuildable_depth: Option<usize>,
}

struct Survey<'a> {
    worktree: &'a Checkout,
    scrutiny: Scrutiny,
    patterns: Patterns,
    furnished: BTreeSet<String>,
    memory: Option<MergePlan>,
    /// The rights to read and write that git gives a new file.
    usual_rights: u32,
    tracked: HashMap<PathBuf, Mode>,
    tracked_folders: HashSet<PathBuf>,
    /// The worktree's own `.git`, and those of its submodules.
    pointers: HashSet<PathBuf>,
    standings: HashMap<PathBuf, Standing>,
    found: LooseFiles,
}

impl LooseFiles {
    pub fn survey(project: &Project, worktree: &Checkout, scrutiny: Scrutiny) -> Result<Self> {
        // A copy's own `status` command speaks for its files.
        let Some(git) = &worktree.git else {
            return Ok(Self::default());
        };
        if !tree::exists(&worktree.root)? {
            return Ok(Self {
                changed: index::staged(&git.own)?.into_iter().collect(),
                ..Self::default()
            });
        }
        let mut survey = Survey::new(project, worktree, scrutiny)?;
        survey.ask_git(Path::new(""), &git.own)?;
        survey.folder(Path::new(""), Position::TRACKED)?;
        Ok(survey.found)
    }

    /// A quick survey, which the worktree's `index` makes quicker still.
    pub fn at_a_glance(
        project: &Project,
        worktree: &Checkout,
        index: Option<&Index>,
    ) -> Result<Self> {
        let Some(Ok(suspects)) = index.map(Index::suspects) else {
            return Self::survey(project, worktree, Scrutiny::Quick);
        };
        let mut survey = Survey::new(project, worktree, Scrutiny::Quick)?;
        if !suspects.doubtful.is_empty() {
            let git_dir = &git_dirs(worktree)?.own;
            survey.compare(
                Path::new(""),
                git_dir,
                &suspects.entries,
                &suspects.doubtful,
            )?;
        }
        for (path, difference) in suspects.settled {
            survey.note(path, difference);
        }
        for (path, entry) in suspects.others {
            survey.visit(path, &entry, Position::TRACKED)?;
        }
        Ok(survey.found)
    }

    /// Every path that a rescue must hold or note as deleted, each folder before its contents.
    pub fn to_rescue(&self) -> BTreeSet<&Path> {
        let all = self
            .changed
            .iter()
            .chain(&self.ignored)
            .chain(&self.restore_only);
        all.map(PathBuf::as_path).collect()
    }
}

impl<'a> Survey<'a> {
    fn new(project: &Project, worktree: &'a Checkout, scrutiny: Scrutiny) -> Result<Self> {
        let written_by_git = git_dirs(worktree)?.own.join("commondir");
        Ok(Self {
            worktree,
            scrutiny,
            patterns: project.settings.worktrees.rebuildable(),
            furnished: Origin::of(worktree)?.unwrap_or_default().furnished,
            memory: MergePlan::plan(worktree)?,
            usual_rights: mode(&fs::metadata(written_by_git)?) & 0o666,
            tracked: HashMap::new(),
            tracked_folders: HashSet::new(),
            pointers: HashSet::new(),
            standings: HashMap::new(),
            found: LooseFiles::default(),
        })
    }

    /// Learns git's view of the worktree itself, or of the submodule at `prefix`.
    fn ask_git(&mut self, prefix: &Path, git_dir: &Path) -> Result<()> {
        let entries = index::entries(&self.worktree.root.join(prefix), git_dir)?;
        self.compare(prefix, git_dir, &entries, &[])
    }

    /// Unless `only` is empty, git is asked about no other paths.
    fn compare(
        &mut self,
        prefix: &Path,
        git_dir: &Path,
        entries: &[Entry],
        only: &[PathBuf],
    ) -> Result<()> {
        let folder = self.worktree.root.join(prefix);
        self.pointers.insert(prefix.join(".git"));
        let mut unwatched = Vec::new();
        for entry in entries {
            let path = prefix.join(&entry.path);
            // A restore cannot check out a submodule's files, nor those marked skip-worktree or
            // assume-unchanged, so they are saved.
            if entry.is_unwatched || prefix != "" {
                self.found.restore_only.insert(path.clone());
            }
            if entry.is_unwatched && !self.is_merged_into_main(&path) {
                unwatched.push(entry.path.as_path());
            }
            self.add_tracked(path, entry.mode)?;
        }
        for (path, difference) in index::differences(&folder, git_dir, &unwatched, only)? {
            self.note(prefix.join(path), difference);
        }
        if self.scrutiny == Scrutiny::Thorough {
            let is_unchanged = |path: PathBuf| {
                self.found.fingerprints.contains_key(&path)
                    && !self.found.changed.contains(&path)
                    && !self.is_merged_into_main(&path)
            };
            let unchanged: Vec<_> = entries
                .iter()
                .filter(|entry| is_unchanged(prefix.join(&entry.path)))
                .collect();
            for path in conversions::lossy(&folder, git_dir, &unchanged)? {
                self.found.ignored.insert(prefix.join(path));
            }
        }
        Ok(())
    }

    fn note(&mut self, path: PathBuf, difference: Difference) {
        match difference {
            Difference::Ignored => _ = self.standings.insert(path, Standing::Ignored),
            Difference::Untracked => _ = self.standings.insert(path, Standing::Untracked),
            Difference::Changed if self.is_merged_into_main(&path) => {
                _ = self.found.restore_only.insert(path)
            }
            Difference::Changed => _ = self.found.changed.insert(path),
        }
    }

    fn add_tracked(&mut self, path: PathBuf, mode: Mode) -> Result<()> {
        for folder in path.ancestors().skip(1) {
            if self.tracked_folders.contains(folder) {
                break;
            }
            self.tracked_folders.insert(folder.to_path_buf());
        }
        if mode == Mode::Submodule {
            return self.submodule(&path);
        }
        // The walk reports a file that cannot be looked at.
        if self.scrutiny == Scrutiny::Thorough
            && let Ok(metadata) = fs::symlink_metadata(self.worktree.root.join(&path))
        {
            self.note_fingerprint(&path, &metadata);
        }
        self.tracked.insert(path, mode);
        Ok(())
    }

    fn submodule(&mut self, path: &Path) -> Result<()> {
        let root = &self.worktree.root;
        let has_pointer = tree::entry(root, &path.join(".git"))?.is_some_and(|file| file.is_file());
        if has_pointer
            && let Some(git) = GitDirs::of(&root.join(path))?
            && tree::exists(&git.own)?
        {
            self.found.restore_only.insert(path.join(".git"));
            return self.ask_git(path, &git.own);
        }
        // Never checked out, or a whole repository that was added where it lay.
        self.standings.insert(path.into(), Standing::Untracked);
        Ok(())
    }

    fn folder(&mut self, path: &Path, mut position: Position) -> Result<()> {
        let entries = match files::list(&self.worktree.root.join(path)) {
            Ok(entries) => entries,
            Err(error) => return self.cannot_read(path, position, error),
        };
        let is_repository = entries.iter().any(is_repository_mark);
        if is_repository && position.standing != Standing::Tracked {
            position = Position::FOREIGN;
        }
        let is_crowded = position.is_rebuildable() && entries.len() > QUICK_BREADTH;
        if is_crowded && self.scrutiny == Scrutiny::Quick {
            return Ok(());
        }
        if entries.is_empty() && !position.is_rebuildable() {
            self.found.restore_only.insert(path.to_path_buf());
        }
        for entry in entries {
            self.visit(path.join(entry.file_name()), &entry, position)?;
        }
        Ok(())
    }

    fn visit(&mut self, path: PathBuf, entry: &DirEntry, outer: Position) -> Result<()> {
        let is_dir = entry.file_type()?.is_dir();
        let position = if is_repository_mark(entry) && !self.pointers.contains(&path) {
            Position::FOREIGN
        } else {
            self.position_of(&path, is_dir, outer)
        };
        if position.is_rebuildable() && !outer.is_rebuildable() {
            self.found.rebuildable.push(path.clone());
        }
        if is_dir && self.is_worth_entering(position) {
            self.folder(&path, position)?;
        } else if !is_dir && !position.is_rebuildable() {
            self.file(path, entry, position)?;
        }
        Ok(())
    }

    fn position_of(&self, path: &Path, is_dir: bool, outer: Position) -> Position {
        if outer.standing == Standing::Foreign {
            return outer;
        }
        let standing = self.standings.get(path).copied().unwrap_or(outer.standing);
        let mut rebuildable_depth = outer.rebuildable_depth.map(|depth| depth + 1);
        // A folder with tracked files is source, whatever its name.
        let may_start = if is_dir {
            !self.tracked_folders.contains(path)
        } else {
            standing == Standing::Ignored
        };
        if rebuildable_depth.is_none()
            && may_start
            && is_rebuildable(&self.worktree.root, path, is_dir, &self.patterns)
        {
            rebuildable_depth = Some(0);
        }
        Position {
            standing,
            rebuildable_depth,
        }
    }

    /// A rebuildable folder is entered only to look for repositories.
    fn is_worth_entering(&self, position: Position) -> bool {
        self.scrutiny == Scrutiny::Thorough
            || !position.is_rebuildable()
            || position.rebuildable_depth <= Some(QUICK_DEPTH)
    }

    fn file(&mut self, path: PathBuf, entry: &DirEntry, position: Position) -> Result<()> {
        let mut standing = position.standing;
        // Git only warns of what it cannot see, such as a path that is too long for it.
        if standing == Standing::Tracked
            && !self.tracked.contains_key(&path)
            && !self.pointers.contains(&path)
        {
            standing = Standing::Untracked;
        }
        if standing == Standing::Tracked && self.scrutiny == Scrutiny::Quick {
            return Ok(());
        }
        let metadata = match entry.metadata() {
            Ok(metadata) => metadata,
            Err(error) => return self.cannot_read(&path, position, error),
        };
        // A socket or a pipe holds nothing.
        if !metadata.is_file() && !metadata.is_symlink() {
            return Ok(());
        }
        if !self.tracked.contains_key(&path) {
            self.note_fingerprint(&path, &metadata);
        }
        let class = match standing {
            Standing::Tracked if self.comes_back_from_index(&path, &metadata) => return Ok(()),
            Standing::Tracked => &mut self.found.restore_only,
            _ if self.is_spare(&path, &metadata, standing) => &mut self.found.restore_only,
            Standing::Ignored => &mut self.found.ignored,
            Standing::Untracked => {
                self.found.untracked.push(path.clone());
                &mut self.found.changed
            }
            Standing::Foreign => &mut self.found.changed,
        };
        class.insert(path);
        Ok(())
    }

    fn note_fingerprint(&mut self, path: &Path, metadata: &Metadata) {
        let fingerprint = fingerprint(path, metadata);
        self.found.fingerprints.insert(path.into(), fingerprint);
    }

    /// What may not be read counts as work. What has just been deleted is gone.
    fn cannot_read(&mut self, path: &Path, position: Position, error: io::Error) -> Result<()> {
        match error.kind() {
            io::ErrorKind::NotFound => {}
            io::ErrorKind::PermissionDenied if position.is_rebuildable() => {}
            io::ErrorKind::PermissionDenied => _ = self.found.changed.insert(path.into()),
            _ => return Err(error).with_context(|| format!("cannot read {}", path.display())),
        }
        Ok(())
    }

    /// Git keeps no record of a file's rights, except whether its owner may run it.
    fn comes_back_from_index(&self, path: &Path, metadata: &Metadata) -> bool {
        let has_usual_rights = mode(metadata) & 0o666 == self.usual_rights;
        let is_executable = mode(metadata) & 0o100 != 0;
        match self.tracked.get(path) {
            Some(Mode::File) => has_usual_rights && !is_executable,
            Some(Mode::Executable) => has_usual_rights && is_executable,
            Some(Mode::Link | Mode::Submodule) => true,
            None => path == ".git",
        }
    }

    fn is_spare(&self, path: &Path, metadata: &Metadata, standing: Standing) -> bool {
        if self.is_merged_into_main(path) || self.furnished.contains(&fingerprint(path, metadata)) {
            return true;
        }
        let Some(main) = &self.worktree.main else {
            return false;
        };
        let (ours, mains) = (self.worktree.root.join(path), main.join(path));
        let is_ignored = standing == Standing::Ignored;
        if let Some(target) = link_target(&ours) {
            return target == mains || is_ignored && link_target(&mains) == Some(target);
        }
        // Main's file must be one of its own, not ours seen through a link or a mount.
        let Ok(Some(twin)) = tree::entry(main, path) else {
            return false;
        };
        let is_ours =
            paths::is_same_file(&mains, &ours) && !has_other_names(&ours).unwrap_or(false);
        is_ignored && twin.is_file() && !is_ours && tree::have_same_bytes(&ours, &mains)
    }

    fn is_merged_into_main(&self, path: &Path) -> bool {
        self.memory
            .as_ref()
            .is_some_and(|memory| memory.covers(path))
    }
}

impl Position {
    const TRACKED: Self = Self {
        standing: Standing::Tracked,
        rebuildable_depth: None,
    };
    const FOREIGN: Self = Self {
        standing: Standing::Foreign,
        rebuildable_depth: None,
    };

    /// The list of rebuildable names applies only to what git ignores.
    fn is_rebuildable(self) -> bool {
        self.standing == Standing::Ignored && self.rebuildable_depth.is_some()
    }
}

fn git_dirs(worktree: &Checkout) -> Result<&GitDirs> {
    worktree.git.as_ref().context("a copy has no index")
}

fn is_repository_mark(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    // uv puts an empty `.git` file into its caches, to keep git out.
    REPOSITORY_MARKS.iter().any(|mark| name == *mark)
        && !entry
            .metadata()
            .is_ok_and(|found| found.is_file() && found.len() == 0)
}
