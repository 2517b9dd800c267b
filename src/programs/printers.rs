//! Programs whose output follows from their arguments, and so gives `$(...)` its value.

use super::options::scan;
use crate::escapes;
use crate::machine::{Lines, Process};
use crate::path::partial::{UNKNOWN_TEXT, base_name, dir_name, is_known};

/// A format is used again for each further argument, so the output can grow with the square of the
/// input.
const LONGEST_OUTPUT: usize = 16 << 20;

pub fn echo(process: &mut Process, argv: &[String]) {
    if !process.stdio().output_matters() {
        return;
    }
    let is_option = |word: &&String| {
        word.len() > 1
            && word
                .strip_prefix('-')
                .is_some_and(|rest| rest.chars().all(|c| "neE".contains(c)))
    };
    let (options, words) = argv[1..].split_at(argv[1..].iter().take_while(is_option).count());
    let has = |letter| options.iter().any(|option| option.contains(letter));
    let text = if has('e') {
        escapes::decode(&words.join(" "))
    } else {
        words.join(" ")
    };
    process
        .stdio()
        .print(Lines::exact(if has('n') { text } else { text + "\n" }));
}

pub fn printf(process: &mut Process, argv: &[String]) {
    if process.stdio().output_matters() {
        process.stdio().print(Lines::exact(format(&argv[1..])));
    }
}

/// What `printf` prints for these arguments. Conversions that pad or calculate give unknown text.
pub fn format(args: &[String]) -> String {
    let args = &args[usize::from(args.first().is_some_and(|first| first == "--"))..];
    let Some((template, values)) = args.split_first() else {
        return String::new();
    };
    let template = escapes::decode(template);
    let mut values = values.iter().map(String::as_str);
    let mut output = String::new();
    loop {
        let left = values.len();
        let mut rest = template.as_str();
        while let Some((plain, conversion)) = rest.split_once('%') {
            output.push_str(plain);
            let end = conversion
                .find(|c: char| c.is_ascii_alphabetic() || c == '%')
                .map_or(conversion.len(), |at| at + 1);
            let mut next = || values.next().unwrap_or("");
            match &conversion[..end] {
                "%" => output.push('%'),
                "s" | "d" | "i" => output.push_str(next()),
                "b" => output.push_str(&escapes::decode(next())),
                "q" => output.push_str(&shell_words::quote(next())),
                _ => {
                    next();
                    output.push_str(UNKNOWN_TEXT);
                }
            }
            rest = &conversion[end..];
        }
        output.push_str(rest);
        if output.len() > LONGEST_OUTPUT {
            return UNKNOWN_TEXT.into();
        }
        if values.len() == 0 || values.len() == left {
            return output;
        }
    }
}

pub fn dirname(process: &mut Process, argv: &[String]) {
    process
        .stdio()
        .print_lines(scan(argv, "").operands.into_iter().map(dir_name), true);
}

pub fn basename(process: &mut Process, argv: &[String]) {
    let args = scan(argv, "-a,--multiple -s,--suffix=");
    let (paths, suffix) = match &args.operands[..] {
        [path, suffix] if !args.has("-a") && !args.has("-s") => {
            (std::slice::from_ref(path), *suffix)
        }
        paths => (paths, args.value("-s").unwrap_or("")),
    };
    process.stdio().print_lines(
        paths
            .iter()
            .map(|path| base_name(path))
            .map(|name| name.strip_suffix(suffix).unwrap_or(name)),
        true,
    );
}

/// `realpath` and `readlink`.
pub fn realpath(process: &mut Process, argv: &[String]) {
    if !process.stdio().output_matters() {
        return;
    }
    let spec = "\
        -f,-e,-m,--canonicalize,--canonicalize-existing,--canonicalize-missing -s,--strip,\
        --no-symlinks --relative-to,--relative-base=";
    let args = scan(argv, spec);
    let is_readlink = base_name(&argv[0]).ends_with("readlink");
    for path in &args.operands {
        let answer = match args.value("--relative-to") {
            _ if is_readlink && !args.has("-f") => process.files().link_target(path),
            Some(base) => Some(relative(
                &process.files().resolve(path),
                &process.files().resolve(base),
            )),
            None if args.has("-s") && is_known(path) => Some(process.files().spelled(path)),
            None => Some(process.files().resolve(path)),
        };
        process
            .stdio()
            .print_lines([answer.as_deref().unwrap_or(UNKNOWN_TEXT)], true);
    }
}

fn relative(path: &str, base: &str) -> String {
    let names = |path| str::split(path, '/').filter(|name| !name.is_empty());
    let shared = names(path)
        .zip(names(base))
        .take_while(|(a, b)| a == b)
        .count();
    let steps: Vec<_> = names(base)
        .skip(shared)
        .map(|_| "..")
        .chain(names(path).skip(shared))
        .collect();
    if !is_known(base) {
        UNKNOWN_TEXT.into()
    } else if steps.is_empty() {
        ".".into()
    } else {
        steps.join("/")
    }
}

pub fn printenv(process: &mut Process, argv: &[String]) {
    for name in &argv[1..] {
        let value = process.variable(name);
        process.stdio().print_lines(value, true);
    }
}

/// Where the program is does not matter, but its name does: `$(which cp)` is still `cp`.
pub fn which(process: &mut Process, argv: &[String]) {
    process.stdio().print_lines(
        scan(argv, "")
            .operands
            .iter()
            .map(|name| format!("/{UNKNOWN_TEXT}/bin/{name}")),
        true,
    );
}
