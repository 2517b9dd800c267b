//! `git worktree`.

use crate::effect::{Access, GitChange, Report};
use crate::machine::{Entry, FileKind, Process};
use crate::path::partial::{UNKNOWN_TEXT, is_known, join};
use crate::path::{from_native, to_native};
use crate::programs::options::scan;
use crate::programs::repository::{self, Repository};

pub fn worktree(process: &mut Process, argv: &[String]) {
    let args = scan(
        argv,
        "-B= -b,--reason,--expire= -d,--detach -f,--force -n,--dry-run --porcelain",
    );
    if args.operands.first() == Some(&"remove") && !args.operands.iter().all(|it| is_known(it)) {
        process.effects().report(Report::RemovesUnknownWorktree);
    }
    let Some(repository) = Repository::find(process) else {
        return;
    };
    match args.operands[..] {
        ["add", path, ref start @ ..] => {
            let takes_branch = args.has("-f") && !args.has("-b") && !args.has("-d");
            let forced = if takes_branch {
                start.first().copied()
            } else {
                None
            };
            if let Some(branch) = args.value("-B").or(forced) {
                repository.report(process, GitChange::Branch(Some(branch.to_owned())));
            }
            add(process, &repository, path);
        }
        ["remove", name] => {
            let path = find(process, &repository, name);
            process.effects().access(Access::RemoveTree, &path);
        }
        ["move", name, destination] => {
            let path = find(process, &repository, name);
            process.effects().take_away(&path);
            add(process, &repository, destination);
        }
        ["lock" | "unlock", name] => {
            let path = find(process, &repository, name);
            process.effects().access(Access::Entry, &path);
        }
        ["prune"] if !args.has("-n") => repository::report(process, GitChange::PruneWorktrees),
        ["list"] if process.stdio().output_matters() => {
            list(process, &repository, args.has("--porcelain"))
        }
        _ => {}
    }
}

fn add(process: &mut Process, repository: &Repository, path: &str) {
    let root = process.files().resolve(path);
    repository.report(process, GitChange::AddWorktree(to_native(&root)));
    process.effects().access(Access::Into, path);
    // Later git commands there reach the same repository.
    process.effects().remember(
        &join(path, ".git"),
        Entry::Text(format!("gitdir: {}", repository.dirs.own.display()).into()),
    );
}

/// git takes the last parts of a worktree's path as its name.
fn find(process: &mut Process, repository: &Repository, name: &str) -> String {
    let is_path =
        !is_known(name) || process.files().kind(&join(name, ".git"), true) == FileKind::File;
    if !is_path && let Some(checkout) = repository.checkout() {
        // Git cannot find it either if the list is unreadable.
        for worktree in checkout.worktrees().unwrap_or_default() {
            if worktree.root.ends_with(name) {
                return worktree.root.to_string_lossy().into_owned();
            }
        }
    }
    process.files().resolve(name)
}

fn list(process: &mut Process, repository: &Repository, porcelain: bool) {
    let Some(checkout) = repository.checkout() else {
        return;
    };
    let Ok(worktrees) = checkout.worktrees() else {
        return;
    };
    let facts = &process.machine.view.git;
    let main_branch = facts.branch(&repository.dirs.common);
    let mut linked: Vec<_> = worktrees
        .into_iter()
        .map(|it| (it.root, it.git.and_then(|git| facts.branch(&git.own))))
        .collect();
    linked.sort();
    let main = checkout
        .main
        .clone()
        .unwrap_or_else(|| repository.dirs.common.clone());
    let entries = [(main, main_branch)]
        .into_iter()
        .chain(linked)
        .map(|(root, branch)| {
            let (root, branch) = (
                from_native(&root),
                branch.unwrap_or_else(|| UNKNOWN_TEXT.into()),
            );
            // A placeholder commit keeps the output fully known; no path depends on it.
            if porcelain {
                format!("worktree {root}\nHEAD 0000000\nbranch refs/heads/{branch}\n")
            } else {
                format!("{root}  0000000 [{branch}]")
            }
        });
    process.stdio().print_lines(entries, true);
}
