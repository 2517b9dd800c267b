//! `grep` and its kin, and `ls`: programs whose output names files.

use super::filters::{self, Dialect};
use super::options::{Args, Style, scan, scan_with};
use crate::effect::{Access, Report, Search};
use crate::machine::{FileKind, Process, Sampler};
use crate::path::partial::{UNKNOWN_TEXT, base_name, is_known, join};
use crate::path::to_native;

const GREP: &str = "\
    -e,--regexp= -f,--file= -l,--files-with-matches,-L,--files-without-match --files -v,\
    --invert-match -E,--extended-regexp,-P,--perl-regexp -F,--fixed-strings -m,--max-count= -g,\
    --glob,--include= --exclude= -i,--ignore-case,-w,--word-regexp,-x,--line-regexp -o,\
    --only-matching,-c,--count,-q,--quiet -n,--line-number -A,-B,-C,--after-context,\
    --before-context,--context,--exclude-dir,-t,--type,-T,--type-not,-j,-d,--max-depth=";

pub fn grep(process: &mut Process, argv: &[String]) {
    super::git::conditions::note_search(process);
    let name = base_name(&argv[0]);
    let is_rg_or_ag = matches!(name, "rg" | "ag");
    let own = if is_rg_or_ag {
        "-r,--replace="
    } else {
        "-r,--recursive -R,--dereference-recursive"
    };
    let mut args = scan_with(&argv[1..], &[own, GREP], Style::EXACT);
    let mut patterns: Vec<&str> = args.values("-e").collect();
    if !["-e", "-f", "--files"].iter().any(|name| args.has(name)) && !args.operands.is_empty() {
        patterns.push(args.operands.remove(0));
    }
    let dialect = if is_rg_or_ag || name == "egrep" || args.has("-E") {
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
    let recurses = is_rg_or_ag || args.has("-r") || args.has("-R");
    if args.operands.is_empty() {
        if !args.has("-l")
            && !args.has("--files")
            && (is_rg_or_ag || !recurses)
            && process.stdio().output_matters()
        {
            return select_lines(process, &args, patterns.iter().map(compile).collect());
        }
        if recurses {
            args.operands.push(".");
        }
    }
    let lists_names = args.has("-l") || args.has("--files");
    let mut found = Vec::new();
    for path in &args.operands {
        process.effects().access(Access::Read, path);
        if recurses && !lists_names && process.machine.purpose.watches_reads {
            // A pattern that cannot be followed may match anything.
            let spelled = |pattern| match compile(pattern) {
                Some(regex) if !args.has("-v") => regex.to_string(),
                _ => String::new(),
            };
            let excluded = args.values("--exclude").map(|glob| format!("!{glob}"));
            let globs = args
                .values("-g")
                .map(str::to_owned)
                .chain(excluded)
                .collect();
            let root = to_native(&process.files().resolve(path));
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
        for root in &args.operands {
            found.extend(behind_links(process, root));
        }
    }
    if !found.is_empty() {
        process.stdio().print_lines(found, false);
    }
}

/// What `grep -R` can reach through the links at the top of `root`.
fn behind_links(process: &mut Process, root: &str) -> Vec<String> {
    let mut found = Vec::new();
    for (name, kind) in process.files().list(root) {
        if kind != FileKind::Link {
            continue;
        }
        let link = join(root, &name);
        if process.files().is_dir(&link) {
            found.push(process.effects().anything_below(&link));
        } else {
            found.push(link);
        }
    }
    found
}

fn select_lines(process: &mut Process, args: &Args, patterns: Option<Vec<regex_lite::Regex>>) {
    if args.has("-o") || args.has("-n") {
        return;
    }
    let Some((mut lines, exact)) = filters::input_lines(process, &[]) else {
        return;
    };
    let has_unmodelled_option = ["-i", "-A", "-f"].iter().any(|name| args.has(name));
    let patterns = match patterns {
        Some(patterns) if !has_unmodelled_option => patterns,
        _ => return process.stdio().print_lines(lines, false),
    };
    lines.retain(|line| {
        !is_known(line) || patterns.iter().any(|pattern| pattern.is_match(line)) != args.has("-v")
    });
    if exact && let Some(Ok(most)) = args.value("-m").map(str::parse) {
        lines.truncate(most);
    }
    process.stdio().print_lines(lines, exact);
}

pub fn ls(process: &mut Process, argv: &[String]) {
    if !process.stdio().output_matters() {
        return;
    }
    let spec = "-d,--directory -a,-A,--all,--almost-all -l,-g,-o,-n,-s,-i,-R,--recursive \
                -I,--ignore,-w,-T=";
    let args = scan(argv, spec);
    if args.has("-l") {
        return;
    }
    let mut names = Vec::new();
    let paths = if args.operands.is_empty() {
        &["."]
    } else {
        &args.operands[..]
    };
    for path in paths {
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
