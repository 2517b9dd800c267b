//! `grep` and its kin, and `ls`: programs whose output names files.

use super::filters::{self, Dialect};
use super::options::{Args, scan};
use crate::effect::{Access, Report, Search};
use crate::machine::{FileKind, Process, Sampler};
use crate::path::partial::{UNKNOWN_TEXT, base_name, is_known, join};

const GREP: &str = "-e,--regexp= -f,--file= -l,--files-with-matches,-L,--files-without-match --files -v,--invert-match \
     -E,--extended-regexp,-P,--perl-regexp -F,--fixed-strings -m,--max-count= -g,--glob,--include= --exclude= \
     -i,--ignore-case,-w,--word-regexp,-x,--line-regexp -o,--only-matching,-c,--count,-q,--quiet -n,--line-number \
     -A,-B,-C,--after-context,--before-context,--context,--exclude-dir,-t,--type,-T,--type-not,-j,-d,--max-depth=";

pub fn grep(process: &mut Process, argv: &[String]) {
    let name = base_name(&argv[0]);
    let is_modern = matches!(name, "rg" | "ag");
    let own = if is_modern {
        "-r,--replace="
    } else {
        "-r,--recursive -R,--dereference-recursive"
    };
    let mut args =
        super::options::scan_with(&argv[1..], &[own, GREP], super::options::Style::EXACT);
    let mut patterns: Vec<&str> = args.values("-e").collect();
    if !["-e", "-f", "--files"].iter().any(|name| args.has(name)) && !args.operands.is_empty() {
        patterns.push(args.operands.remove(0));
    }
    let dialect = if is_modern || name == "egrep" || args.has("-E") {
        Dialect::Extended
    } else {
        Dialect::Basic
    };
    let is_fixed = name == "fgrep" || args.has("-F");
    let compile = |pattern: &&str| {
        if is_fixed {
            regex_lite::Regex::new(&regex_lite::escape(pattern)).ok()
        } else {
            filters::regex(pattern, dialect)
        }
    };
    let recurses = is_modern || args.has("-r") || args.has("-R");
    if args.operands.is_empty() {
        if !args.has("-l")
            && !args.has("--files")
            && (is_modern || !recurses)
            && process.stdio().output_matters()
        {
            return select_lines(process, &args, patterns.iter().map(compile).collect());
        }
        args.operands.extend(recurses.then_some("."));
    }
    let lists_names = args.has("-l") || args.has("--files");
    let mut found = Vec::new();
    for path in &args.operands {
        process.effects().access(Access::Read, path);
        if recurses && !lists_names && process.machine.purpose.watches_reads {
            // A pattern that cannot be followed may match anything.
            let spelled = |pattern| {
                compile(pattern)
                    .filter(|_| !args.has("-v"))
                    .map_or(String::new(), |regex| regex.to_string())
            };
            let excluded = args.values("--exclude").map(|glob| format!("!{glob}"));
            let globs = args
                .values("-g")
                .map(str::to_owned)
                .chain(excluded)
                .collect();
            let root = process.files().resolve(path).into();
            process.effects().report(Report::Search(
                root,
                Search {
                    patterns: patterns.iter().map(spelled).collect(),
                    globs,
                },
            ));
        }
        if process.stdio().output_matters() && (lists_names || recurses || args.operands.len() > 1)
        {
            let file = if recurses && process.files().kind(path, true) != FileKind::File {
                process.effects().anything_below(path)
            } else {
                (*path).into()
            };
            found.push(if lists_names {
                file
            } else {
                format!("{file}:{UNKNOWN_TEXT}")
            });
        }
    }
    if lists_names && args.has("-R") && process.stdio().output_matters() {
        let entries = args.operands.iter().flat_map(|root| {
            process
                .files()
                .list(root)
                .into_iter()
                .map(move |(name, kind)| (join(root, &name), kind))
        });
        let links: Vec<_> = entries
            .filter(|(_, kind)| *kind == FileKind::Link)
            .collect();
        found.extend(links.into_iter().map(|(link, _)| {
            if process.files().is_dir(&link) {
                process.effects().anything_below(&link)
            } else {
                link
            }
        }));
    }
    if !found.is_empty() {
        process.stdio().print_lines(found, false);
    }
}

fn select_lines(process: &mut Process, args: &Args, patterns: Option<Vec<regex_lite::Regex>>) {
    if args.has("-o") || args.has("-n") {
        return;
    }
    let Some((mut lines, exact)) = filters::input_lines(process, &[]) else {
        return;
    };
    let Some(patterns) = patterns.filter(|_| !["-i", "-A", "-f"].iter().any(|name| args.has(name)))
    else {
        return process.stdio().print_lines(lines, false);
    };
    lines.retain(|line| {
        !is_known(line) || patterns.iter().any(|pattern| pattern.is_match(line)) != args.has("-v")
    });
    lines.truncate(
        args.value("-m")
            .and_then(|most| most.parse().ok())
            .filter(|_| exact)
            .unwrap_or(usize::MAX),
    );
    process.stdio().print_lines(lines, exact);
}

pub fn ls(process: &mut Process, argv: &[String]) {
    if !process.stdio().output_matters() {
        return;
    }
    let args = scan(
        argv,
        "-d,--directory -a,-A,--all,--almost-all -l,-g,-o,-n,-s,-i,-R,--recursive -I,--ignore,-w,-T=",
    );
    if args.has("-l") {
        return;
    }
    let mut names = Vec::new();
    for path in if args.operands.is_empty() {
        &["."]
    } else {
        &args.operands[..]
    } {
        match process.files().kind(path, true) {
            // The names come without their folder.
            FileKind::Dir if !args.has("-d") => {
                let mut entries = process.files().list(path);
                entries.retain(|(name, _)| args.has("-a") || !name.starts_with('.'));
                names.extend(Sampler::names(&process.machine.purpose, &entries));
            }
            _ => names.push((*path).to_owned()),
        }
    }
    process.stdio().print_lines(names, false);
}
