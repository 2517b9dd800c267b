//! The subcommands that change branches and the stash, which all checkouts share.

use super::checkout;
use crate::effect::{Access, GitChange, StashChange, TreeAfter};
use crate::machine::Process;
use crate::programs::options::{Style, scan, scan_with};
use crate::programs::repository::{self, Repository};

pub fn branch(process: &mut Process, argv: &[String]) {
    let spec = "\
        -m,-M,--move -c,-C,--copy -d,-D,--delete -f,--force -r,--remotes --show-current -u,\
        --set-upstream-to= --unset-upstream --format,--sort,--contains,--points-at=";
    let args = scan(argv, spec);
    let changed = match &args.operands[..] {
        _ if args.has("--show-current") => return super::queries::print_branch(process),
        _ if args.has("-r") => return,
        [] | [_] if args.has("-m") => {
            checkout::change(process, TreeAfter::Same);
            &args.operands[..]
        }
        [.., target] if args.has("-c") => std::slice::from_ref(target),
        names if args.has("-m") || args.has("-d") => names,
        [name, ..] if args.has("-f") || args.has("-u") || args.has("--unset-upstream") => {
            std::slice::from_ref(name)
        }
        _ => return,
    };
    for name in changed {
        repository::report(process, GitChange::Branch(Some((*name).to_owned())));
    }
}

/// `update-ref` and `symbolic-ref`.
pub fn update(process: &mut Process, argv: &[String]) {
    let args = scan(argv, "-m= -d,--delete --stdin");
    if args.has("--stdin") {
        let input = process.stdio().input().text;
        let commands = input.lines().filter(|line| !line.starts_with("verify"));
        commands
            .filter_map(|line| line.split(' ').nth(1))
            .for_each(|name| change_ref(process, name));
    } else if argv[0] == "symbolic-ref" && args.operands.len() < 2 && !args.has("-d") {
        if args.has("--short") {
            super::queries::print_branch(process);
        }
    } else if let Some(name) = args.operands.first() {
        change_ref(process, name);
        // Pointing HEAD at a branch checks it out a second time.
        if argv[0] == "symbolic-ref"
            && let Some(target) = args.operands.get(1)
        {
            change_ref(process, target);
        }
    }
}

fn change_ref(process: &mut Process, name: &str) {
    let Some(repository) = Repository::find(process) else {
        return;
    };
    if let Some(branch) = name.strip_prefix("refs/heads/") {
        repository.report(process, GitChange::Branch(Some(branch.to_owned())));
    } else if name == "refs/stash" {
        repository.report(process, GitChange::Stash(StashChange::Clear));
    } else if name == "HEAD" {
        checkout::change(process, TreeAfter::Same);
    } else if name.starts_with("main-worktree/") || name.starts_with("worktrees/") {
        let file = name.strip_prefix("main-worktree/").unwrap_or(name);
        let path = repository.dirs.common.join(file);
        process
            .effects()
            .access(Access::Write, &path.to_string_lossy());
    }
}

/// `fetch` and `push`, where they aim at a local branch.
pub fn transfer(process: &mut Process, argv: &[String]) {
    let args = scan_with(
        &argv[1..],
        &["-u,--update-head-ok -n,--dry-run -o,--push-option,--depth,-j="],
        Style::EXACT,
    );
    if args.has("-n") {
        return;
    }
    let Some((remote, refspecs)) = args.operands.split_first() else {
        return;
    };
    if argv[0] == "push" {
        if !remote.starts_with(['.', '/']) {
            return;
        }
        process.change_dir(remote);
    } else if !args.has("-u") {
        // Without `-u`, git itself refuses to move a branch that is checked out.
        return;
    }
    for target in refspecs
        .iter()
        .filter_map(|refspec| Some(refspec.split_once(':')?.1))
    {
        let branch = match target.strip_prefix("refs/heads/").unwrap_or(target) {
            "*" => None,
            name => Some(name.to_owned()),
        };
        repository::report(process, GitChange::Branch(branch));
    }
}

pub fn reflog(process: &mut Process, argv: &[String]) {
    let args = scan(argv, "-n,--dry-run");
    let change = match &args.operands[..] {
        _ if args.has("-n") => return,
        ["delete", entry, ..] if entry.contains("stash@") => StashChange::Take(entry_number(entry)),
        ["expire", refs @ ..]
            if args.has("--all") && args.has("--expire")
                || refs.iter().any(|name| name.ends_with("stash")) =>
        {
            StashChange::Clear
        }
        _ => return,
    };
    repository::report(process, GitChange::Stash(change));
}

pub fn stash(process: &mut Process, argv: &[String]) {
    let args = scan(argv, "-m,--message= -u,--include-untracked,-a,--all");
    let names_action = argv.get(1).is_some_and(|word| !word.starts_with('-'));
    let (action, rest) = match &args.operands[..] {
        [action, rest @ ..] if names_action => (*action, rest),
        operands => ("push", operands),
    };
    let take = |position: usize| {
        GitChange::Stash(StashChange::Take(
            rest.get(position)
                .map_or(Some(0), |entry| entry_number(entry)),
        ))
    };
    if matches!(action, "push" | "save" | "pop" | "branch" | "apply") {
        checkout::rewrite(process, false);
    }
    let Some(repository) = Repository::find(process) else {
        return;
    };
    match action {
        "push" | "save" => {
            // The operands of `save` are its message.
            let pathspecs = if action == "push" { rest } else { &[] };
            let paths = pathspecs
                .iter()
                .map(|path| process.files().resolve(path))
                .collect();
            let push = StashChange::Push {
                root: repository.root.as_str().into(),
                untracked: args.has("-u"),
                paths,
            };
            checkout::change(process, TreeAfter::Same);
            repository.report(process, GitChange::Stash(push));
        }
        "pop" | "branch" => {
            repository.report(process, take((action == "branch").into()));
            checkout::change(process, TreeAfter::Changed);
        }
        "apply" => checkout::change(process, TreeAfter::Changed),
        "drop" => repository.report(process, take(0)),
        "clear" => repository.report(process, GitChange::Stash(StashChange::Clear)),
        _ => super::queries::inspect(process, argv),
    }
}

/// The 2 of `stash@{2}` or `2`.
fn entry_number(entry: &str) -> Option<usize> {
    let number = entry
        .rsplit_once("@{")
        .map_or(entry, |(_, number)| number.trim_end_matches('}'));
    if entry.ends_with("stash") {
        Some(0)
    } else {
        number.parse().ok()
    }
}
