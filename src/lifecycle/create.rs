//! Making a worktree, or handing out again the one that has the name.
//!
//! The lock says "creating" from the first step to the last, and the origin is recorded once the files are checked out.
//! The next try reads from these two how far a killed one came.

use std::collections::BTreeSet;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};

use super::base::{self, Base};
use super::furnish::{add_submodules, furnish};
use super::include::included_files;
use super::lock::{self, Lock};
use super::loose_files::LooseFiles;
use super::merged::Mainline;
use super::name::{Name, branch_for};
use super::origin::{Origin, fingerprint, is_for_agents};
use super::processes::WorkingFolders;
use super::project::Project;
use super::remove::{self, Remover};
use super::work::Work;
use super::{commands, commits, occupants, tree};
use crate::checkout::{Checkout, GitDirs, copies, records};
use crate::git::{self, Git};
use crate::journal::{Outcome, Record, log};
use crate::protocol::Caller;
use crate::settings::claude::ClaudeSettings;
use crate::{files, memory};

/// Returns the path of the worktree called `name`, ready for `caller` to work in.
pub fn create(project: &Project, name: &str, caller: &Caller) -> Result<PathBuf> {
    let name = Name::parse(name)?;
    let root = project.location()?.join(name.folder());
    ensure!(
        !root.is_symlink(),
        "{} is a symbolic link; remove it or choose another name",
        root.display()
    );
    let _lock = project.lock_worktree(&root)?;
    let settings = ClaudeSettings::load(Some(&project.root));
    let creation = Creation {
        project,
        branch: branch_for(&name.folder()),
        name,
        root,
        settings,
        caller,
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
}

impl Creation<'_> {
    fn run(&self) -> Result<()> {
        let Some(worktree) = self.project.worktree_at(&self.root) else {
            return self.start_afresh();
        };
        if remove::is_stillborn(&worktree)? {
            remove::discard(self.project, &worktree)?;
        } else if !self.root.exists() {
            remove::remove_locked(self.project, &worktree, Remover::Successor(self.caller))?;
        } else if matches!(Lock::of(&worktree)?, Some(Lock::Creating(_))) {
            // Somebody may have worked here since, so nothing is recorded as furniture.
            furnish(self.project, &worktree, &self.settings, &self.included()?)?;
            return self.hand_over(&worktree);
        } else {
            return self.reuse(&worktree);
        }
        self.start_afresh()
    }

    fn start_afresh(&self) -> Result<()> {
        ensure!(
            files::optional(fs::read_dir(&self.root))?
                .is_none_or(|mut entries| entries.next().is_none()),
            "{} exists and is not a worktree of this project; move it away or choose another name",
            self.root.display()
        );
        remove::empty_trash(&self.root)?;
        let (worktree, base) = match self.project.here.git {
            Some(_) => self
                .register()
                .map(|(worktree, base)| (worktree, Some(base)))?,
            None => (self.register_copy()?, None),
        };
        let fetched = base
            .filter(|base| base.is_pull_request)
            .map(|base| base.commit);
        let made = self.fill(
            &worktree,
            Origin {
                fetched,
                ..Origin::default()
            },
        );
        if made.is_err()
            && let Err(error) = remove::discard(self.project, &worktree)
        {
            tracing::warn!(%error, "the next try will clear the unfinished worktree");
        }
        made
    }

    /// Adds the worktree to git's list without its files, which many creations can then check out side by side.
    fn register(&self) -> Result<(Checkout, Base)> {
        let project = self.project;
        let _lock = project.lock_repository()?;
        self.clear_torn_registration()?;
        if let Some(location) = self
            .root
            .parent()
            .and_then(|folder| folder.strip_prefix(&project.root).ok())
        {
            let is_the_top = location.as_os_str().is_empty();
            let hidden = if is_the_top {
                self.name.folder()
            } else {
                location.display().to_string()
            };
            git::exclude(
                &project.root,
                project.here.repository(),
                &format!("{hidden}/"),
            )?;
        }
        let base = base::choose(project, &self.name, &self.settings)?;
        let add = project.git().args([
            "worktree",
            "add",
            "--quiet",
            "--no-checkout",
            "--lock",
            "--reason",
        ]);
        let add = add.arg(lock::creating_reason());
        if self.may_move_branch(&base)? {
            add.args(["--no-track", "-B", &self.branch])
                .arg(&self.root)
                .arg(&base.commit)
                .run()?;
        } else {
            add.arg(&self.root).arg(&self.branch).run()?;
        }
        Ok((
            Checkout::at(&self.root)?.context("git did not create the worktree")?,
            base,
        ))
    }

    /// Clears what a git that was killed within `worktree add` leaves in the way.
    fn clear_torn_registration(&self) -> Result<()> {
        let common = self.project.here.repository();
        for git_dir in fs::read_dir(common.join("worktrees"))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
        {
            let lock =
                files::read_text(&git_dir.join("locked")).map(|reason| Lock::parse(reason.trim()));
            // Git writes `commondir` last, and while it is empty no other worktree can be added.
            let is_whole = fs::metadata(git_dir.join("commondir")).is_ok_and(|file| file.len() > 0);
            if !is_whole && matches!(lock, Ok(Lock::Creating(holder)) if !holder.is_alive()) {
                let dirs = GitDirs {
                    own: git_dir,
                    common: common.to_path_buf(),
                };
                dirs.registered_root()
                    .map(|root| tree::delete(&root.join(".git")))
                    .transpose()?;
                tree::delete(&dirs.own)?;
            }
        }
        Ok(tree::delete(
            &common.join(format!("refs/heads/{}.lock", self.branch)),
        )?)
    }

    fn register_copy(&self) -> Result<Checkout> {
        fs::create_dir_all(self.root.parent().unwrap_or(Path::new("/")))?;
        let copy = Checkout {
            root: self.root.clone(),
            ..self.project.here.clone()
        };
        tree::delete(&records::folder(&copy)?)?;
        lock::set(&copy, &lock::creating_reason())?;
        copies::add(&self.root, &self.project.root)
    }

    /// Whether the branch is new, or has no commits of its own left to lose.
    fn may_move_branch(&self, base: &Base) -> Result<bool> {
        let Some(tip) = self
            .project
            .git()
            .object(&format!("refs/heads/{}", self.branch))
        else {
            return Ok(true);
        };
        let mainline = Mainline::of(self.project);
        Ok(
            commits::are_all_merged(self.project, &self.branch, &base.commit)?
                || mainline.has_changes_of(&tip)?,
        )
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
        furnish(self.project, worktree, &self.settings, &included)?;
        let mut furniture = BTreeSet::from_iter(included);
        if worktree.git.is_some() && !self.project.settings.worktrees.setup.is_empty() {
            furniture.extend(LooseFiles::survey(self.project, worktree)?.untracked);
        }
        for path in furniture {
            origin
                .furnished
                .extend(tree::entry(&self.root, &path)?.map(|file| fingerprint(&path, &file)));
        }
        origin.save(worktree)?;
        self.hand_over(worktree)
    }

    fn included(&self) -> Result<Vec<PathBuf>> {
        let here = &self.project.here;
        here.main
            .as_deref()
            .filter(|_| here.git.is_some())
            .map_or(Ok(Vec::new()), included_files)
    }

    fn hand_over(&self, worktree: &Checkout) -> Result<()> {
        lock::hand_to_client(worktree, self.name.as_str())?;
        let record = Record::new(Outcome::Created, Some(self.caller), Some(worktree));
        log::append(&self.project.settings, &record);
        Ok(())
    }

    fn reuse(&self, worktree: &Checkout) -> Result<()> {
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

    /// Moves a worktree that holds nothing of its own to the commit that a new one would start from.
    fn catch_up(&self, worktree: &Checkout) -> Result<()> {
        let lock = self.project.lock_repository()?;
        let base = base::choose(self.project, &self.name, &self.settings)?;
        if Work::in_worktree(self.project, worktree, &Mainline::of(self.project))?.is_some()
            || !self.may_move_branch(&base)?
        {
            return Ok(());
        }
        // Git refuses if an ignored file is in the way, and the worktree then stays as it is.
        let switch = [
            "checkout",
            "--quiet",
            "--no-overwrite-ignore",
            "--no-recurse-submodules",
            "--no-track",
            "-B",
        ];
        let has_moved = Git::hookless(&self.root)
            .args(switch)
            .args([&self.branch, &base.commit])
            .succeeds();
        drop(lock);
        if let Some(main) = worktree.main.as_ref().filter(|_| has_moved) {
            add_submodules(main, worktree);
        }
        Ok(())
    }
}
