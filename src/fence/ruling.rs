//! Putting one write to the guard's policy, as the effect that it would be in a command's text.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::{DirEntryExt, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::effects::{effect_on, git_effect, touch};
use super::git_dir::{self, Meaning, Write};
use super::wire::Change;
use crate::analysis::{self, Analysis, Options};
use crate::checkout::{Place, Territory};
use crate::effect::{Access, Action, GitChange, Target};
use crate::guard::{self, Cause, Judge};
use crate::path::PartialPath;
use crate::programs::Table;
use crate::protocol::Shell;
use crate::settings::Settings;
use crate::state::scratch;

/// How many of main's files are searched for another name of a file.
const MOST_SEARCHED: usize = 50_000;
/// Git refreshes an index that it reads in these, if it can.
const READING_SUBCOMMANDS: [&str; 3] = ["describe", "diff", "status"];

pub struct Policy<'a> {
    pub territory: &'a Territory<'a>,
    pub settings: &'a Settings,
    /// The writer's command line from its subcommand on, if the writer is git.
    pub git: Option<&'a [String]>,
}

impl Policy<'_> {
    /// What is wrong with `write`, if anything.
    pub fn cause(&self, write: Write) -> Result<Option<Cause>> {
        if fails_by_itself(write) {
            return Ok(None);
        }
        let nothing = Analysis::default();
        let mut judge = Judge::new(self.territory, self.settings, &nothing);
        let Some(common) = self.territory.common_dir() else {
            return Ok(self.by_path(&mut judge, write));
        };
        let mut git_cause = |change| judge.cause(&git_effect(common, change));
        Ok(match git_dir::meaning(write, common, self.git)? {
            Meaning::Harmless => None,
            Meaning::Changes(changes) => changes.into_iter().find_map(git_cause),
            Meaning::DropsStashes(mut branches) => {
                branches
                    .retain(|branch| git_cause(GitChange::Branch(Some(branch.clone()))).is_some());
                branches.pop().map(|branch| Cause::Stash {
                    branch,
                    after_idle_push: false,
                })
            }
            Meaning::NewWorktree(git) => {
                scratch::note_owner(&git, self.territory.worktree);
                None
            }
            Meaning::NewRemotes(names) => {
                for name in names {
                    guard::remotes::claim(self.territory.worktree, &name);
                }
                None
            }
            Meaning::Opaque => {
                let argv = [&["git".to_owned()], self.git.unwrap_or_default()].concat();
                self.command_cause(&self.analyze(&argv)?)
            }
            Meaning::Plain => self.by_path(&mut judge, write),
        })
    }

    fn by_path(&self, judge: &mut Judge, write: Write) -> Option<Cause> {
        if self.subcommand() == Some("worktree") {
            // While git adds or removes a worktree, it has no `.git` file to be known by.
            let owned = self.territory.owned().iter();
            judge
                .places
                .added_worktrees
                .extend(owned.map(|owned| owned.root.clone()));
            if matches!(write.change, Change::MakeDir | Change::Replace) {
                let new = GitChange::AddWorktree(write.path.into());
                judge.cause(&git_effect(self.territory.worktree.repository(), new));
            }
        }
        let access = match write.change {
            Change::Write | Change::HardLink => Access::Write,
            Change::MakeDir => Access::MakeDir,
            Change::MoveAway if write.path.is_dir() => Access::RemoveTree,
            Change::MoveAway | Change::Remove => Access::Remove,
            Change::Replace => Access::Replace,
            Change::Create | Change::Attributes | Change::StartUnseen | Change::Unchecked => {
                Access::Entry
            }
        };
        match judge.cause(&touch(access, write.path)) {
            Some(Cause::Touch { place, .. })
                if self.git.is_some() && is_of_a_checkout(write.path, &place) =>
            {
                Some(Cause::Checkout(self.owner_of(write.path, place)))
            }
            None if write.change == Change::Write => {
                judge.cause(&touch(Access::Write, &self.other_name_in_main(write.path)?))
            }
            cause => cause,
        }
    }

    /// The checkout that a file in the shared git dir belongs to.
    fn owner_of(&self, path: &Path, place: Place) -> Place {
        let mut siblings = self.territory.siblings().iter();
        match siblings.find(|other| {
            other
                .git
                .as_ref()
                .is_some_and(|git| path.starts_with(&git.own))
        }) {
            Some(sibling) => Place::Sibling(sibling.root.clone()),
            None => self
                .territory
                .worktree
                .main
                .clone()
                .map_or(place, Place::Main),
        }
    }

    /// A hard link to `path` in the main checkout, which a write would change too.
    fn other_name_in_main(&self, path: &Path) -> Option<PathBuf> {
        let file = fs::metadata(path).ok().filter(|file| file.nlink() > 1)?;
        let worktree = self.territory.worktree;
        let main = worktree.main.as_deref()?;
        let is_same = |other: &Path| {
            other != path
                && fs::symlink_metadata(other)
                    .is_ok_and(|other| (other.dev(), other.ino()) == (file.dev(), file.ino()))
        };
        let twin = main.join(path.strip_prefix(&worktree.root).unwrap_or(path));
        if is_same(&twin) {
            return Some(twin);
        }
        let mut folders = VecDeque::from([main.to_path_buf()]);
        let mut searched = 0;
        while let Some(folder) = folders.pop_front()
            && searched < MOST_SEARCHED
        {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                searched += 1;
                if entry.ino() == file.ino() && is_same(&entry.path()) {
                    return Some(entry.path());
                }
                let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
                if is_folder && entry.file_name() != ".git" && entry.path() != worktree.root {
                    folders.push_back(entry.path());
                }
            }
        }
        None
    }

    /// The highest folder above `path` in which anything may be written, as a number of names.
    pub fn free_tree(&self, path: &Path) -> Option<usize> {
        if self.settings.allow.has_exceptions() {
            return None;
        }
        let nothing = Analysis::default();
        let mut judge = Judge::new(self.territory, self.settings, &nothing);
        let folders: Vec<_> = path.ancestors().skip(1).collect();
        let top = folders.into_iter().rev().find(|folder| {
            // A folder outside any checkout could have a worktree somewhere below it.
            let is_in_checkout =
                judge.places.of(folder) != Place::Outside || folder.join(".git").is_file();
            is_in_checkout
                && judge
                    .cause(&effect_on(Target::new(
                        Access::Write,
                        PartialPath::unknown_name_in(folder),
                    )))
                    .is_none()
        })?;
        Some(top.components().count() - 1)
    }

    /// Whether the program usually carries on unharmed if `write` is refused.
    pub fn is_optional(&self, write: Write) -> bool {
        let refreshes_index = write.path.ends_with("index.lock")
            && self
                .subcommand()
                .is_some_and(|name| READING_SUBCOMMANDS.contains(&name));
        refreshes_index
            || guard::is_in_tool_cache(write.path)
            || write.change == Change::Write && is_database(write.path)
    }

    /// The effects of a program that starts in this process's folder.
    pub fn analyze(&self, argv: &[String]) -> Result<Analysis> {
        let options = Options {
            cwd: &std::env::current_dir()?,
            table: &Table::of(self.settings),
            watches_reads: false,
            in_hindsight: false,
            kept_names: Vec::new(),
        };
        Ok(analysis::of_command(
            Shell::Bash,
            &shell_words::join(argv),
            &options,
        ))
    }

    /// The first objection to a program's effects. Reading a path or running in it is ignored.
    pub fn command_cause(&self, analysis: &Analysis) -> Option<Cause> {
        let mut judge = Judge::new(self.territory, self.settings, analysis);
        for effect in &analysis.effects {
            if let Action::Touch(target) = &effect.action
                && !target.access.writes()
            {
                continue;
            }
            if let Some(cause) = judge.cause(effect) {
                return Some(cause);
            }
        }
        None
    }

    fn subcommand(&self) -> Option<&str> {
        Some(self.git?.first()?)
    }
}

/// Such a call must get its own error: `mkdir -p` goes on only after `EEXIST`.
fn fails_by_itself(write: Write) -> bool {
    let exists = fs::symlink_metadata(write.path).is_ok();
    match write.change {
        Change::Create | Change::MakeDir => exists,
        Change::Remove | Change::MoveAway | Change::Attributes | Change::HardLink => !exists,
        Change::Write | Change::Replace | Change::StartUnseen | Change::Unchecked => false,
    }
}

fn is_of_a_checkout(path: &Path, place: &Place) -> bool {
    let Place::SharedGit(common) = place else {
        return false;
    };
    !["info", "shallow.lock", "treefence"]
        .iter()
        .any(|name| path.starts_with(common.join(name)))
}

/// SQLite opens a database to write even for a query, and to read only if that fails.
fn is_database(path: &Path) -> bool {
    let mut start = [0; 16];
    File::open(path)
        .and_then(|mut file| file.read_exact(&mut start))
        .is_ok()
        && &start == b"SQLite format 3\0"
}
