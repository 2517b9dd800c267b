//! `git worktree`.

use super::repository::{self, Repository};
use crate::effect::Report;
use crate::effect::{Access, GitChange};
use crate::machine::{Entry, FileKind, Host};
use crate::path::partial::{UNKNOWN, is_known, join};
use crate::programs::options::scan;

pub fn worktree(host: &mut dyn Host, argv: &[String]) {
    let args = scan(
        argv,
        "-B= -b,--reason,--expire= -f,--force -n,--dry-run --porcelain",
    );
    if args.operands.first() == Some(&"remove") && !args.operands.iter().all(|it| is_known(it)) {
        host.report(Report::RemovesUnknownWorktree);
    }
    let Some(repository) = Repository::find(host) else {
        return;
    };
    match args.operands[..] {
        ["add", path, ref start @ ..] => {
            let forced = start
                .first()
                .copied()
                .filter(|_| args.has("-f") && !args.has("-b") && !args.has("--detach"));
            if let Some(branch) = args.value("-B").or(forced) {
                repository.report(host, GitChange::Branch(Some(branch.to_owned())));
            }
            add(host, &repository, path);
        }
        ["remove", name] => {
            let path = find(host, &repository, name);
            host.access(Access::RemoveTree, &path);
        }
        ["move", name, destination] => {
            let path = find(host, &repository, name);
            host.access(Access::RemoveTree, &path);
            add(host, &repository, destination);
        }
        ["lock" | "unlock", name] => {
            let path = find(host, &repository, name);
            host.access(Access::Entry, &path);
        }
        ["prune"] if !args.has("-n") => repository::report(host, GitChange::PruneWorktrees),
        ["list"] if host.output_matters() => list(host, &repository, args.has("--porcelain")),
        _ => {}
    }
}

fn add(host: &mut dyn Host, repository: &Repository, path: &str) {
    let root = host.resolve(path);
    repository.report(host, GitChange::AddWorktree(root.into()));
    host.access(Access::Into, path);
    // Later git commands there reach the same repository.
    host.remember(
        &join(path, ".git"),
        Entry::Text(format!("gitdir: {}", repository.dirs.own.display()).into()),
    );
}

/// git takes the last parts of a worktree's path as its name.
fn find(host: &mut dyn Host, repository: &Repository, name: &str) -> String {
    let is_path = !is_known(name) || host.kind(&join(name, ".git"), true) == FileKind::File;
    let worktrees = repository
        .checkout()
        .filter(|_| !is_path)
        .map(|checkout| checkout.worktrees())
        .unwrap_or_default();
    let named = worktrees
        .iter()
        .find(|worktree| worktree.root.ends_with(name));
    named.map_or_else(
        || host.resolve(name),
        |worktree| worktree.root.to_string_lossy().into_owned(),
    )
}

fn list(host: &mut dyn Host, repository: &Repository, porcelain: bool) {
    let Some(checkout) = repository.checkout() else {
        return;
    };
    let facts = host.git_facts();
    let main_branch = facts.branch(&repository.dirs.common);
    let mut linked: Vec<_> = checkout
        .worktrees()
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
            let (root, branch) = (root.display(), branch.unwrap_or_else(|| UNKNOWN.into()));
            // The commit is no path, and a made-up one keeps the lines exact.
            if porcelain {
                format!("worktree {root}\nHEAD 0000000\nbranch refs/heads/{branch}\n")
            } else {
                format!("{root}  0000000 [{branch}]")
            }
        });
    host.print_lines(entries, true);
}
