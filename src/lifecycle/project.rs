//! The repository, or the folder under other version control, whose worktrees we look after.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::{moved, tree};
use crate::checkout::names::{Fit, GivenName, folder_for, name_of};
use crate::checkout::{AGENT_WORKTREES, Checkout, paths};
use crate::file_lock::FileLock;
use crate::git::Git;
use crate::path::expand_home;
use crate::settings::{PROJECT_FILE, Settings};
use crate::state::store::REMOVED;
use crate::{dirs, files};

pub struct Project {
    /// The main checkout, or the folder above a bare repository.
    pub root: PathBuf,
    pub settings: Settings,
    /// The checkout from which the project was found.
    pub here: Checkout,
}

impl Project {
    pub fn around(cwd: &Path) -> Result<Self> {
        let cwd = paths::resolve(cwd);
        let found = Checkout::around(&cwd)?;
        let original = match &found {
            Some(checkout) if checkout.is_worktree() => None,
            _ => original_around(&cwd, found.as_ref())?,
        };
        let here = match (original, found) {
            (Some(root), _) => Checkout {
                main: Some(root.clone()),
                root,
                git: None,
            },
            (None, Some(found)) => found,
            (None, None) => bail!(
                "{} is not in a git repository; for other version control, set \
                 [worktrees.commands] in {PROJECT_FILE}",
                cwd.display()
            ),
        };
        let root = here.project().to_path_buf();
        Ok(Self {
            settings: sound_settings(&root)?,
            root,
            here,
        })
    }

    /// The project of a git checkout, whatever is wrong with its settings: a rescue cannot wait.
    pub fn for_rescue(checkout: &Checkout) -> Self {
        let root = checkout.project().to_path_buf();
        Self {
            settings: Settings::load(Some(&root)),
            root,
            here: checkout.clone(),
        }
    }

    /// Sorted by path. A worktree that was moved without git's knowledge has its present path.
    pub fn worktrees(&self) -> Result<Vec<Checkout>> {
        let mut worktrees = self.here.worktrees()?;
        if worktrees.iter().any(|worktree| !worktree.root.exists()) {
            let mut places = vec![self.root.join(AGENT_WORKTREES)];
            places.extend(self.location());
            moved::follow(&mut worktrees, &self.root, &places)?;
        }
        worktrees.sort_by(|a, b| a.root.cmp(&b.root));
        Ok(worktrees)
    }

    /// The worktree that a person means by a name, a path, a branch or the start of a name. The
    /// first of these forms that fits any worktree must fit only one.
    pub fn find(&self, name: &str) -> Result<Checkout> {
        ensure!(!name.is_empty(), "a worktree's name cannot be empty");
        let (all, given) = (self.worktrees()?, GivenName::from_here(name));
        let unknown =
            || anyhow!("there is no worktree called {name}; `treefence list` shows them all");
        let (fit, found) = given.among(&all).ok_or_else(unknown)?;
        // The whole name of a removed worktree does not stand for a longer one.
        if fit == Fit::StartOfName && self.has_had(&folder_for(name))? {
            return Err(unknown());
        }
        match found[..] {
            [only] => Ok(only.clone()),
            _ if fit == Fit::Name => bail!(
                "{} worktrees are called {name}; give the path that `treefence list --json` shows",
                found.len()
            ),
            _ => Err(given.ambiguous(found.into_iter().map(name_of))),
        }
    }

    /// Looks up every name before anything is done to one, and gives each worktree once.
    pub fn find_all(&self, names: &[String]) -> Result<Vec<Checkout>> {
        let mut found = Vec::<Checkout>::new();
        for name in names {
            let worktree = self.find(name)?;
            if found.iter().all(|other| other.root != worktree.root) {
                found.push(worktree);
            }
        }
        Ok(found)
    }

    pub(super) fn rescues_folder(&self) -> Result<PathBuf> {
        Ok(self.store()?.join("rescues"))
    }

    pub(super) fn note_removal(&self, worktree: &Checkout) {
        REMOVED.put(self.key_for(&name_of(worktree)), &());
    }

    fn key_for(&self, name: &str) -> String {
        format!("{}/{name}", self.here.repository().display())
    }

    /// Whether a worktree called `name` was removed lately, or has left a rescue.
    fn has_had(&self, name: &str) -> Result<bool> {
        if REMOVED.get::<()>(self.key_for(name)).is_some() {
            return Ok(true);
        }
        let rescues = files::list_if_any(&self.rescues_folder()?)?;
        Ok(rescues.iter().any(|rescue| {
            let id = rescue.file_name();
            id.to_string_lossy().rsplit_once('@').unzip().0 == Some(name)
        }))
    }

    pub(super) fn worktree_at(&self, root: &Path) -> Result<Option<Checkout>> {
        let mut worktrees = self.worktrees()?.into_iter();
        Ok(worktrees.find(|worktree| paths::same(&worktree.root, root)))
    }

    pub(super) fn git_dir_called(&self, name: &Path) -> PathBuf {
        self.here.repository().join("worktrees").join(name)
    }

