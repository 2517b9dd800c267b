//! `python` and `pip`.

use super::options::{Style, scan_with};
use super::virtual_env::{local_project, pip_install, user_install};
use super::{interpreters, table, unknown};
use crate::effect::{Access, Report};
use crate::machine::{Language, Process, Script};

pub fn python(process: &mut Process, argv: &[String]) {
    let mut rest = &argv[1..];
    // `-c` and `-m` end python's own options, which the general scanner cannot know.
    while let [option, after @ ..] = rest
        && option.len() > 1
        && option.starts_with('-')
    {
        rest = after;
        if option.starts_with("--") {
            continue;
        }
        let Some(at) = option.find(['c', 'm', 'W', 'X']) else {
            continue;
        };
        let mut value = &option[at + 1..];
        if let ([next, after @ ..], "") = (rest, value) {
            (value, rest) = (next, after);
        }
        match option.as_bytes()[at] {
            b'c' => return process.run_script(Language::Python, Script::Text(value), rest),
            b'm' => return run_module(process, &argv[0], value, rest),
            _ => {}
        }
    }
    if !unknown::only_asks_about_itself(&argv[0], &argv[1..]) {
        interpreters::run_file_or_input(process, Language::Python, rest);
    }
}

fn run_module(process: &mut Process, interpreter: &str, module: &str, args: &[String]) {
    if module == "pip" {
        pip(process, &[&[interpreter.to_owned()], args].concat());
    } else if !table::describe(process, &module.replace("pre_commit", "pre-commit"), args) {
        unknown::run_here(process, args);
    }
}

pub fn pip(process: &mut Process, argv: &[String]) {
    let spec = "\
        -t,--target,--prefix,--root= -d,--dest,-w,--wheel-dir= -e,--editable= --python= --user \
        --dry-run -r,--requirement,-c,--constraint,-i,--index-url,-f,--find-links,--cache-dir,\
        --proxy=";
    let args = scan_with(&argv[1..], &[spec], Style::EXACT);
    match args.operands.first().copied() {
        Some("download" | "wheel") => process
            .effects()
            .access(Access::Into, args.value("-d").unwrap_or(".")),
        Some("install" | "uninstall") => {
            process.effects().report(Report::UnseenCode);
            // Building a local project leaves files in it.
            let packages: Vec<&str> = args
                .values("-e")
                .chain(args.operands[1..].iter().copied())
                .collect();
            for package in &packages {
                if let Some(project) = local_project(process, package) {
                    process.effects().access(Access::RunIn, project);
                }
            }
            match args.value("-t") {
                Some(folder) => process.effects().access(Access::Into, folder),
                None if args.has("--dry-run") => {}
                None if args.has("--user") => user_install(process, &packages),
                None => pip_install(
                    process,
                    args.value("--python").unwrap_or(&argv[0]),
                    &packages,
                ),
            }
        }
        _ => {}
    }
}
