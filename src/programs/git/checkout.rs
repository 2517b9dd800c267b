//! The subcommands that change a checkout's files, index or HEAD.

use super::options::scan;
use crate::effect::{Access, GitChange, Report, Rewrite, TreeAfter};
use crate::machine::{Language, Process, Script};
use crate::path::partial::UNKNOWN_TEXT;
use crate::programs::git_hooks;
use crate::programs::options::Args;
use crate::programs::repository::{self, Repository};

const FILTERS: &str = "--setup,--env-filter,--tree-filter,--index-filter,--parent-filter,\
    --msg-filter,--commit-filter,--tag-name-filter= --subdirectory-filter,--original,-d=";

/// Returns false for a subcommand that is not one of them.
pub fn describe(process: &mut Process, argv: &[String]) -> bool {
    let name = argv[0].as_str();
    let spec = match name {
        "add" | "stage" | "rm" | "mv" | "clean" | "read-tree" => "-n,--dry-run -f,--force",
        "apply" => "-n,--check,--stat,--numstat,--summary --apply",
        "commit" => "--dry-run,--short,--porcelain,--long -a,--all",
        "am" | "rebase" => "--dry-run,--show-current-patch",
        "filter-branch" => FILTERS,
        "filter-repo" => "--dry-run,--analyze --refs=",
        "lfs" => "--include-ref= -I,--include,-X,--exclude,--exclude-ref,--above,-m,--message=",
        "subtree" => "-b,--branch= -P,--prefix,-m,--message=",
        "bisect" | "checkout" | "checkout-index" | "cherry-pick" | "merge" | "mergetool"
        | "pull" | "rerere" | "reset" | "restore" | "revert" | "sparse-checkout" | "submodule"
        | "switch" | "update-index" => "",
        _ => return false,
    };
    let args = scan(argv, spec);
    let action = args.operands.first().copied().unwrap_or("");
    for path in args
        .values("--index-output")
        .chain(args.values("--build-fake-ancestor"))
    {
        process.effects().access(Access::Write, path);
    }
    match (name, action) {
        _ if (args.has("-n") && !args.has("--apply")) || args.has("--dry-run") => {}
        ("submodule", "" | "status" | "summary")
        | ("sparse-checkout", "list" | "check-rules")
        | ("rerere", "status" | "diff" | "remaining")
        | ("bisect", "log" | "visualize" | "view" | "terms" | "help") => {}
        ("lfs", "install" | "uninstall" | "update") if !args.has("--skip-repo") => {
            git_hooks::install(process)
        }
        (
            "lfs",
            "" | "ls-files" | "status" | "env" | "version" | "fetch" | "push" | "locks" | "logs"
            | "ext" | "help" | "pointer",
        ) => {}
        ("lfs", _) if matches!(args.operands[..], ["track"] | ["migrate", "info", ..]) => {}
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
            for branch in taken_branches(argv, &args) {
                repository::report(process, GitChange::Branch(branch.map(str::to_owned)));
            }
            change(process, tree_after(argv, &args));
            if !matches!(name, "add" | "stage" | "commit") {
                rewrite(process, name == "clean" && args.count("-f") > 1);
            }
            run_commands(process, argv, &args);
        }
    }
    true
}

/// The branches that a command rewrites or takes over, besides its own. `None` is every branch.
fn taken_branches<'a>(argv: &[String], args: &Args<'a>) -> Vec<Option<&'a str>> {
    let has = |word: &str| argv.iter().any(|given| given == word);
    let names = match (argv[0].as_str(), &args.operands[..]) {
        ("filter-branch", _) if has("--all") || has("--branches") => return vec![None],
        ("filter-branch", ranges) => ranges.to_vec(),
        ("filter-repo", _) if !args.has("--refs") => return vec![None],
        ("filter-repo", more) => args.values("--refs").chain(more.iter().copied()).collect(),
        ("lfs", ["migrate", ..]) if has("--no-rewrite") => Vec::new(),
        ("lfs", ["migrate", ..]) if has("--everything") => return vec![None],
        ("lfs", ["migrate", _, more @ ..]) => args
            .values("--include-ref")
            .chain(more.iter().copied())
            .collect(),
        ("subtree", _) => args.values("-b").collect(),
        _ if args.has("-B") => args.values("-B").collect(),
        (_, [name, ..]) if args.has("--ignore-other-worktrees") => vec![*name],
        _ => Vec::new(),
    };
    names.into_iter().map(|name| Some(tip_of(name))).collect()
}

/// Follows the commands that git is given to run.
fn run_commands(process: &mut Process, argv: &[String], args: &Args) {
    let scripts: Vec<String> = match argv {
        [name, run, command @ ..] if name == "bisect" && run == "run" => {
            vec![shell_words::join(command)]
        }
        [name, ..] if name == "rebase" => args.values("-x").map(str::to_owned).collect(),
        _ => args.values("--setup").map(str::to_owned).collect(),
    };
    if scripts.is_empty() {
        return;
    }
    // They start at the top of the checkout.
    if let Some(repository) = Repository::find(process) {
        process.change_dir(&repository.root);
    }
    // Filters run in a scratch folder.
    if argv[0] == "filter-branch" {
        process.change_dir(".git-rewrite/t");
    }
    for script in scripts {
        process.run(".", &["sh".into(), "-c".into(), script]);
    }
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
        "restore" if args.has("-s") => TreeAfter::Changed,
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

/// The branch at the end of a range such as `v1..refs/heads/topic`.
pub fn tip_of(range: &str) -> &str {
    let tip = range.rsplit("..").next().unwrap_or(range);
    tip.trim_start_matches("refs/heads/")
}
