//! Windows' own programs, and Windows' names for any program.
//!
//! They are understood on every system, since WSL can start them. Each reads its paths in the
//! Windows flavour, after `native_words` has done what Git Bash does to the arguments of a native
//! program. `arguments` has their switches and wildcards, which the cmd language shares.

mod arguments;
mod copiers;

pub use arguments::{Switches, folder_of, matches, names_folder};

use super::options::scan;
use crate::effect::Access;
use crate::machine::{FileKind, Language, Process, Script};
use crate::path::{Flavour, drive_letter, windows_spelling};

/// The program's path without `.exe`, `.cmd` or `.bat`, if it ends in one of them.
pub fn without_extension(path: &str) -> Option<&str> {
    let (stem, extension) = path.split_at_checked(path.len().checked_sub(4)?)?;
    let mut known = [".exe", ".cmd", ".bat"].iter();
    known
        .any(|it| it.eq_ignore_ascii_case(extension))
        .then_some(stem)
}

pub fn is_batch_file(path: &str) -> bool {
    without_extension(path).is_some_and(|stem| !path[stem.len()..].eq_ignore_ascii_case(".exe"))
}

pub(super) fn model(name: &str) -> Option<fn(&mut Process, &[String])> {
    Some(match name {
        "attrib" => |process, argv| run(process, argv, attrib),
        "cmd" => |process, argv| run(process, argv, cmd),
        "cygpath" | "wslpath" => convert_path,
        "findstr" => |process, argv| run(process, argv, findstr),
        "icacls" => |process, argv| run(process, argv, icacls),
        "robocopy" => |process, argv| run(process, argv, copiers::robocopy),
        "xcopy" => |process, argv| run(process, argv, copiers::xcopy),
        _ => return None,
    })
}

/// Walks the batch file `argv[0]`.
pub(super) fn run_batch_file(process: &mut Process, argv: &[String]) {
    let words = native_words(process, argv);
    process.run_script(Language::Cmd, Script::File(&words[0]), &words);
}

fn run(process: &mut Process, argv: &[String], describe: fn(&mut Process, &[String])) {
    let words = native_words(process, &argv[1..]);
    let outer = std::mem::replace(&mut process.machine.view.flavour, Flavour::Windows);
    describe(process, &words);
    process.machine.view.flavour = outer;
}

/// Git Bash turns `/c/work` into a Windows path, and `//c` into the switch `/c`.
fn native_words(process: &Process, words: &[String]) -> Vec<String> {
    let view = &process.machine.view;
    let convert = |word: &String| {
        if let Some(rest) = word.strip_prefix("//")
            && !rest.split(':').next().unwrap_or(rest).contains(['/', '\\'])
        {
            return word[1..].to_owned();
        }
        if view.flavour == Flavour::GitBash && word.starts_with('/') {
            let path = view.read_path("/", word);
            if path.len() > "/c".len() && drive_letter(&path).is_some() {
                return windows_spelling(&path);
            }
        }
        word.clone()
    };
    words.iter().map(convert).collect()
}

fn cmd(process: &mut Process, words: &[String]) {
    let starts_command = |word: &String| {
        let switch = word.get(..2).unwrap_or("").to_ascii_lowercase();
        matches!(switch.as_str(), "/c" | "/k" | "/r")
    };
    let Some(at) = words.iter().position(starts_command) else {
        let text = process.stdio().input().text;
        return process.run_script(Language::Cmd, Script::Text(&text), words);
    };
    let attached = words[at][2..].trim_start();
    let rest = words[at + 1..].iter().map(String::as_str);
    let command: Vec<&str> = [attached]
        .into_iter()
        .filter(|it| !it.is_empty())
        .chain(rest)
        .collect();
    let is_program = |word: &str| process.files().kind(word, true) == FileKind::File;
    let text = match command[..] {
        // cmd drops the quotes around a whole command.
        [whole] if !is_program(whole) => match whole.strip_prefix("\"\"") {
            Some(_) => whole[1..].strip_suffix('"').unwrap_or(whole).to_owned(),
            None => whole.to_owned(),
        },
        _ => command
            .iter()
            .map(|word| quoted(word))
            .collect::<Vec<_>>()
            .join(" "),
    };
    process.run_script(Language::Cmd, Script::Text(&text), &words[..at]);
}

/// The word as it stands in a Windows command line.
fn quoted(word: &str) -> String {
    if word.is_empty() || (word.contains([' ', '\t']) && !word.contains('"')) {
        format!("\"{word}\"")
    } else {
        word.to_owned()
    }
}

/// `cygpath` and `wslpath`.
fn convert_path(process: &mut Process, argv: &[String]) {
    let args = scan(
        argv,
        "-w,--windows -m,--mixed -u,--unix -a,--absolute -t,--type=",
    );
    for word in &args.operands {
        let view = &process.machine.view;
        let cwd = &process.env.dir().logical;
        let mut path = if view.disk.platform.is_windows() {
            view.read_path(cwd, word).into_owned()
        } else {
            Flavour::read_in_wsl(word, cwd)
        };
        if args.has("-a") {
            path = process.files().spelled(&path);
        }
        if args.has("-w") {
            path = windows_spelling(&path);
        }
        process.stdio().print_lines([path], true);
    }
}

fn attrib(process: &mut Process, words: &[String]) {
    let args = Switches::scan(words);
    let is_change = |word: &&str| word.len() == 2 && word.starts_with(['+', '-']);
    if args.operands.iter().any(is_change) {
        let path = args.operands.iter().find(|word| !is_change(word));
        change_attributes(process, path.unwrap_or(&"*"), args.has("s"));
    }
}

fn icacls(process: &mut Process, words: &[String]) {
    let args = Switches::scan(words);
    let changes =
        "grant deny remove reset setowner setintegritylevel inheritance restore substitute";
    if let Some(path) = args.operands.first()
        && changes.split(' ').any(|name| args.has(name))
    {
        change_attributes(process, path, args.has("t"));
    }
    for pair in words.windows(2) {
        if pair[0].eq_ignore_ascii_case("/save") {
            process.effects().access(Access::Write, &pair[1]);
        }
    }
}

fn change_attributes(process: &mut Process, word: &str, is_recursive: bool) {
    if !is_recursive {
        for path in matches(process, word) {
            process.effects().access(Access::Write, &path);
        }
    } else if process.files().is_dir(word) {
        process.effects().access(Access::Tree, word);
    } else {
        let anything = process.effects().anything_below(&folder_of(word));
        process.effects().access(Access::Write, &anything);
    }
}

fn findstr(process: &mut Process, words: &[String]) {
    let args = Switches::scan(words);
    let names_text = args.value("c").is_none() && args.value("g").is_none();
    for word in args.operands.iter().skip(names_text.into()) {
        if process.machine.purpose.watches_reads {
            for path in matches(process, word) {
                process.effects().access(Access::Read, &path);
            }
        }
    }
}
