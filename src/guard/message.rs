//! The text of a refusal: what was refused, why, and what the agent should do instead.

use std::path::{Path, PathBuf};

use super::cause::{Cause, Violation};
use super::isolation::{Isolation, Standing};
use super::{implied, signals};
use crate::checkout::{AGENT_WORKTREES, Place, paths};
use crate::effect::{Access, Span, Target};
use crate::path::partial;
use crate::{secrets, sys, text};

const LONGEST_QUOTE: usize = 160;

impl Violation {
    /// What is wrong, in one sentence. `command` is the text that the origin refers to; empty for a
    /// file tool.
    pub fn finding(&self, command: &str) -> String {
        let quote = |source: &str, span: &Span| {
            let piece = partial::show(secrets::mask_part(source, span.clone()).trim());
            format!("`{}`", text::inert(&text::cut(&piece, LONGEST_QUOTE)))
        };
        let span = &self.origin.span;
        let subject = match &self.origin.inner {
            _ if command.get(span.clone()).is_none_or(str::is_empty) => "This call".to_owned(),
            Some((source, inner)) => {
                format!("{}, run by {},", quote(source, inner), quote(command, span))
            }
            None if matches!(self.cause, Cause::Unparsed { .. }) => "This call".to_owned(),
            None => quote(command, span),
        };
        format!("{subject} {}.", self.cause.predicate())
    }

    /// What the agent should do now.
    pub fn remedy(&self, isolation: Option<&Isolation>) -> String {
        let (worktree, standing) = match (isolation, &self.cause) {
            (None, _) | (_, Cause::Private(_)) => return self.cause.remedy(Path::new("")),
            (Some(isolation), _) => (&isolation.worktree, &isolation.standing),
        };
        let (root, remedy) = (&worktree.root, self.cause.remedy(&worktree.root));
        match standing {
            Standing::AtHome => format!("Your worktree is {}. {remedy}", shown(root)),
            Standing::Visiting => format!(
                "You are standing in the worktree {}. To work in the main checkout, start the \
                 command with `cd {} &&`.",
                shown(root),
                text::quoted(worktree.project())
            ),
            Standing::Strayed(cwd) => format!(
                "Your shell has left your worktree and is in {}. Go back with `cd {}`. {remedy}",
                shown(cwd),
                text::quoted(root)
            ),
            Standing::Missing => "You are defined with `isolation: worktree`, but were started in \
                the main checkout. Get a worktree through EnterWorktree, or stop and report this."
                .to_owned(),
            Standing::Lost => format!(
                "Your worktree {} no longer exists, or has no .git, so your work would land in somebody else's \
                 checkout. Stop and report this: the task needs a new isolated agent, or a new \
                 worktree through EnterWorktree.",
                shown(root)
            ),
        }
    }
}

impl Cause {
    pub fn predicate(&self) -> String {
        match self {
            Self::Touch { target, place } => touch(target, place),
            Self::Implied { how, target, place } => {
                implied::predicate(how, &shown(&target.path), &whose(place), shown)
            }
            Self::SharedFolder(folder) => {
                format!(
                    "would empty or reinstall {}, which all checkouts share",
                    shown(folder)
                )
            }
            Self::Protected(path) => {
                format!(
                    "would change {}, which treefence's settings protect",
                    shown(path)
                )
            }
            Self::Treefence(Some(path)) => {
                format!("would change {}, which is treefence's own", shown(path))
            }
            Self::Treefence(None) => {
                "would change treefence's set-up or other agents' worktrees".into()
            }
            Self::OthersWorktree(Some(root)) => {
                format!("would land or remove {}, which is not yours", shown(root))
            }
            Self::OthersWorktree(None) => {
                "names no worktree that treefence can find before it runs".into()
            }
            Self::Checkout(place) => format!("would make git change {}", whose(place)),
            Self::Branch { name, holder } => {
                format!(
                    "would change the branch {}, which is checked out in {}",
                    text::inert(name),
                    shown(holder)
                )
            }
            Self::Stash {
                branch,
                after_idle_push,
            } => format!(
                "would take a stash entry of the branch {}, which is checked out elsewhere: all \
                 checkouts share one stash{}",
                text::inert(branch),
                if *after_idle_push {
                    ", and your `git stash` has nothing to save"
                } else {
                    ""
                }
            ),
            Self::Config(key) => {
                format!(
                    "would change {} in the git config that all checkouts share",
                    harmless(key)
                )
            }
            Self::Hooks => "would change the git hooks that all checkouts share".into(),
            Self::Truncate => {
                "would make the repository shallow or partial for all checkouts".into()
            }
            Self::Signal { id, place, .. } => {
                format!("would signal process {id}, which runs in {}", whose(place))
            }
            Self::Prune(root) => {
                format!(
                    "would make git forget the worktree {}, which is not yours",
                    shown(root)
                )
            }
            Self::Unparsed { path, problem } => {
                format!(
                    "cannot be parsed ({problem}), and it names {}, which is not yours to change",
                    shown(path)
                )
            }
            Self::Private(path) => format!(
                "would read {}, which is private to the main agent",
                shown(path)
            ),
            Self::Failure(error) => format!("cannot be checked: {}", harmless(error)),
            Self::Limit(limit) => {
                format!("cannot be checked: {}", harmless(&limit.to_string()))
            }
        }
    }

