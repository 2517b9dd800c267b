//! One change outside the worktree, and how it is put to the policy and to a person.

use std::path::{Path, PathBuf};

use crate::checkout::Checkout;
use crate::effect::{Access, Action, Effect, GitChange, Report, StashChange, TreeAfter};
use crate::fence::effects::{git_effect, touch};
use crate::guard::Judge;
use crate::text;

pub struct Change {
    pub subject: Subject,
    /// A shell command.
    pub undo: Option<String>,
}

pub enum Subject {
    File(PathBuf),
    /// A folder that lost an entry.
    Entries(PathBuf),
    /// A `.git` file or folder that is gone.
    DotGit(PathBuf),
    /// The main checkout is on another branch or commit.
    Head(Move),
    Branch(String, Move),
    /// What is staged in this checkout.
    Index(PathBuf),
    Stash {
        branch: String,
        message: String,
    },
    Config(String, GitChange),
}

pub struct Move {
    /// The checkout that is on the branch.
    pub holder: PathBuf,
    /// `None` if the branch was deleted.
    pub to: Option<String>,
    /// The message in the holder's reflog. There is none if git ran in another checkout.
    pub message: Option<String>,
}

impl Change {
    pub(super) fn new(subject: Subject, undo: Option<String>) -> Self {
        Self { subject, undo }
    }
}

impl Subject {
    /// Whether the guard would have refused a command that spelled this change out.
    pub fn is_refused(&self, judge: &mut Judge, worktree: &Checkout) -> bool {
        let git = |change| git_effect(worktree.repository(), change);
        let effect = match self {
            // Without it, git in this folder works on the main checkout.
            Self::DotGit(path) if path.parent() == Some(&worktree.root) => return true,
            Self::File(path) | Self::DotGit(path) => touch(Access::Entry, path),
            Self::Entries(folder) => touch(Access::Into, folder),
            Self::Head(Move { holder: root, .. }) | Self::Index(root) => git(GitChange::Checkout {
                root: root.clone(),
                git_dir: worktree.repository().into(),
                leaves: TreeAfter::Same,
            }),
            Self::Branch(branch, _) | Self::Stash { branch, .. } => {
                git(GitChange::Branch(Some(branch.clone())))
            }
            Self::Config(_, change) => git(change.clone()),
        };
        judge.cause(&effect).is_some()
    }

    /// Whether a command's effect accounts for this change to git's state.
    pub fn follows_from(&self, effect: &Effect, repository: &Path) -> bool {
        let Action::Report(Report::Git {
            repository: other,
            change,
        }) = &effect.action
        else {
            return false;
        };
        if other != repository {
            return false;
        }
        match (self, change) {
            (Self::Head(moved) | Self::Branch(_, moved), GitChange::Checkout { root, .. }) => {
                *root == moved.holder && moved.message.is_some()
            }
            (Self::Index(holder), GitChange::Checkout { root, .. }) => root == holder,
            (Self::Branch(name, _), GitChange::Branch(wanted)) => {
                wanted.as_ref().is_none_or(|wanted| wanted == name)
            }
            (Self::Stash { .. }, GitChange::Stash(change)) => {
                !matches!(change, StashChange::Push { .. } | StashChange::Apply(_))
            }
            (Self::Config(key, _), GitChange::Config(wanted)) => {
                key.to_lowercase().starts_with(&wanted.to_lowercase())
            }
            (Self::Config(_, own), _) => own == change,
            (Self::File(path), GitChange::InstallHooks) => {
                path.starts_with(repository.join("hooks"))
            }
            _ => false,
        }
    }

    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::File(path) | Self::Entries(path) | Self::DotGit(path) => Some(path),
            _ => None,
        }
    }

    /// What the log records.
    pub fn path(&self, repository: &Path) -> PathBuf {
        match self {
            Self::File(path) | Self::DotGit(path) => path.clone(),
            Self::Entries(folder) => folder.join(""),
            Self::Head(_) => repository.join("HEAD"),
            Self::Branch(name, _) => repository.join("refs/heads").join(name),
            Self::Index(_) => repository.join("index"),
            Self::Stash { .. } => repository.join("refs/stash"),
            Self::Config(..) => repository.join("config"),
        }
    }

    pub fn describe(&self, main: &Path) -> String {
        let short = |path: &Path| {
            path.strip_prefix(main)
                .unwrap_or(path)
                .display()
                .to_string()
        };
        match self {
            Self::File(path) => short(path),
            Self::Entries(folder) => {
                let folder = Path::new(".").join(short(folder));
                format!("the entries of {}", folder.display())
            }
            Self::DotGit(path) => format!("{} (deleted)", short(path)),
            Self::Head(_) => "HEAD".into(),
            Self::Branch(name, Move { to: None, .. }) => format!("the branch {name} (deleted)"),
            Self::Branch(name, _) => format!("the branch {name}"),
            Self::Index(_) => "what is staged".into(),
            Self::Stash { message, .. } => format!("the stash entry \"{message}\" (dropped)"),
            Self::Config(key, _) => format!("git's setting {key}"),
        }
    }
}

/// A shell command that runs git in `folder`.
pub(super) fn git_command(folder: &Path, args: &[&str]) -> String {
    format!(
        "git -C {} {}",
        text::quoted(folder),
        shell_words::join(args)
    )
}
