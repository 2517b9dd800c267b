//! A worktree's uncommitted work, as `diff` shows it and `land` commits it.
//!
//! It is what `git add -A` would stage, less memory, the files that the worktree was furnished with,
//! and new files that hold secrets.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::project::Project;
use super::tree;
use super::work::{LooseFiles, Scrutiny};
use crate::checkout::{Checkout, GitDirs, name_of};
use crate::git::{self, Git};

const SSH_KEYS: [&str; 4] = ["id_dsa", "id_ecdsa", "id_ed25519", "id_rsa"];
/// The endings of `.env` files that are meant to be committed.
const PUBLIC_ENDINGS: [&str; 6] = ["defaults", "dist", "example", "sample", "template", "test"];
const MOST_NAMED: usize = 10;

pub struct LooseWork {
    staged: BTreeSet<PathBuf>,
    deleted: Vec<PathBuf>,
    edited: Vec<PathBuf>,
    pub new: Vec<PathBuf>,
    /// The work that a commit would not hold, such as edits inside a submodule.
    left_out: Vec<PathBuf>,
}

impl LooseWork {
    pub fn of(project: &Project, worktree: &Checkout) -> Result<Self> {
        let git_dir = &git_dirs(worktree)?.own;
        let mut rest = LooseFiles::survey(project, worktree, Scrutiny::Quick)?.changed;
        let git = || Git::in_tree(&worktree.root, git_dir);
        let changed = Vec::from_iter(rest.iter().cloned());
        let ask = |args: &[&str]| git().args(args).arg("-z").narrowed_to(&changed).paths();
        let staged = ask(&[
            "diff-index",
            "--cached",
            "--name-only",
            "--ita-invisible-in-index",
            "HEAD",
        ])?;
        let staged = BTreeSet::from_iter(staged);
        let mut deleted = ask(&["diff-files", "--name-only", "--diff-filter=D"])?;
        let mut edited = ask(&["ls-files", "--modified"])?;
        let mut new = ask(&["ls-files", "--others", "--exclude-standard"])?;
        // `git add -N` makes a file look tracked, though nobody has chosen to commit it.
        let intended = ask(&["diff-files", "--name-only", "--diff-filter=A"])?;
        edited.retain(|path| !intended.contains(path));
        new.extend(intended);
        let is_moved = |path: &Path| {
            let mut olds = deleted.iter().chain(&staged);
            olds.any(|old| old.file_name() == path.file_name() && was_committed_as(git, path, old))
        };
        new.retain(|path| {
            can_be_committed(worktree, path) && (!holds_secrets(path) || is_moved(path))
        });
        for paths in [&mut deleted, &mut edited, &mut new] {
            paths.retain(|path| rest.remove(path));
        }
        let left_out = rest
            .difference(&staged)
            .map(|path| repository_or_file(worktree, path));
        Ok(Self {
            left_out: Vec::from_iter(BTreeSet::from_iter(left_out)),
            staged,
            deleted,
            edited,
            new,
        })
    }

    pub fn replaces_staged_versions(&self) -> bool {
        let mut unstaged = self.deleted.iter().chain(&self.edited);
        unstaged.any(|path| self.staged.contains(path))
    }

    pub fn stage(&self, git: impl Fn() -> Git) -> Result<()> {
        let written = [&self.edited[..], &self.new].concat();
        for (option, paths) in [("--force-remove", &self.deleted), ("--add", &written)] {
            if !paths.is_empty() {
                let update = git().args(["update-index", option, "--replace", "-z", "--stdin"]);
                update.stdin_paths(paths)?.run()?;
            }
        }
        Ok(())
    }

    pub fn left_out_notice(&self) -> Option<String> {
        if self.left_out.is_empty() {
            return None;
        }
        Some(format!(
            "left out until you commit them yourself: {}",
            some_of(&self.left_out)
        ))
    }
}

/// A repository inside the worktree stands for all its files.
fn repository_or_file(worktree: &Checkout, path: &Path) -> PathBuf {
    let is_repository =
        |folder: &&Path| *folder != "" && worktree.root.join(folder).join(".git").exists();
    path.ancestors().find(is_repository).unwrap_or(path).into()
}

fn can_be_committed(worktree: &Checkout, path: &Path) -> bool {
    let file = worktree.root.join(path);
    let is_readable = file.is_symlink() || File::open(file).is_ok();
    // The main checkout may ignore its own copy by a rule that is not committed.
    let is_private_in_main = worktree.main.as_ref().is_some_and(|main| {
        tree::may_exist(&main.join(path))
            && git::ignores(main, &path.to_string_lossy()).unwrap_or(true)
    });
    is_readable && !is_private_in_main
}

/// Whether the file at `path` is known to hold what HEAD has at `old`.
fn was_committed_as(git: impl Fn() -> Git, path: &Path, old: &Path) -> bool {
    let old = git().resolve(&format!("HEAD:{}", old.display()));
    let new = git().args(["hash-object", "--"]).arg(path).text();
    matches!((old, new), (Ok(Some(old)), Ok(new)) if old == new)
}

fn holds_secrets(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let ending = name.rsplit('.').next().unwrap_or("");
    let is_env_file =
        name == ".env" || name.starts_with(".env.") && !PUBLIC_ENDINGS.contains(&ending);
    is_env_file || SSH_KEYS.contains(&&*name)
}

/// The first few of `paths`, in words.
pub fn some_of(paths: &[PathBuf]) -> String {
    let named = paths
        .iter()
        .take(MOST_NAMED)
        .map(|path| path.display().to_string());
    let mut text = Vec::from_iter(named).join(", ");
    if paths.len() > MOST_NAMED {
        text += &format!(" and {} more", paths.len() - MOST_NAMED);
    }
    text
}

/// The git dirs of a worktree that git can compare and merge.
pub fn git_dirs(worktree: &Checkout) -> Result<&GitDirs> {
    let name = name_of(worktree);
    ensure!(
        tree::exists(&worktree.root)?,
        "the folder of {name} is gone; `treefence remove` rescues what git still has of it"
    );
    let dirs = worktree.git.as_ref();
    dirs.with_context(|| format!("{name} is not a git worktree; use its own version control"))
}