    fn remedy(&self, own: &Path) -> String {
        let advice = match self {
            Self::Touch { target, place } => return touch_remedy(target, place, own),
            Self::SharedFolder(folder) => {
                return own_copy(&own.join(folder.file_name().unwrap_or_default()));
            }
            Self::Checkout(_) => {
                "Run git there, and commit on your own branch. Reading other checkouts is fine."
            }
            Self::Branch { .. } => {
                "Commit on your own branch, and leave that one to its owner. For its newest \
                 commits, run `git fetch` and use `origin/BRANCH`. To look at it, run \
                 `git switch --detach BRANCH`."
            }
            Self::Stash {
                after_idle_push: true,
                ..
            } => {
                "Leave out both stash commands. To try another commit, use \
                 `git switch --detach COMMIT` and then `git switch -`."
            }
            Self::Stash { .. } => {
                "Use `git stash list` and name an entry of your own, or set work aside in a \
                 commit. `git stash show -p` reads any entry."
            }
            Self::Config(key) => config_remedy(key),
            Self::Truncate => {
                "Fetch without `--depth`, `--shallow-*` and `--filter`: git gets only what is new. \
                 For a small copy, use `git clone --depth 1` into a temporary folder."
            }
            Self::Hooks => {
                "Run the checks directly, or use `git -c core.hooksPath=FOLDER ...` for one \
                 command."
            }
            Self::Implied { how, .. } => implied::remedy(how),
            Self::Signal { own, .. } => return signals::remedy(own),
            Self::Prune(_) => "Remove a worktree of your own with `git worktree remove PATH`.",
            Self::Unparsed { .. } => {
                "Rewrite it more plainly, with the part that names that path in a call of its own."
            }
            Self::Private(_) => "Leave that file out, or ask the main agent for what you need.",
            Self::Failure(_) => "Mend that first, or leave that part out.",
            Self::Limit(_) => "Make it simpler, or split it into several calls.",
            Self::Protected(_) | Self::Treefence(Some(_)) => {
                "Leave that path out. Only the user may change it; ask them if it must change."
            }
            Self::Treefence(None) => "Only the user may do that; ask them.",
            Self::OthersWorktree(_) => {
                "You may land or remove the worktrees of your own subagents, once they have \
                 stopped. Spell out their names, which `treefence list` shows."
            }
        };
        advice.to_owned()
    }
}

fn config_remedy(key: &str) -> &'static str {
    match key.split_once('.') {
        Some(("remote", _)) => {
            "Leave that remote as it is. Give `git fetch` or `git push` a URL, or add a remote of \
             your own under a new name: `git remote add NAME URL`."
        }
        None if key == "maintenance" => "Run it once instead: `git maintenance run`.",
        // A whole section, or the repository's format, cannot be set for one command.
        None | Some(("extensions", _)) => "Only the user may do that; ask them.",
        Some(_) => "Set it for one command instead: `git -c KEY=VALUE ...`.",
    }
}