    /// The folder for new worktrees.
    pub(super) fn location(&self) -> Result<PathBuf> {
        let chosen = self
            .settings
            .worktrees
            .location
            .as_deref()
            .unwrap_or(Path::new(AGENT_WORKTREES));
        let repo = self.root.file_name().unwrap_or_default().to_string_lossy();
        let chosen = chosen.to_string_lossy().replace("{repo}", &repo);
        let chosen = expand_home(chosen).context("there is no home folder")?;
        let location = path_clean::clean(self.root.join(chosen));
        // A cloned repository could bring a link that sends checkouts, and later removals,
        // anywhere.
        let mut inside = location
            .ancestors()
            .take_while(|step| step.starts_with(&self.root));
        if let Some(link) = inside.find(|step| step.is_symlink()) {
            bail!(
                "{} is a symbolic link; make it a folder, or set `location` under [worktrees]",
                link.display()
            );
        }
        Ok(paths::resolve(&location))
    }

    /// Git in the repository itself, where HEAD is the main checkout's.
    pub(super) fn git(&self) -> Git {
        Git::hookless(&self.root).env("GIT_DIR", self.here.repository())
    }

    /// A commit with the files of `commit` and other `parents`, which decide the base of a merge.
    /// `merge-tree` takes a base only from git 2.40 on.
    pub(super) fn stand_in_for(&self, commit: &str, parents: &[&str]) -> Result<String> {
        let mut git = self.git().args(["commit-tree", "-m", "Stand-in"]);
        for role in ["AUTHOR", "COMMITTER"] {
            git = git
                .env(&format!("GIT_{role}_NAME"), "treefence")
                .env(&format!("GIT_{role}_EMAIL"), "treefence");
        }
        git.args(parents.iter().flat_map(|parent| ["-p", parent]))
            .arg(format!("{commit}^{{tree}}"))
            .text()
    }

    /// Where rescues and other records of the whole project live: in the git dir, to share the life
    /// of the commits.
    pub(super) fn store(&self) -> Result<PathBuf> {
        match &self.here.git {
            Some(git) => Ok(git.common.join("treefence")),
            None => dirs::state().context("there is no home folder"),
        }
    }

    /// The right to create, remove or restore the worktree at `root`. Take it before
    /// [`Self::lock_repository`].
    pub(super) fn lock_worktree(&self, root: &Path) -> Result<FileLock> {
        let folder = self.store()?.join("locks");
        FileLock::acquire(&folder, root.as_os_str().as_encoded_bytes())
            .with_context(|| format!("cannot lock a file in {}", folder.display()))
    }

    /// The right to land work in this checkout. Take it first.
    pub(super) fn lock_landing(&self) -> Result<FileLock> {
        self.lock_worktree(&self.here.root.join(".git"))
    }

    /// The right to change the list of worktrees and their branches. Git trips over a
    /// half-registered neighbour.
    pub(super) fn lock_repository(&self) -> Result<FileLock> {
        self.lock_worktree(&self.here.repository().join("worktrees"))
    }

    /// The right to change the list of rescues. Take it last.
    pub(super) fn lock_rescues(&self) -> Result<FileLock> {
        self.lock_worktree(&self.rescues_folder()?)
    }

    /// Clears the lock file that a killed git has left on a branch that no checkout is on.
    pub(super) fn clear_lock_on_branch(&self, branch: &str) -> Result<()> {
        let lock = format!("refs/heads/{branch}.lock");
        Ok(tree::delete(&self.here.repository().join(lock))?)
    }
}

/// The top of the working copy around `cwd`, if the settings put it under other version control.
fn original_around(cwd: &Path, git: Option<&Checkout>) -> Result<Option<PathBuf>> {
    let root = top_of_project(cwd, git);
    match sound_settings(&root)?.worktrees.commands {
        Some(commands) if commands.are_from_project || git.is_none() => Ok(Some(root)),
        _ => Ok(None),
    }
}

/// The nearest folder with settings of its own, or else the one that the client was started in.
fn top_of_project(cwd: &Path, git: Option<&Checkout>) -> PathBuf {
    for folder in cwd.ancestors() {
        if git.is_some_and(|git| !folder.starts_with(&git.root)) {
            break;
        }
        if fs::symlink_metadata(folder.join(PROJECT_FILE)).is_ok() {
            return folder.into();
        }
    }
    match env::var_os("CLAUDE_PROJECT_DIR").map(|folder| paths::resolve(folder.as_ref())) {
        Some(launched_in) if cwd.starts_with(&launched_in) => launched_in,
        _ => cwd.into(),
    }
}

/// Going on without a part of `[worktrees]` would skip its setup, and delete what it has declared not to be
/// rebuildable.
fn sound_settings(root: &Path) -> Result<Settings> {
    let settings = Settings::load(Some(root));
    match &settings.worktrees_mistake {
        Some(mistake) => bail!("{mistake}"),
        None => Ok(settings),
    }
}
