//! The repository that a git command acts on, and the commands that make new ones.

use std::path::PathBuf;

use crate::checkout::{Checkout, GitDirs};
use crate::effect::{Access, GitChange, Report};
use crate::machine::{FileKind, Host};
use crate::path::partial::{UNKNOWN, base_name, dir_name, is_known, join};
use crate::programs::options::scan;

pub struct Repository {
    /// The work tree. It is only partly known if the working directory is.
    pub root: String,
    pub dirs: GitDirs,
}

impl Repository {
    /// Searches as git does, and sees the repositories that the command has made so far.
    pub fn find(host: &mut dyn Host) -> Option<Self> {
        let here = host.resolve(".");
        let (root, git_dir) = match host.variable("GIT_DIR").filter(|path| !path.is_empty()) {
            Some(path) => (
                here,
                git_dir_at(host, &path).unwrap_or_else(|| host.resolve(&path)),
            ),
            None => {
                let known = here.split(UNKNOWN).next().unwrap_or("");
                let mut folder = if is_known(&here) {
                    known
                } else {
                    dir_name(&here[..=known.len()]).trim_end_matches(UNKNOWN)
                };
                loop {
                    if let Some(git_dir) = git_dir_at(host, &join(folder, ".git")) {
                        break (
                            if is_known(&here) {
                                folder.to_owned()
                            } else {
                                here.clone()
                            },
                            git_dir,
                        );
                    }
                    // A bare repository is its own git dir.
                    if folder.ends_with(".git")
                        && host.kind(&join(folder, "HEAD"), true) == FileKind::File
                    {
                        break (folder.to_owned(), folder.to_owned());
                    }
                    folder = Some(dir_name(folder))
                        .filter(|parent| parent.len() < folder.len() && parent.starts_with('/'))?;
                }
            }
        };
        let root = host
            .variable("GIT_WORK_TREE")
            .map_or(root, |path| host.resolve(&path));
        is_known(&git_dir).then(|| Self {
            root,
            dirs: GitDirs::from_git_dir(git_dir.into()),
        })
    }

    /// The work tree, as far as it is known.
    pub fn known_root(&self) -> PathBuf {
        self.root.split(UNKNOWN).next().unwrap_or("").into()
    }

    pub fn checkout(&self) -> Option<Checkout> {
        Checkout::at(self.root.as_ref()).ok().flatten()
    }

    pub fn report(&self, host: &mut dyn Host, change: GitChange) {
        // `git -C "$unknown" config ...` is more likely in another repository than in this one.
        if is_known(&self.root) || matches!(change, GitChange::Checkout { .. }) {
            host.report(Report::Git {
                repository: self.dirs.common.clone(),
                change,
            });
        }
    }
}

/// Tells `host` of a change to whichever repository the command is in.
pub fn report(host: &mut dyn Host, change: GitChange) {
    if let Some(repository) = Repository::find(host) {
        repository.report(host, change);
    }
}

/// Follows a `.git` folder or file.
fn git_dir_at(host: &mut dyn Host, path: &str) -> Option<String> {
    match host.kind(path, true) {
        FileKind::Dir => Some(host.resolve(path)),
        FileKind::File => {
            let pointer = host.contents(path)?;
            let target = str::from_utf8(GitDirs::named_by(pointer.as_bytes())?).ok()?;
            Some(host.resolve(&join(dir_name(path), target)))
        }
        _ => None,
    }
}

/// `git init` and `git clone`.
pub fn create(host: &mut dyn Host, argv: &[String]) {
    let spec = "--separate-git-dir= --bare,--mirror --template= --shared? \
                -b,--branch,--initial-branch,-o,--origin,-u,-c,--config,-j,--jobs,--depth,--reference,--filter,\
                --object-format,--ref-format,--shallow-since=";
    let args = scan(argv, spec);
    let folder = match (argv[0].as_str(), &args.operands[..]) {
        ("clone", [_, folder, ..]) | ("init", [folder, ..]) => *folder,
        ("clone", [source]) => base_name(source.trim_end_matches('/').trim_end_matches(".git")),
        _ => ".",
    };
    host.access(Access::Into, folder);
    args.values("--separate-git-dir")
        .for_each(|path| host.access(Access::Into, path));
    let dot_git = join(folder, ".git");
    if let Some(path) = host.variable("GIT_DIR").filter(|_| argv[0] == "init") {
        // Run again on a worktree's git dir, `init` rewrites the shared config, and may mark it as bare.
        let dirs = GitDirs::from_git_dir(
            git_dir_at(host, &path)
                .unwrap_or_else(|| host.resolve(&path))
                .into(),
        );
        host.access(Access::Into, &dirs.common.to_string_lossy());
    } else if host.kind(&dot_git, true) != FileKind::File {
        host.access(
            Access::MakeDir,
            if args.has("--bare") { folder } else { &dot_git },
        );
    } else if ["--separate-git-dir", "--template", "--shared"]
        .iter()
        .any(|name| args.has(name))
    {
        host.change_dir(folder);
        report(host, GitChange::Config("core".into()));
    }
}
