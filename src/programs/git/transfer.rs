//! `fetch`, `pull` and `push`, where they change this repository for every checkout.

use super::options::scan;
use crate::effect::GitChange;
use crate::machine::{FileKind, Process};
use crate::programs::options::Args;
use crate::programs::repository::{self, Repository};

pub fn transfer(process: &mut Process, argv: &[String]) {
    let name = argv[0].as_str();
    let spec = match name {
        "push" => "--dry-run,-n",
        _ => "--dry-run -u,--update-head-ok",
    };
    let args = scan(argv, spec);
    if args.has("--dry-run") {
        return;
    }
    if truncates(process, &args) {
        repository::report(process, GitChange::Truncate);
    }
    let Some((remote, refspecs)) = args.operands.split_first() else {
        return;
    };
    match name {
        "push" if remote.starts_with(['.', '/']) => process.change_dir(remote),
        "push" => return,
        // Without `-u`, git itself refuses to move a branch that is checked out. `pull` adds it.
        "fetch" if !args.has("-u") => return,
        _ => {}
    }
    for refspec in refspecs.iter().copied().chain(args.values("--refmap")) {
        let Some((_, target)) = refspec.split_once(':') else {
            continue;
        };
        let branch = match target
            .trim_start_matches("refs/")
            .trim_start_matches("heads/")
        {
            "*" => None,
            name => Some(name.to_owned()),
        };
        repository::report(process, GitChange::Branch(branch));
    }
}

/// Whether a repository that has its whole history, or all its files, would lose that.
fn truncates(process: &mut Process, args: &Args) -> bool {
    if !args.has("--depth") && !args.has("--filter") {
        return false;
    }
    let Some(repository) = Repository::find(process) else {
        return false;
    };
    let shallow = repository.dirs.common.join("shallow");
    if args.has("--depth")
        && process.files().kind(&shallow.to_string_lossy(), true) != FileKind::File
    {
        return true;
    }
    if !args.has("--filter") {
        return false;
    }
    let config = process.machine.view.git.config(Some(&repository.dirs.own));
    let is_partial = |key: &str| key.ends_with(".promisor") || key == "extensions.partialclone";
    !config.is_ok_and(|config| config.iter().any(|setting| is_partial(&setting.key)))
}
