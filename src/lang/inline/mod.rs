//! Programs in Python, JavaScript, Perl, Ruby and PHP that are part of the command.
//!
//! Only literal paths, and variables that hold them, are followed to a writing call. Computed paths are the fence's
//! job.

mod calls;
mod helpers;
mod reader;
mod tokens;

pub use tokens::{Token, tokens};

use crate::effect::{Access, Report};
use crate::machine::Host;
use crate::path::partial::{UNKNOWN_TEXT, base_name};
use crate::programs::options::{Style, scan_with};
use crate::programs::unknown;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    /// Also PHP, whose variables, strings and `.` are Perl's.
    Perl,
    Ruby,
    Awk,
}

pub fn node(host: &mut dyn Host, argv: &[String]) {
    let spec = "-e,--eval,-p,--print,-pe= -c,--check -r,--require,--import,--loader=";
    let args = scan_with(
        &argv[1..],
        &[spec],
        Style {
            own_operands: 0,
            ..Style::SINGLE_DASH
        },
    );
    match args.value("-e") {
        Some(program) => run(host, Language::JavaScript, program, &args.command(0)),
        None if args.has("-c") || unknown::only_asks_about_itself(&argv[1..]) => {}
        None => run_file_or_input(host, Language::JavaScript, &args.command(0)),
    }
}

pub fn perl_or_kin(host: &mut dyn Host, argv: &[String]) {
    let (language, spec) = match base_name(&argv[0]) {
        name if name.starts_with("ruby") => (Language::Ruby, "-e= -i? -c -r,-I,-C,-E= -F,-W,-x?"),
        name if name.starts_with("php") => (Language::Perl, "-e,-r= -c,-l -d="),
        _ => (Language::Perl, "-e,-E= -i? -c -I= -M,-m,-F,-C,-x,-d,-D,-V?"),
    };
    let args = scan_with(&argv[1..], &[spec], Style::LAUNCHER);
    if args.has("-c") || unknown::only_asks_about_itself(&argv[1..]) {
        return;
    }
    let files = args
        .operands
        .get(usize::from(!args.has("-e"))..)
        .unwrap_or_default();
    host.access_all(
        if args.has("-i") {
            Access::Entry
        } else {
            Access::Read
        },
        files,
    );
    if args.has("-e") {
        run(
            host,
            language,
            &args.values("-e").collect::<Vec<_>>().join("\n"),
            &args.command(0),
        );
    } else {
        run_file_or_input(host, language, &args.command(0));
    }
}

pub fn run(host: &mut dyn Host, language: Language, program: &str, args: &[String]) {
    host.report(Report::UnseenCode);
    reader::read(host, language, program, args);
}

/// `words` are a script and its arguments. A script that the command has just written is as good as inline.
pub fn run_file_or_input(host: &mut dyn Host, language: Language, words: &[String]) {
    let (script, args) = words
        .split_first()
        .map_or(("-", words), |(script, args)| (script.as_str(), args));
    let program = if script == "-" {
        Some(host.input().text)
    } else {
        host.is_fresh(script)
            .then(|| host.contents(script))
            .flatten()
    };
    match program.filter(|text| text.trim() != UNKNOWN_TEXT) {
        Some(program) if script == "-" => run(host, language, &program, args),
        program => {
            unknown::run_here(host, args);
            if let Some(program) = program {
                run(host, language, &program, args);
            }
        }
    }
}
