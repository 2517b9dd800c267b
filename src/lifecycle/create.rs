//! Making a worktree, or handing out again the one that has the name.
//!
//! The lock says "creating" from the first step to the last, and the origin is recorded once the
//! files are checked out. The next try reads from these two how far a killed one came.

use std::collections::BTreeSet;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::{fs, thread};

use anyhow::{Context, Result, bail, ensure};

use super::base::{self, Base};
use super::furnish::{add_submodules, furnish};
use super::include::included_files;
use super::lock::{self, Lock};
use super::name::{Name, branch_for};
use super::origin::{Origin, is_for_agents};
use super::project::Project;
use super::remove::{self, Removal};
use super::remover::{self, Remover};
use super::tree::{self, fingerprint};
use super::work::{LooseFiles, Mainline, Scrutiny, Work, commits};
use super::{commands, interrupted, moved, occupants};
use crate::checkout::{Checkout, copies, records};
use crate::git::{self, Git};
use crate::log::{self, Outcome, Record};
use crate::processes::WorkingFolders;
use crate::protocol::Caller;
use crate::settings::claude::ClaudeSettings;
use crate::{files, memory};

/// Returns the path of the worktree called `name`, ready for `caller` to work in. `tell` gets
/// what the person should hear.
pub fn create(
    project: &Project,
    name: &str,
    caller: &Caller,
    tell: &(dyn Fn(String) + Sync),
) -> Result<PathBuf> {
    let name = Name::parse(name)?;
    let root = project.location()?.join(name.folder());
    ensure!(
        !root.is_symlink(),
        "{} is a symbolic link; remove it or choose another name",
        root.display()
    );
    let _lock = project.lock_worktree(&root)?;
    let settings = ClaudeSettings::of_session(&project.root);
    let creation = Creation {
        project,
        branch: branch_for(&name.folder()),
        name,
        root,
        settings,
        caller,
        tell,
    };
    creation.run()?;
    Ok(creation.root)
}

struct Creation<'a> {
    project: &'a Project,
    name: Name<'a>,
    root: PathBuf,
    branch: String,
    settings: ClaudeSettings,
    caller: &'a Caller,
    tell: &'a (dyn Fn(String) + Sync),
}

/// What there is of the worktree's branch.
#[derive(PartialEq, Eq)]
enum Branch {
    Absent,
    /// It has no commit of its own left to lose.
    Merged,
    Unmerged,
}

