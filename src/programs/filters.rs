//! Programs that pass lines on. They matter because the lines may be paths or commands for a later
//! program.

use regex_lite::Regex;

use super::options::scan;
use crate::effect::Access;
use crate::machine::{Lines, Process};
use crate::path::partial::{UNKNOWN_TEXT, base_name, is_known};

/// More input than this is data, not a list of paths worth following.
const MOST_LINES: usize = 500;
const LONGEST_LINE: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Basic,
    Extended,
}

pub fn cat(process: &mut Process, argv: &[String]) {
    let mut args = scan(argv, "");
    if args.operands.is_empty() {
        args.operands.push("-");
    }
    for path in args.operands {
        if path != "-" {
            process.effects().access(Access::Read, path);
        }
        if process.stdio().output_matters() {
            let lines = if path == "-" {
                process.stdio().input()
            } else {
                process
                    .contents(path)
                    .map_or_else(Lines::unknown, Lines::exact)
            };
            process.stdio().print(lines);
        }
    }
}

pub fn head_or_tail(process: &mut Process, argv: &[String]) {
    let args = scan(argv, "-n,--lines= -c,--bytes= -s,--pid=");
    process.effects().access_all(Access::Read, &args.operands);
    if args.has("-c") || !process.stdio().output_matters() {
        return;
    }
    let Some((lines, exact)) = input_lines(process, &args.operands) else {
        return;
    };
    let old_style = argv
        .get(1)
        .and_then(|first| first.strip_prefix('-'))
        .filter(|digits| digits.parse::<u32>().is_ok());
    let count = args.value("-n").or(old_style).unwrap_or("10");
    let kept = match count
        .parse::<usize>()
        .map(|number| number.min(lines.len() + 1))
    {
        Ok(number) if exact && base_name(&argv[0]).ends_with("head") => {
            &lines[..number.min(lines.len())]
        }
        Ok(number) if exact && count.starts_with('+') => &lines[number.saturating_sub(1)..],
        Ok(number) if exact => &lines[lines.len().saturating_sub(number)..],
        _ => return process.stdio().print_lines(lines, false),
    };
    process.stdio().print_lines(kept, true);
}

pub fn cut(process: &mut Process, argv: &[String]) {
    let args = scan(
        argv,
        "-d,--delimiter= -f,--fields= -c,-b,--characters,--bytes=",
    );
    process.effects().access_all(Access::Read, &args.operands);
    if !process.stdio().output_matters() {
        return;
    }
    let Some(range) = args.value("-f").or(args.value("-c")) else {
        return;
    };
    let (from, to) = range.split_once('-').unwrap_or((range, range));
    let bound = |text: &str, open: usize| {
        if text.is_empty() {
            Some(open)
        } else {
            text.parse().ok()
        }
    };
    let (Some(from @ 1..), Some(to), Some((lines, exact))) = (
        bound(from, 1),
        bound(to, usize::MAX),
        input_lines(process, &args.operands),
    ) else {
        return;
    };
    let delimiter = args.value("-d").unwrap_or("\t");
    let part = |line: &String| match line.contains(delimiter) {
        _ if args.has("-c") && is_known(line) => line.chars().take(to).skip(from - 1).collect(),
        _ if args.has("-c") => UNKNOWN_TEXT.to_string(),
        true => line
            .split(delimiter)
            .take(to)
            .skip(from - 1)
            .collect::<Vec<_>>()
            .join(delimiter),
        false => line.clone(),
    };
    process.stdio().print_lines(lines.iter().map(part), exact);
}

/// Only the uses that leave paths as they are, such as `tr '\n' '\0'` and `tr -d '\r'`.
pub fn tr(process: &mut Process, argv: &[String]) {
    let is_separator = |set: &&str| matches!(*set, "\\n" | "\\0" | "\\000" | "\\r" | " " | "\n");
    if process.stdio().output_matters() && scan(argv, "").operands.iter().all(is_separator) {
        let input = process.stdio().input();
        process.stdio().print(input);
    }
}

/// For a program that may drop or reorder lines, but does not change them.
pub(super) fn pass_some(process: &mut Process) {
    if process.stdio().output_matters() {
        let input = process.stdio().input();
        process.stdio().print(Lines {
            exact: false,
            ..input
        });
    }
}

/// The lines of the one file or else the input, and whether they are exactly these. An unknown line
/// may stand for many.
pub(super) fn input_lines(process: &mut Process, files: &[&str]) -> Option<(Vec<String>, bool)> {
    let input = match files {
        [] | ["-"] => process.stdio().input(),
        [file] => Lines::exact(process.contents(file).filter(|text| is_short(text))?),
        _ => return None,
    };
    let lines: Vec<_> = input
        .text
        .lines()
        .take(MOST_LINES + 1)
        .map(str::to_owned)
        .collect();
    if lines.len() > MOST_LINES || !lines.iter().all(|line| is_short(line)) {
        return None;
    }
    Some((lines, input.exact && is_known(&input.text)))
}

pub(super) fn is_short(line: &str) -> bool {
    line.len() <= LONGEST_LINE
}

/// A POSIX regular expression. In the basic dialect the backslash works the other way round for
/// these characters.
pub(super) fn regex(pattern: &str, dialect: Dialect) -> Option<Regex> {
    if !is_known(pattern) {
        return None;
    }
    let mut spelled = String::new();
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        let (escaped, c) = if c == '\\' {
            (true, chars.next()?)
        } else {
            (false, c)
        };
        if escaped != (dialect == Dialect::Basic && "(){}+?|".contains(c)) {
            spelled.push('\\');
        }
        spelled.push(c);
    }
    Regex::new(&spelled).ok()
}
