//! The command lines of `node`, `perl`, `ruby` and `php`.

use super::options::{Style, scan_with};
use super::unknown;
use crate::effect::Access;
use crate::machine::{Language, Process, Script};
use crate::path::partial::{UNKNOWN_TEXT, base_name};

pub fn node(process: &mut Process, argv: &[String]) {
    let spec = "\
        -e,--eval,-p,--print,-pe= -c,--check -r,--require,--import,--loader,--experimental-loader,\
        --input-type,--env-file,-C,--conditions,--tsconfig,-P,--project,-O,--compiler-options=";
    let args = scan_with(
        &argv[1..],
        &[spec],
        Style {
            own_operands: 0,
            ..Style::SINGLE_DASH
        },
    );
    match args.value("-e") {
        Some(program) => process.run_script(
            Language::JavaScript,
            Script::Text(program),
            &args.command(0),
        ),
        None if args.has("-c") || unknown::only_asks_about_itself(&argv[0], &argv[1..]) => {}
        None => run_file_or_input(process, Language::JavaScript, &args.command(0)),
    }
}

pub fn perl_or_kin(process: &mut Process, argv: &[String]) {
    let (language, spec) = match base_name(&argv[0]) {
        name if name.starts_with("ruby") => (Language::Ruby, "-e= -i? -c -r,-I,-C,-E= -F,-W,-x?"),
        name if name.starts_with("php") => (Language::Perl, "-e,-r= -c,-l -d="),
        _ => (Language::Perl, "-e,-E= -i? -c -I= -M,-m,-F,-C,-x,-d,-D,-V?"),
    };
    let args = scan_with(&argv[1..], &[spec], Style::LAUNCHER);
    if args.has("-c") || unknown::only_asks_about_itself(&argv[0], &argv[1..]) {
        return;
    }
    let files = args
        .operands
        .get(usize::from(!args.has("-e"))..)
        .unwrap_or_default();
    let access = if args.has("-i") {
        Access::Entry
    } else {
        Access::Read
    };
    process.effects().access_all(access, files);
    if args.has("-e") {
        let program = args.values("-e").collect::<Vec<_>>().join("\n");
        process.run_script(language, Script::Text(&program), &args.command(0));
    } else {
        run_file_or_input(process, language, &args.command(0));
    }
}

/// `words` are a script and its arguments. Without a script, or with `-`, it is standard input.
pub(super) fn run_file_or_input(process: &mut Process, language: Language, words: &[String]) {
    let (script, args) = words
        .split_first()
        .map_or(("-", words), |(script, args)| (script.as_str(), args));
    if script != "-" {
        unknown::run_here(process, args);
        return process.run_script(language, Script::File(script), args);
    }
    let program = process.stdio().input().text;
    if program.trim() == UNKNOWN_TEXT {
        unknown::run_here(process, args);
    } else {
        process.run_script(language, Script::Text(&program), args);
    }
}
