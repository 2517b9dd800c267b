//! The subcommands that change branches and the stash, which all checkouts share.

use super::options::scan;
use super::{checkout, conditions};
use crate::effect::{Access, GitChange, Report, StashChange, TreeAfter};
use crate::machine::Process;
use crate::path::to_native;
use crate::programs::options::{Style, scan_with};
use crate::programs::repository::{self, Repository};

pub fn branch(process: &mut Process, argv: &[String]) {
    let spec = "\
        -m,-M,--move -c,-C,--copy -d,-D,--delete -f,--force -r,--remotes --show-current \
        --unset-upstream,--edit-description";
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
    let args = scan_with(&argv[1..], &["-m= -d,--delete --stdin"], Style::GNU);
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

fn change_branch(process: &mut Process, name: &str) {
    repository::report(
        process,
        GitChange::Branch(Some(checkout::tip_of(name).to_owned())),
    );
}

pub fn refs(process: &mut Process, argv: &[String]) {
    let args = scan(argv, "--message,--ref-format=");
    match args.operands[..] {
        ["create" | "update" | "delete", name, ..] => change_ref(process, name),
        ["rename", old, new] => {
            change_ref(process, old);
            change_ref(process, new);
        }
        ["migrate"] if !args.has("--dry-run") => {
            repository::report(process, GitChange::Config("extensions.refStorage".into()))
        }
        _ => {}
    }
}

pub fn replay(process: &mut Process, argv: &[String]) {
    let args = scan(argv, "");
    if args.value("--ref-action") == Some("print") {
        return;
    }
    match args.value("--advance") {
        Some(branch) => change_branch(process, branch),
        None => {
            for range in args.operands {
                change_branch(process, range);
            }
        }
    }
}

/// `git history` rewrites a commit, and moves each branch that holds it.
pub fn history(process: &mut Process, argv: &[String]) {
    let args = scan(argv, "--dry-run,-n --update-refs=");
    let ([_, commit, ..], false) = (&args.operands[..], args.has("--dry-run")) else {
        return;
    };
    checkout::change(process, TreeAfter::Same);
    if args.value("--update-refs") == Some("head") {
        return;
    }
    let Some(repository) = Repository::find(process) else {
        return;
    };
    match process
        .machine
        .view
        .git
        .branches_with(&repository.dirs.own, commit)
    {
        Ok(names) => {
            for name in names {
                change_branch(process, &name);
            }
        }
        Err(_) => repository.report(process, GitChange::Branch(None)),
    }
}

/// `git fast-import` moves the refs that its input names.
pub fn import(process: &mut Process) {
    process.effects().report(Report::UnseenCode);
    let input = process.stdio().input().text;
    for line in input.lines() {
        if let Some(("commit" | "reset", name)) = line.split_once(' ') {
            change_ref(process, name);
        }
    }
}

pub fn reflog(process: &mut Process, argv: &[String]) {
    let args = scan(argv, "-n,--dry-run --expire,--expire-unreachable=");
    let [action @ ("delete" | "drop" | "expire"), ref names @ ..] = args.operands[..] else {
        return;
    };
    if args.has("-n") {
        return;
    }
    if args.has("--all") && (action == "drop" || args.has("--expire")) {
        repository::report(process, GitChange::Stash(StashChange::Clear));
        if action == "drop" {
            repository::report(process, GitChange::Branch(None));
        }
    }
    for entry in names {
        match entry.split("@{").next().unwrap_or(entry) {
            "stash" | "refs/stash" if action == "delete" => {
                take(process, StashChange::Drop(entry_number(entry)))
            }
            "stash" | "refs/stash" => take(process, StashChange::Clear),
            name if name.contains("worktree") && name.ends_with("/HEAD") => {
                change_ref(process, name)
            }
            name if action == "drop" || args.has("--updateref") => change_branch(process, name),
            _ => {}
        }
    }
}

fn take(process: &mut Process, change: StashChange) {
    let asked = process.machine.view.git.asked_about_stash;
    if change != StashChange::Clear && conditions::is_checked(process, asked) {
        process.effects().report(Report::UnseenCode);
    } else {
        repository::report(process, GitChange::Stash(change));
    }
}

pub fn stash(process: &mut Process, argv: &[String]) {
    let args = scan(argv, "-u,--include-untracked,-a,--all");
    let names_action = argv.get(1).is_some_and(|word| !word.starts_with('-'));
    let (action, rest) = match &args.operands[..] {
        [action, rest @ ..] if names_action => (*action, rest),
        operands => ("push", operands),
    };
    let entry = |position: usize| rest.get(position).map_or(Some(0), |it| entry_number(it));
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
                root: to_native(&repository.root),
                untracked: args.has("-u"),
                paths,
            };
            checkout::change(process, TreeAfter::Same);
            repository.report(process, GitChange::Stash(push));
        }
        "pop" | "branch" => {
            take(
                process,
                StashChange::Pop(entry((action == "branch").into())),
            );
            checkout::change(process, TreeAfter::Changed);
        }
        "apply" => {
            // Any other name is a commit that the agent has picked, as from `git stash create`.
            if let Some(number) = entry(0) {
                take(process, StashChange::Apply(number));
            }
            checkout::change(process, TreeAfter::Changed);
        }
        "drop" => take(process, StashChange::Drop(entry(0))),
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
