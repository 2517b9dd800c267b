//! The built-in commands that work on files.

use crate::effect::Access;
use crate::machine::{Entry, FileKind, Process};
use crate::path::Flavour;
use crate::path::partial::{UNKNOWN_TEXT, base_name, join};
use crate::programs::windows::{Switches, folder_of, matches, names_folder};

/// Returns false if `name` is no such command.
pub fn describe(process: &mut Process, name: &str, words: &[String]) -> bool {
    let args = Switches::scan(words);
    match name {
        "copy" => copy(process, &args),
        "del" | "erase" => delete(process, &args),
        "md" | "mkdir" => process
            .effects()
            .access_all(Access::MakeDir, &args.operands),
        "mklink" => link(process, &args),
        "move" | "ren" | "rename" => {
            if let Some(source) = args.operands.first() {
                let destination = args.operands.get(1).unwrap_or(&".");
                if name == "move" {
                    relocate(process, source, destination);
                } else {
                    relocate(process, source, &join(&folder_of(source), destination));
                }
            }
        }
        // `rd` removes a junction itself, and never what is behind it.
        "rd" | "rmdir" => {
            for path in &args.operands {
                let path = path.trim_end_matches(['\\', '/']);
                if args.has("s") {
                    process.effects().take_away(path);
                } else {
                    process.effects().access(Access::Remove, path);
                }
            }
        }
        "type" => {
            for path in args
                .operands
                .iter()
                .flat_map(|it| matches(process, it))
                .collect::<Vec<_>>()
            {
                process.effects().access(Access::Read, &path);
            }
        }
        _ => return false,
    }
    true
}

/// Where `source` lands. A wildcard in the destination takes its text from the source's name.
fn target(process: &Process, source: &str, destination: &str) -> String {
    if names_folder(process, destination) {
        join(destination, base_name(&Flavour::Windows.slashed(source)))
    } else {
        destination.replace(['*', '?'], UNKNOWN_TEXT)
    }
}

fn copy(process: &mut Process, args: &Switches) {
    // `copy a + b c` joins files. Without `c`, it appends to `a`.
    let joined = args
        .operands
        .join("\n")
        .replace("\n+", "+")
        .replace("+\n", "+");
    let (sources, destination) = joined.split_once('\n').unwrap_or((&joined, "."));
    let is_one_name = process.files().kind(sources, true) != FileKind::Missing;
    if !is_one_name && let Some((first, _)) = sources.split_once('+') {
        for source in sources.split('+') {
            process.effects().access(Access::Read, source);
        }
        let target = target(process, first, destination);
        return process.effects().access(Access::Write, &target);
    }
    for source in files_named_by(process, sources) {
        let target = target(process, &source, destination);
        process.effects().access(Access::Read, &source);
        process.effects().access(Access::Write, &target);
        if process.files().kind(&source, true) == FileKind::File {
            process.effects().remember(&target, Entry::CopyOf(&source));
        }
    }
}

/// A folder stands for the files in it.
fn files_named_by(process: &Process, word: &str) -> Vec<String> {
    let mut paths = if process.files().is_dir(word) {
        matches(process, &join(word, "*"))
    } else {
        matches(process, word)
    };
    paths.retain(|path| !process.files().is_dir(path));
    paths
}

fn delete(process: &mut Process, args: &Switches) {
    for word in &args.operands {
        if !args.has("s") {
            for path in files_named_by(process, word) {
                process.effects().access(Access::Remove, &path);
            }
            continue;
        }
        let is_folder = process.files().is_dir(word);
        let folder = if is_folder {
            (*word).to_owned()
        } else {
            folder_of(word)
        };
        let anything = process.effects().anything_below(&folder);
        process.effects().access(Access::Remove, &anything);
        if process.machine.view.disk.platform.is_windows() {
            process.effects().empty_junctions(&folder);
        }
    }
}

fn relocate(process: &mut Process, sources: &str, destination: &str) {
    for source in matches(process, sources) {
        let target = target(process, &source, destination);
        let link = process.files().link_target(&source);
        let entry = link
            .as_deref()
            .map_or(Entry::CopyOf(&source), Entry::LinkTo);
        process.effects().access(Access::Replace, &target);
        process.effects().remember(&target, entry);
        process.effects().take_away(&source);
    }
}

fn link(process: &mut Process, args: &Switches) {
    let [name, target] = args.operands[..] else {
        return;
    };
    if process.files().link_target(name).is_some() {
        return process.effects().access(Access::Entry, name);
    }
    // A junction stores a full path, so its target counts from the working directory.
    let full = process.files().spelled(target);
    let entry = if args.has("h") {
        Entry::HardLinkTo(target)
    } else if args.has("j") {
        Entry::LinkTo(&full)
    } else {
        Entry::LinkTo(target)
    };
    process.effects().access(Access::Replace, name);
    process.effects().remember(name, entry);
}