impl Creation<'_> {
    fn run(&self) -> Result<()> {
        let Some(worktree) = self.project.worktree_at(&self.root)? else {
            return self.start_afresh();
        };
        if remove::is_unfinished(&worktree)? {
            ensure!(
                !remover::is_replaced(&worktree)?,
                "{} has been replaced by something else; move it away or choose another name",
                self.root.display()
            );
            remove::undo_creation(self.project, &worktree)?;
            return self.start_afresh();
        }
        if !tree::exists(&self.root)? {
            let successor = Remover::Successor(Some(self.caller));
            return match remove::remove_locked(self.project, &worktree, successor)? {
                Removal::Kept { reason } => bail!("{} is gone, but {reason}", self.root.display()),
                Removal::Removed(_) => self.start_afresh(),
            };
        }
        if matches!(Lock::of(&worktree)?, Some(Lock::Creating(_))) {
            interrupted::clear_lock_files(&worktree)?;
            // Somebody may have worked here since, so nothing is recorded as furnished.
            self.furnish(&worktree, &self.included()?)?;
            return self.hand_over(&worktree);
        }
        self.reuse(&worktree)
    }

    fn start_afresh(&self) -> Result<()> {
        if self.project.here.git.is_some() {
            interrupted::clear_registrations(self.project)?;
        }
        ensure!(
            files::list_if_any(&self.root)?.is_empty(),
            "{} exists and is not a worktree of this project; move it away or choose another name",
            self.root.display()
        );
        let (worktree, origin) = match self.project.here.git {
            Some(_) => self.register()?,
            None => (self.register_copy()?, Origin::default()),
        };
        let made = self.fill(&worktree, origin);
        if made.is_err()
            && let Err(error) = remove::undo_creation(self.project, &worktree)
        {
            tracing::warn!(%error, "the next try will clear the unfinished worktree");
        }
        made
    }

    /// Adds the worktree to git's list without its files, which many creations can then check out
    /// side by side.
    fn register(&self) -> Result<(Checkout, Origin)> {
        let project = self.project;
        let _lock = project.lock_repository()?;
        project.clear_lock_on_branch(&self.branch)?;
        self.hide_from_main()?;
        let base = self.base()?;
        let add = project
            .git()
            .args(["worktree", "add", "--quiet", "--no-checkout"])
            .args(["--lock", "--reason", &lock::creating_reason()])
            .arg(&self.root);
        let add = match self.branch_against(&base)? {
            // Unlike `-B`, this fails if the branch exists after all.
            Branch::Absent => add.args(["--no-track", "-b", &self.branch, &base.commit]),
            Branch::Merged => add.args(["--no-track", "-B", &self.branch, &base.commit]),
            Branch::Unmerged => add.arg(&self.branch),
        };
        add.run()?;
        let worktree = Checkout::at(&self.root)?.context("git did not create the worktree")?;
        let origin = Origin {
            fetched: base.is_pull_request.then_some(base.commit),
            ..Origin::default()
        };
        Ok((worktree, origin))
    }

    fn base(&self) -> Result<Base> {
        let base = base::choose(self.project, &self.name, &self.settings)?;
        if let Some(doubt) = &base.doubt {
            (self.tell)(format!(
                "The base of {} may be out of date: {doubt}.",
                self.name.as_str()
            ));
        }
        Ok(base)
    }

    /// Keeps a worktree inside the main checkout out of its `git status`.
    fn hide_from_main(&self) -> Result<()> {
        let project = self.project;
        let Ok(inside) = self.root.strip_prefix(&project.root) else {
            return Ok(());
        };
        let hidden = inside
            .parent()
            .filter(|folder| *folder != "")
            .unwrap_or(inside);
        let pattern = format!("{}/", hidden.display());
        git::exclude(&project.root, project.here.repository(), &pattern)
    }

    fn register_copy(&self) -> Result<Checkout> {
        fs::create_dir_all(self.root.parent().unwrap_or(Path::new("/")))?;
        let copy = Checkout {
            root: self.root.clone(),
            ..self.project.here.clone()
        };
        tree::delete(&records::folder(&copy)?)?;
        lock::set(&copy, &lock::creating_reason())?;
        Ok(copies::add(&self.root, &self.project.root)?.into())
    }

    fn branch_against(&self, base: &Base) -> Result<Branch> {
        let reference = format!("refs/heads/{}", self.branch);
        let Some(tip) = self.project.git().resolve(&reference)? else {
            return Ok(Branch::Absent);
        };
        let is_merged = commits::are_all_merged(self.project, &self.branch, &base.commit)?
            || Mainline::of(self.project)?.has_changes_of(&tip)?;
        Ok(if is_merged {
            Branch::Merged
        } else {
            Branch::Unmerged
        })
    }

    fn check_out(&self, worktree: &Checkout) -> Result<()> {
        if worktree.git.is_none() {
            commands::run(
                &commands::for_copies(self.project)?.create,
                &self.project.root,
                worktree,
            )?;
            ensure!(
                self.root.is_dir(),
                "the `create` command did not make {}",
                self.root.display()
            );
            return Ok(());
        }
        let sparse_paths = self.settings.list("/worktree/sparsePaths");
        if !sparse_paths.is_empty() {
            // The first sparse worktree turns on an extension in the shared config.
            let _lock = self.project.lock_repository()?;
            Git::hookless(&self.root)
                .args(["sparse-checkout", "set", "--cone", "--"])
                .args(sparse_paths)
                .run()?;
        }
        Git::hookless(&self.root)
            .args([
                "read-tree",
                "--reset",
                "-u",
                "--no-recurse-submodules",
                "HEAD",
            ])
            .run()
    }

    fn fill(&self, worktree: &Checkout, mut origin: Origin) -> Result<()> {
        // Searching a large main checkout takes a good part of the time of a checkout.
        let included = thread::scope(|scope| {
            let search = scope.spawn(|| self.included());
            self.check_out(worktree)?;
            search.join().unwrap_or_else(|panic| resume_unwind(panic))
        })?;
        origin.save(worktree)?;
        self.furnish(worktree, &included)?;
        let mut furnished = BTreeSet::from_iter(included);
        if worktree.git.is_some() && !self.project.settings.worktrees.setup.is_empty() {
            let made = LooseFiles::survey(self.project, worktree, Scrutiny::Quick)?;
            furnished.extend(made.changed.into_iter().chain(made.ignored));
        }
        for path in furnished {
            origin
                .furnished
                .extend(tree::entry(&self.root, &path)?.map(|file| fingerprint(&path, &file)));
        }
        origin.save(worktree)?;
        self.hand_over(worktree)
    }

    fn furnish(&self, worktree: &Checkout, included: &[PathBuf]) -> Result<()> {
        let linked = self.settings.list("/worktree/symlinkDirectories");
        furnish(self.project, worktree, &linked, included)
    }

    fn included(&self) -> Result<Vec<PathBuf>> {
        match (&self.project.here.main, &self.project.here.git) {
            (Some(main), Some(_)) => included_files(main),
            _ => Ok(Vec::new()),
        }
    }

    fn hand_over(&self, worktree: &Checkout) -> Result<()> {
        lock::hand_to_client(worktree, self.name.as_str())?;
        let record = Record::new(Outcome::Created, Some(self.caller), Some(worktree));
        log::append(&self.project.settings, &record);
        Ok(())
    }

    fn reuse(&self, worktree: &Checkout) -> Result<()> {
        moved::repair(worktree)?;
        ensure!(
            worktree.git.is_none()
                || Checkout::at(&self.root)?.is_some_and(|found| found.git == worktree.git),
            "{} has lost its link to the repository; `treefence remove {}` rescues its files",
            self.root.display(),
            self.name.folder()
        );
        if is_for_agents(worktree)
            && occupants::user_of(worktree, &WorkingFolders::now()?)?.is_none()
        {
            if worktree.branch().as_ref() == Some(&self.branch)
                && self.name.pull_request().is_none()
            {
                self.catch_up(worktree)?;
            }
            memory::refresh(worktree)?;
        }
        if Lock::of(worktree)?.is_none_or(|lock| lock.is_dead()) {
            lock::hand_to_client(worktree, self.name.as_str())?;
        }
        Ok(())
    }

    /// Moves a worktree that holds nothing of its own to the commit that a new one would start
    /// from.
    fn catch_up(&self, worktree: &Checkout) -> Result<()> {
        let lock = self.project.lock_repository()?;
        let base = self.base()?;
        if !Work::of(self.project, worktree)?.is_empty()
            || self.branch_against(&base)? == Branch::Unmerged
        {
            return Ok(());
        }
        let switched = Git::hookless(&self.root)
            .args(["checkout", "--quiet", "--no-overwrite-ignore"])
            .args(["--no-recurse-submodules", "--no-track"])
            .args(["-B", &self.branch, &base.commit])
            .run();
        drop(lock);
        match (switched, &worktree.main) {
            // Git refuses if an ignored file is in the way.
            (Err(error), _) => tracing::warn!(%error, "the worktree stays at its old commit"),
            (Ok(()), Some(main)) => add_submodules(main, worktree),
            (Ok(()), None) => {}
        }
        Ok(())
    }
}
