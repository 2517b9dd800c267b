//! `git`: which checkout a command changes, and what it does to the state that checkouts share.
//!
//! `invoke` applies the global options, such as `-C`, and hands the subcommand to the file for its
//! group. A name that no group knows is looked up as an alias. If it is none, it is assumed to
//! change the checkout that it runs in.

mod alias;
mod checkout;
pub mod conditions;
mod config;
pub mod options;
mod outputs;
mod queries;
mod refs;
mod transfer;
mod worktree;

use super::options::{Args, Style, scan_with};
use super::{repository, table};
use crate::effect::{GitChange, Report, TreeAfter};
use crate::machine::{Process, Value};

/// Subcommands that change neither a checkout nor anything that another checkout depends on.
const HARMLESS: &str = "\
    annotate blame cat-file check-attr check-ignore check-mailmap check-ref-format cherry column \
    commit-graph commit-tree count-objects credential describe diff diff-files diff-index \
    diff-pairs diff-tree fmt-merge-msg for-each-ref fsck fsck-objects gc get-tar-commit-id grep \
    hash-object help index-pack last-modified log ls-files ls-remote ls-tree maintenance \
    merge-base merge-tree mktag mktree multi-pack-index name-rev notes pack-redundant pack-refs \
    patch-id pickaxe prune prune-packed range-diff repack replace repo request-pull rev-list \
    shortlog show show-branch show-index show-ref status stripspace tag unpack-objects var \
    verify-commit verify-pack verify-tag version whatchanged write-tree";

/// Aliases may name each other, but not without end.
const ALIAS_DEPTH: u32 = 8;

pub fn git(process: &mut Process, argv: &[String]) {
    invoke(process, &argv[1..], &[], 0);
}

/// A command line of git from its subcommand on.
pub fn from_subcommand(argv: &[String]) -> Vec<String> {
    scan_global(argv.get(1..).unwrap_or_default()).command(0)
}

/// Reads the options that come before the subcommand.
fn scan_global(words: &[String]) -> Args<'_> {
    let spec = "-C= -c= --git-dir= --work-tree= --namespace,--config-env,--super-prefix= \
        --attr-source,--shallow-file=";
    let style = Style {
        abbreviations: false,
        ..Style::LAUNCHER
    };
    scan_with(words, &[spec], style)
}

fn invoke(process: &mut Process, words: &[String], inherited: &[&str], depth: u32) {
    let global = scan_global(words);
    for folder in global.values("-C") {
        if !folder.is_empty() {
            process.change_dir(folder);
        }
    }
    for (option, variable) in [("--git-dir", "GIT_DIR"), ("--work-tree", "GIT_WORK_TREE")] {
        if let Some(path) = global.value(option) {
            process.env.export(variable, Value::Text(path.into()));
        }
    }
    let argv = global.command(0);
    let Some(name) = argv.first().map(String::as_str) else {
        return;
    };
    if argv
        .get(1)
        .is_some_and(|word| word == "--help" || word == "-h")
    {
        return;
    }
    conditions::note_stash_question(process, &argv);
    match name {
        "archive" | "bundle" | "format-patch" | "merge-file" | "bugreport" => {
            _ = table::describe(process, "git", &argv)
        }
        "branch" => refs::branch(process, &argv),
        "clone" | "init" => repository::create(process, &argv),
        "config" => config::config(process, &argv),
        "fast-import" => refs::import(process),
        "fetch" | "push" => transfer::transfer(process, &argv),
        "history" => refs::history(process, &argv),
        "pull" => {
            transfer::transfer(process, &argv);
            checkout::describe(process, &argv);
        }
        "refs" => refs::refs(process, &argv),
        "replay" => refs::replay(process, &argv),
        "maintenance" if matches!(argv.get(1).map(String::as_str), Some("register" | "start")) => {
            repository::report(process, GitChange::Config("maintenance".into()));
        }
        "reflog" => refs::reflog(process, &argv),
        "remote" => config::remote(process, &argv),
        "rev-parse" => queries::rev_parse(process, &argv),
        "stash" => refs::stash(process, &argv),
        "symbolic-ref" | "update-ref" => refs::update(process, &argv),
        "worktree" => worktree::worktree(process, &argv),
        _ if outputs::describe(process, &argv) => {}
        _ if HARMLESS.split_ascii_whitespace().any(|known| known == name) => {
            queries::inspect(process, &argv)
        }
        _ if checkout::describe(process, &argv) => {}
        _ => {
            let settings: Vec<&str> = inherited
                .iter()
                .copied()
                .chain(global.values("-c"))
                .collect();
            match alias::find(process, name, &settings) {
                Err(error) => process.effects().report(Report::Git {
                    repository: Default::default(),
                    change: GitChange::Unknown(error),
                }),
                Ok(Some(alias)) if depth < ALIAS_DEPTH => {
                    alias::run(process, &alias, &argv, |process, words| {
                        invoke(process, words, &settings, depth + 1)
                    })
                }
                _ => {
                    process.effects().report(Report::UnseenCode);
                    checkout::change(process, TreeAfter::Same);
                    checkout::rewrite(process, false);
                }
            }
        }
    }
}
