//! `python` and `pip`.

use super::options::{Style, scan_with};
use super::{table, unknown};
use crate::effect::{Access, Report};
use crate::lang::inline::{self, Language};
use crate::machine::{FileKind, Host};
use crate::path::partial::{dir_name, join};

pub fn python(host: &mut dyn Host, argv: &[String]) {
    let mut rest = &argv[1..];
    // `-c` and `-m` end python's own options, which the general scanner cannot know.
    while let [option, after @ ..] = rest
        && option.len() > 1
        && option.starts_with('-')
    {
        rest = after;
        let Some(at) = option
            .find(['c', 'm', 'W', 'X'])
            .filter(|_| !option.starts_with("--"))
        else {
            continue;
        };
        let mut value = &option[at + 1..];
        if let ([next, after @ ..], "") = (rest, value) {
            (value, rest) = (next, after);
        }
        match option.as_bytes()[at] {
            b'c' => return inline::run(host, Language::Python, value, rest),
            b'm' => return run_module(host, &argv[0], value, rest),
            _ => {}
        }
    }
    if !unknown::only_asks_about_itself(&argv[1..]) {
        inline::run_file_or_input(host, Language::Python, rest);
    }
}

fn run_module(host: &mut dyn Host, interpreter: &str, module: &str, args: &[String]) {
    if module == "pip" {
        pip(host, &[&[interpreter.to_owned()], args].concat());
    } else if !table::describe(host, &module.replace("pre_commit", "pre-commit"), args) {
        unknown::run_here(host, args);
    }
}

pub fn pip(host: &mut dyn Host, argv: &[String]) {
    let spec = "-t,--target,--prefix,--root= -d,--dest,-w,--wheel-dir= -e,--editable= --python= --user,--dry-run \
                -r,--requirement,-c,--constraint,-i,--index-url,-f,--find-links,--cache-dir,--proxy=";
    let args = scan_with(&argv[1..], &[spec], Style::EXACT);
    match args.operands.first().copied() {
        Some("download" | "wheel") => host.access(Access::Into, args.value("-d").unwrap_or(".")),
        Some("install" | "uninstall") => {
            host.report(Report::UnseenCode);
            // Building a local project leaves files in it.
            for project in args.values("-e").chain(args.operands[1..].iter().copied()) {
                let project = project.split('[').next().unwrap_or(project);
                if (project.starts_with('.') || project.contains('/')) && host.is_dir(project) {
                    host.access(Access::RunIn, project);
                }
            }
            match args.value("-t") {
                Some(folder) => host.access(Access::Into, folder),
                None if args.has("--user") => {}
                None => change_environment(host, Some(args.value("--python").unwrap_or(&argv[0]))),
            }
        }
        _ => {}
    }
}

/// Installs into the environment that `program` belongs to, or else the active one, or else the project's.
pub(super) fn change_environment(host: &mut dyn Host, program: Option<&str>) {
    let first_on_path = host
        .variable("PATH")
        .map(|path| dir_name(path.split(':').next().unwrap_or("")).to_owned());
    let environment = match program.filter(|program| program.contains('/')) {
        Some(program) => dir_name(dir_name(program)).to_owned(),
        None => first_on_path
            .filter(|folder| host.kind(&join(folder, "pyvenv.cfg"), true) == FileKind::File)
            .or_else(|| {
                host.variable("VIRTUAL_ENV")
                    .map(|folder| folder.to_string())
            })
            .unwrap_or_else(|| ".venv".to_owned()),
    };
    if host.is_dir(&environment) {
        host.access(Access::Reinstall, &environment);
    }
}
