//! The subcommands that change a checkout's files, index or HEAD.

use crate::effect::{Access, GitChange, Report, Rewrite, TreeAfter};
use crate::machine::{Language, Process, Script};
use crate::path::partial::UNKNOWN_TEXT;
use crate::programs::options::{Args, Style, scan_with};
use crate::programs::repository::{self, Repository};

/// Returns false for a subcommand that is not one of them.
pub fn describe(process: &mut Process, argv: &[String]) -> bool {
    let name = argv[0].as_str();
    let spec = match name {
        "add" | "stage" | "rm" | "mv" | "clean" => "-n,--dry-run -f,--force -e,--exclude=",
        "apply" => "-n,--check,--stat,--numstat,--summary --apply --directory=",
        "commit" => "--dry-run -a,--all -m,--message,-F,--file,-C,-c,--author,--date=",
        "checkout" | "switch" => "-B,-C,--force-create= -b,-c,--create= --ignore-other-worktrees",
        "checkout-index" => "--prefix=",
        "am" | "bisect" | "cherry-pick" | "filter-branch" | "filter-repo" | "lfs" | "merge"
        | "mergetool" | "pull" | "read-tree" | "rebase" | "rerere" | "reset" | "restore"
        | "revert" | "sparse-checkout" | "submodule" | "subtree" | "update-index" => "",
        _ => return false,
    };
    let args = scan_with(&argv[1..], &[spec], Style::EXACT);
    let action = args.operands.first().copied().unwrap_or("");
    match (name, action) {
        _ if (args.has("-n") && !args.has("--apply")) || args.has("--dry-run") => {}
        ("submodule", "" | "status" | "summary")
        | ("sparse-checkout", "list")
        | ("bisect", "log" | "visualize" | "view") => {}
        ("lfs", "install" | "uninstall" | "update") if !args.has("--skip-repo") => {
            repository::report(process, GitChange::InstallHooks)
        }
        ("lfs", "ls-files" | "status" | "env" | "version" | "fetch" | "push" | "locks") => {}
        ("update-index", "") if args.has("--refresh") => {}
        ("submodule", "foreach") => {
            process.change_dir(UNKNOWN_TEXT);
            let after = argv
                .iter()
                .skip_while(|word| *word != "foreach")
                .skip(1)
                .skip_while(|word| word.starts_with('-'));
            process.run_script(
                Language::Bash,
                Script::Text(&after.cloned().collect::<Vec<_>>().join(" ")),
                &[],
            );
        }
        ("checkout-index", _) if args.has("--prefix") => {
            for path in args.values("--prefix") {
                process.effects().access(Access::Into, path);
            }
            rewrite(process, false);
        }
        // With an index of its own, these leave the checkout alone.
        ("add" | "read-tree" | "update-index", _)
            if process.variable("GIT_INDEX_FILE").is_some() && !argv.contains(&"-u".into()) =>
        {
            write_index(process);
        }
        _ => {
            for folder in args.values("--directory") {
                process.effects().access(Access::Into, folder);
            }
            let mut taken = args.value("-B");
            if taken.is_none() && args.has("--ignore-other-worktrees") {
                taken = Some(action);
            }
            if taken.is_some()
                || name == "filter-repo"
                || (name == "filter-branch" && argv.contains(&"--all".into()))
            {
                repository::report(process, GitChange::Branch(taken.map(str::to_owned)));
            }
            change(process, tree_after(argv, &args));
            if !matches!(name, "add" | "stage" | "commit") {
                rewrite(process, name == "clean" && args.count("-f") > 1);
            }
        }
    }
    true
}

fn tree_after(argv: &[String], args: &Args) -> TreeAfter {
    let has = |word: &str| argv.iter().any(|given| given == word);
    match argv[0].as_str() {
        "add" | "stage" => TreeAfter::Staged,
        "commit" if args.operands.is_empty() => TreeAfter::Clean,
        "reset" if has("--hard") => TreeAfter::Clean,
        "checkout" | "restore"
            if args.operands == ["."] && !has("--staged") && !has("--source") =>
        {
            TreeAfter::Clean
        }
        "checkout" if has("--") && args.operands.len() > 1 => TreeAfter::Changed,
        "reset"
            if has("--soft")
                || args
                    .operands
                    .iter()
                    .any(|target| target.contains(['~', '^'])) =>
        {
            TreeAfter::Changed
        }
        "apply" | "rm" | "mv" => TreeAfter::Changed,
        _ if has("--no-commit") || has("--squash") => TreeAfter::Changed,
        _ => TreeAfter::Same,
    }
}

pub fn change(process: &mut Process, leaves: TreeAfter) {
    write_index(process);
    if let Some(repository) = Repository::find(process) {
        let (root, git_dir) = (repository.known_root(), repository.dirs.own.clone());
        repository.report(
            process,
            GitChange::Checkout {
                root,
                git_dir,
                leaves,
            },
        );
    }
}

/// Reports that git may change any file of the checkout.
pub fn rewrite(process: &mut Process, removes_checkouts: bool) {
    let root = Repository::find(process).map(|repository| repository.known_root());
    process.effects().report(Report::GitRewrites(Rewrite {
        root,
        removes_checkouts,
    }));
}

fn write_index(process: &mut Process) {
    if let Some(path) = process.variable("GIT_INDEX_FILE") {
        process.effects().access(Access::Write, &path);
    }
}
