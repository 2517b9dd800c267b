//! The subcommands that change a checkout's files, index or HEAD.

use super::repository::{self, Repository};
use crate::effect::{Access, GitChange, TreeAfter};
use crate::effect::{Report, Rewrite};
use crate::machine::{Host, Script};
use crate::programs::options::{Args, Style, scan_with};

/// Returns false for a subcommand that is not one of them.
pub fn describe(host: &mut dyn Host, argv: &[String]) -> bool {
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
            repository::report(host, GitChange::InstallHooks)
        }
        ("lfs", "ls-files" | "status" | "env" | "version" | "fetch" | "push" | "locks") => {}
        ("update-index", "") if args.has("--refresh") => {}
        ("submodule", "foreach") => {
            host.change_dir("\0");
            let after = argv
                .iter()
                .skip_while(|word| *word != "foreach")
                .skip(1)
                .skip_while(|word| word.starts_with('-'));
            host.run_shell(
                Script::Text(&after.cloned().collect::<Vec<_>>().join(" ")),
                &[],
            );
        }
        ("checkout-index", _) if args.has("--prefix") => {
            for path in args.values("--prefix") {
                host.access(Access::Into, path);
            }
            rewrite(host, false);
        }
        // With an index of its own, these leave the checkout alone.
        ("add" | "read-tree" | "update-index", _)
            if host.variable("GIT_INDEX_FILE").is_some() && !argv.contains(&"-u".into()) =>
        {
            write_index(host);
        }
        _ => {
            args.values("--directory")
                .for_each(|folder| host.access(Access::Into, folder));
            let taken = args
                .value("-B")
                .or(Some(action).filter(|_| args.has("--ignore-other-worktrees")));
            if taken.is_some()
                || name == "filter-repo"
                || (name == "filter-branch" && argv.contains(&"--all".into()))
            {
                repository::report(host, GitChange::Branch(taken.map(str::to_owned)));
            }
            change(host, tree_after(argv, &args));
            if !matches!(name, "add" | "stage" | "commit") {
                rewrite(host, name == "clean" && args.count("-f") > 1);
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

pub fn change(host: &mut dyn Host, leaves: TreeAfter) {
    write_index(host);
    if let Some(repository) = Repository::find(host) {
        let (root, git_dir) = (repository.known_root(), repository.dirs.own.clone());
        repository.report(
            host,
            GitChange::Checkout {
                root,
                git_dir,
                leaves,
            },
        );
    }
}

/// Reports that git may change any file of the checkout.
pub fn rewrite(host: &mut dyn Host, removes_checkouts: bool) {
    let root = Repository::find(host).map(|repository| repository.known_root());
    host.report(Report::GitRewrites(Rewrite {
        root,
        removes_checkouts,
    }));
}

fn write_index(host: &mut dyn Host) {
    if let Some(path) = host.variable("GIT_INDEX_FILE") {
        host.access(Access::Write, &path);
    }
}