fn touch(target: &Target, place: &Place) -> String {
    let (path, owner) = (shown(&target.path), whose(place));
    let link = target
        .through_link
        .as_ref()
        .map(|link| format!(" (through a link in {})", shown(link)))
        .unwrap_or_default();
    if let Some(top) = place.top()
        && paths::below(&target.path, top).is_none()
    {
        let above = shown(target.known_part());
        return format!("reaches everything below {above}, which includes {owner}");
    }
    match target.access {
        Access::RunIn => format!("runs a program that may write in {path}{link}, in {owner}"),
        Access::MayWrite => format!(
            "writes to a path that it works out as it runs, and names {path}{link}, in {owner}"
        ),
        Access::Reinstall => format!("would reinstall {path}{link}, in {owner}"),
        access if access.removes() => format!("would remove {path}{link}, in {owner}"),
        _ => format!("would write {path}{link}, in {owner}"),
    }
}

fn touch_remedy(target: &Target, place: &Place, own: &Path) -> String {
    let Some(inside) = place.top().and_then(|top| paths::below(&target.path, top)) else {
        return "Name only the paths that you mean, and none that holds another checkout.".into();
    };
    let spelled = target.through_link.iter().flat_map(|path| path.ancestors());
    let link = spelled
        .take_while(|path| path.starts_with(own))
        .find(|path| path.is_symlink());
    match (link, place) {
        (Some(link), _)
            if target.access == Access::Reinstall || inside.file_name() == link.file_name() =>
        {
            own_copy(link)
        }
        (Some(link), _)
            if target.access == Access::Tree && target.through_link.as_deref() == Some(link) =>
        {
            own_copy(link)
        }
        (_, Place::SharedGit(_)) => git_dir_remedy(inside).into(),
        (_, Place::Sibling(_))
            if inside.as_os_str().is_empty()
                && (target.access.removes() || target.access == Access::Entry) =>
        {
            "That one is another agent's, so leave it. If it should go, say so in your report."
                .into()
        }
        _ if inside.starts_with(AGENT_WORKTREES) => {
            "Use a path inside it, or a temporary folder.".into()
        }
        _ if target.access == Access::MayWrite => format!(
            "To change that file, use {} instead. If you only read it, spell out the path in each \
             call that writes, or copy what you need first.",
            shown(&own.join(inside))
        ),
        _ => {
            let own: PathBuf = own.join(inside).components().collect();
            // Git Bash drops unquoted backslashes, and every Windows shell takes slashes.
            let own = shown(&sys::path::slashed(&own));
            match target.access {
                Access::RunIn => format!("Run it in {own} instead."),
                access if access.removes() && inside.as_os_str().is_empty() => {
                    "Name only paths inside it.".into()
                }
                access if access.removes() => format!(
                    "To take something from there, copy it and leave the original. Your own \
                     version is {own}."
                ),
                _ => {
                    format!("Use {own} instead. Reading and copying from other checkouts is fine.")
                }
            }
        }
    }
}

/// `inside` counts from the shared git dir.
fn git_dir_remedy(inside: &Path) -> &'static str {
    if inside.starts_with("hooks") {
        "Run the checks directly, or use `git -c core.hooksPath=FOLDER ...` for one command."
    } else if inside == "info/exclude" {
        "Put the pattern in a .gitignore in your worktree, or add files to git by name."
    } else if inside.extension() == Some("lock".as_ref()) {
        "Another checkout's git may be holding that lock, so wait and try again. Your own \
         index.lock is in the folder that `git rev-parse --git-dir` prints."
    } else {
        "Use git's own commands on your branch instead."
    }
}

fn own_copy(link: &Path) -> String {
    format!(
        "Remove the link with `rm {}` (no trailing slash), and make a copy of your own.",
        text::quoted(link)
    )
}

fn whose(place: &Place) -> String {
    match place {
        Place::Sibling(top) => format!("the worktree {}", shown(top)),
        Place::SharedGit(top) => format!("the git dir {}, which all checkouts share", shown(top)),
        _ => format!(
            "the main checkout {}",
            shown(place.top().unwrap_or(Path::new("")))
        ),
    }
}

fn shown(path: &Path) -> String {
    harmless(&path.to_string_lossy())
}

/// Text from the command, made fit for a message.
fn harmless(text: &str) -> String {
    let shown = partial::show(&text::cut(text, 4096));
    text::inert(&text::cut(&secrets::mask_text(&shown), 1024)).into_owned()
}
