//! Programs that start other commands in ways that a row cannot describe.

use super::options::{Style, scan_with};
use super::unknown;
use crate::machine::{Language, Lines, Process, Script, Value};
use crate::path::partial::{base_name, is_known};

pub fn shell(process: &mut Process, argv: &[String]) {
    let plain: Vec<String> = argv[1..]
        .iter()
        .map(|word| {
            if word == "+o" || word == "+O" {
                "-o".into()
            } else {
                word.clone()
            }
        })
        .collect();
    let args = scan_with(
        &plain,
        &["-c -s -n -o,-O,--rcfile,--init-file="],
        Style {
            abbreviations: false,
            ..Style::LAUNCHER
        },
    );
    let operands = args.command(usize::from(args.operands.first() == Some(&"-")));
    let language = if base_name(&argv[0]) == "zsh" {
        Language::Zsh
    } else {
        Language::Bash
    };
    match operands.first() {
        _ if args.has("-n") || args.has("--version") => {}
        Some(text) if args.has("-c") => {
            process.run_script(language, Script::Text(text), &operands[1..])
        }
        Some(path) if !args.has("-s") => {
            process.run_script(language, Script::File(path), &operands)
        }
        _ => {
            let text = process.stdio().input().text;
            process.run_script(
                language,
                Script::Text(&text),
                &[&argv[..1], &operands].concat(),
            );
        }
    }
}

pub fn env(process: &mut Process, argv: &[String]) {
    let spec = "-i,--ignore-environment -u,--unset= -C,--chdir= -S,--split-string= -P,-a,--argv0=";
    let args = scan_with(&argv[1..], &[spec], Style::LAUNCHER);
    let starts_empty = args.operands.first() == Some(&"-");
    if args.has("-i") || starts_empty {
        process.env.clear_variables();
    }
    for name in args.values("-u") {
        process.env.export(name, Value::Unset);
    }
    for folder in args.values("-C") {
        process.change_dir(folder);
    }
    let split = args
        .value("-S")
        .and_then(|text| shell_words::split(text).ok())
        .unwrap_or_default();
    let words: Vec<&str> = split
        .iter()
        .map(String::as_str)
        .chain(args.operands[starts_empty.into()..].iter().copied())
        .collect();
    run_with_variables(process, &words);
}

/// Runs `NAME=value ... command ...`.
pub(super) fn run_with_variables(process: &mut Process, mut words: &[&str]) {
    while let Some((name, value)) = words.first().and_then(|word| word.split_once('=')) {
        process.env.export(name, Value::Text(value.into()));
        words = &words[1..];
    }
    let mut argv: Vec<String> = words.iter().map(|word| (*word).to_owned()).collect();
    // Package runners take `prettier@3`.
    if let Some(program) = argv.first_mut().filter(|program| !program.contains('/')) {
        program.truncate(program.find('@').unwrap_or(program.len()));
    }
    process.run(".", &argv);
}

pub fn xargs(process: &mut Process, argv: &[String]) {
    let spec = "\
        -I,-J= -i,--replace? -0,--null -d,--delimiter= -n,--max-args= -L= -l,--max-lines? -a,\
        --arg-file= -r,--no-run-if-empty -P,--max-procs,-s,--max-chars,-E,-R,-S= -e,--eof?";
    let args = scan_with(&argv[1..], &[spec], Style::LAUNCHER);
    let input = match args.value("-a") {
        Some(path) => process
            .contents(path)
            .map_or_else(Lines::unknown, Lines::exact),
        None => process.stdio().input(),
    };
    let mut marker = args.value("-I");
    if marker.is_none() && args.has("-i") {
        marker = Some(args.value("-i").unwrap_or("{}"));
    }
    let split = |line: &str| match args.value("-d").filter(|delimiter| delimiter.len() == 1) {
        Some(delimiter) => line.split(delimiter).map(str::to_owned).collect(),
        None if marker.is_some() || args.has("-0") || args.has("-d") => vec![line.to_owned()],
        None => shell_words::split(line).unwrap_or_else(|_| vec![line.to_owned()]),
    };
    let lines: Vec<Vec<String>> = input
        .text
        .lines()
        .filter(|line| !line.is_empty())
        .map(split)
        .collect();
    let items = lines.concat();
    let count = args
        .value("-n")
        .and_then(|count| count.parse().ok())
        .filter(|count| *count > 0);
    let batches: Vec<&[String]> = match count {
        _ if marker.is_some() => items.chunks(1).collect(),
        Some(count) => items.chunks(count).collect(),
        None if args.has("-L") || args.has("-l") => lines.iter().map(Vec::as_slice).collect(),
        None if items.is_empty() && args.has("-r") => Vec::new(),
        None => vec![&items],
    };
    let command = if args.operands.is_empty() {
        vec!["echo".to_owned()]
    } else {
        args.command(0)
    };
    for batch in batches {
        match marker {
            Some(marker) => process.run(
                ".",
                &command
                    .iter()
                    .map(|word| word.replace(marker, &batch[0]))
                    .collect::<Vec<_>>(),
            ),
            None => process.run(".", &[&command, batch].concat()),
        }
    }
}

/// GNU parallel, with one list of inputs.
pub fn parallel(process: &mut Process, argv: &[String]) {
    let args = scan_with(
        &argv[1..],
        &["-j,--jobs,-P,-n,-N,--joblog,--delay,--timeout="],
        Style::LAUNCHER,
    );
    let mut parts = args.operands.splitn(2, |word| *word == ":::");
    let mut template = parts.next().unwrap_or_default().join(" ");
    if !is_known(&template) {
        return unknown::run_here(process, &[]);
    }
    if !template.contains('{') {
        template.push_str(" {}");
    }
    let input = process.stdio().input().text;
    let items = parts
        .next()
        .map_or_else(|| input.lines().collect(), <[_]>::to_vec);
    for item in items {
        let item = if template == " {}" {
            item.into()
        } else {
            shell_words::quote(item)
        };
        process.run_script(
            Language::Bash,
            Script::Text(&template.replace("{}", &item)),
            &[],
        );
    }
}
