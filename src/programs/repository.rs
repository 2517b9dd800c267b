//! The repository that a git command acts on, and the commands that make new ones.

use std::path::PathBuf;

use crate::checkout::{Checkout, GitDirs};
use crate::effect::{Access, GitChange, Report};
use crate::machine::{FileKind, Process};
use crate::path::partial::{base_name, dir_name, is_known, join, known_folder, known_start};
use crate::path::to_native;
use crate::programs::git::options::scan;
use crate::sys;

pub struct Repository {
    /// The work tree. It is only partly known if the working directory is.
    pub root: String,
    pub dirs: GitDirs,
}

impl Repository {
    /// Searches as git does, and sees the repositories that the command has made so far.
    pub fn find(process: &mut Process) -> Option<Self> {
        let here = process.files().resolve(".");
        let (root, git_dir) = match process.variable("GIT_DIR").filter(|path| !path.is_empty()) {
            Some(path) => (here, named_git_dir(process, &path)),
            None => search_upwards(process, &here)?,
        };
        let root = match process.variable("GIT_WORK_TREE") {
            Some(path) => process.files().resolve(&path),
            None => root,
        };
        let platform = &process.machine.view.disk.platform;
        if !is_known(&git_dir) || platform.is_remote(&git_dir) {
            return None;
        }
        Some(Self {
            root,
            dirs: GitDirs::from_git_dir(to_native(&git_dir)),
        })
    }

    /// The work tree, as far as it is known.
    pub fn known_root(&self) -> PathBuf {
        to_native(known_start(&self.root))
    }

    pub fn checkout(&self) -> Option<Checkout> {
        let root = to_native(&self.root);
        if sys::path::is_remote(&root) {
            return None;
        }
        Checkout::at(&root).ok().flatten()
    }

    pub fn report(&self, process: &mut Process, change: GitChange) {
        // `git -C "$unknown" config ...` is more likely in another repository than in this one.
        if is_known(&self.root) || matches!(change, GitChange::Checkout { .. }) {
            process.effects().report(Report::Git {
                repository: self.dirs.common.clone(),
                change,
            });
        }
    }
}

/// Tells `process` of a change to whichever repository the command is in.
pub fn report(process: &mut Process, change: GitChange) {
    if let Some(repository) = Repository::find(process) {
        repository.report(process, change);
    }
}

/// The work tree and the git dir of the nearest repository at or above `here`.
fn search_upwards(process: &mut Process, here: &str) -> Option<(String, String)> {
    let mut folder = known_folder(here);
    loop {
        if let Some(git_dir) = git_dir_at(process, &join(folder, ".git")) {
            let root = if is_known(here) { folder } else { here };
            return Some((root.to_owned(), git_dir));
        }
        // A bare repository is its own git dir.
        if folder.ends_with(".git")
            && process.files().kind(&join(folder, "HEAD"), true) == FileKind::File
        {
            return Some((folder.to_owned(), folder.to_owned()));
        }
        let parent = dir_name(folder);
        if parent.len() >= folder.len() || !parent.starts_with('/') {
            return None;
        }
        folder = parent;
    }
}

/// The git dir that `GIT_DIR=path` selects. It need not exist yet.
fn named_git_dir(process: &mut Process, path: &str) -> String {
    git_dir_at(process, path).unwrap_or_else(|| process.files().resolve(path))
}

/// Follows a `.git` folder or file.
fn git_dir_at(process: &mut Process, path: &str) -> Option<String> {
    match process.files().kind(path, true) {
        FileKind::Dir => Some(process.files().resolve(path)),
        FileKind::File => {
            let pointer = process.contents(path)?;
            let target = str::from_utf8(GitDirs::named_by(pointer.as_bytes())?).ok()?;
            Some(process.files().resolve(&join(dir_name(path), target)))
        }
        _ => None,
    }
}

/// `git init` and `git clone`.
pub fn create(process: &mut Process, argv: &[String]) {
    let args = scan(argv, "--bare,--mirror --shared?");
    let folder = match (argv[0].as_str(), &args.operands[..]) {
        ("clone", [_, folder, ..]) | ("init", [folder, ..]) => *folder,
        ("clone", [source]) => base_name(source.trim_end_matches('/').trim_end_matches(".git")),
        _ => ".",
    };
    process.effects().access(Access::Into, folder);
    for path in args.values("--separate-git-dir") {
        process.effects().access(Access::Into, path);
    }
    let dot_git = join(folder, ".git");
    if argv[0] == "init"
        && let Some(path) = process.variable("GIT_DIR")
    {
        // Run again on a worktree's git dir, `init` rewrites the shared config, and may mark it as
        // bare.
        let git_dir = named_git_dir(process, &path);
        if process.machine.view.disk.platform.is_remote(&git_dir) {
            return process.effects().access(Access::Into, &git_dir);
        }
        let dirs = GitDirs::from_git_dir(to_native(&git_dir));
        process
            .effects()
            .access(Access::Into, &dirs.common.to_string_lossy());
    } else if process.files().kind(&dot_git, true) != FileKind::File {
        process.effects().access(
            Access::MakeDir,
            if args.has("--bare") { folder } else { &dot_git },
        );
    } else if ["--separate-git-dir", "--template", "--shared"]
        .iter()
        .any(|name| args.has(name))
    {
        process.change_dir(folder);
        report(process, GitChange::Config("core".into()));
    }
}
