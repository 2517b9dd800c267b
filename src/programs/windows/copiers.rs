//! `robocopy` and `xcopy`.

use super::arguments::{Switches, folder_of, matches, names_folder};
use crate::effect::Access;
use crate::machine::Process;
use crate::path::Flavour;
use crate::path::partial::{UNKNOWN_TEXT, base_name, join};
use crate::programs::transfer::merge_folder;

pub fn robocopy(process: &mut Process, words: &[String]) {
    // It takes `-MIR` too, which Git Bash leaves alone.
    let words: Vec<String> = words
        .iter()
        .map(|word| {
            word.strip_prefix('-')
                .map_or(word.clone(), |name| format!("/{name}"))
        })
        .collect();
    let args = Switches::scan(&words);
    for name in ["log", "log+", "unilog", "unilog+"] {
        if let Some(path) = args.value(name) {
            process.effects().access(Access::Write, path);
        }
    }
    // The names after `/XF` and `/XD` are left out, not copied.
    let is_exclusion = |word: &String| ["/xf", "/xd"].contains(&word.to_lowercase().as_str());
    let included = words.split(is_exclusion).next().unwrap_or_default();
    let operands = Switches::scan(included).operands;
    let [source, destination, ..] = args.operands[..] else {
        return;
    };
    if args.has("l") {
        return;
    }
    let names = operands.get(2..).unwrap_or_default();
    let purges = args.has("mir") || args.has("purge");
    let moves = args.has("mov") || args.has("move");
    process.effects().access(Access::Read, source);
    if purges {
        process.effects().access(Access::Tree, destination);
        if process.machine.view.disk.platform.is_windows() && !args.has("xj") {
            process.effects().empty_junctions(destination);
        }
    }
    if names.is_empty() || args.has("s") || args.has("e") {
        merge_folder(process, source, destination, Access::Write);
        if moves {
            process.effects().access(Access::Tree, source);
        }
        return;
    }
    for name in names {
        for path in copy_into(process, &join(source, name), destination) {
            if moves {
                process.effects().access(Access::Remove, &path);
            }
        }
    }
}

pub fn xcopy(process: &mut Process, words: &[String]) {
    let args = Switches::scan(words);
    let Some(source) = args.operands.first() else {
        return;
    };
    let destination = args.operands.get(1).unwrap_or(&".");
    let has_wildcard = source.contains(['*', '?']);
    if args.has("l") {
        return;
    }
    if process.files().is_dir(source) {
        process.effects().access(Access::Read, source);
        merge_folder(process, source, destination, Access::Write);
    } else if has_wildcard && (args.has("s") || args.has("e")) {
        merge_folder(process, &folder_of(source), destination, Access::Write);
    } else if has_wildcard || names_folder(process, destination) {
        copy_into(process, source, destination);
    } else {
        process.effects().access(Access::Read, source);
        // A final `*` answers the question whether the destination is a file.
        let target = destination
            .trim_end_matches('*')
            .replace(['*', '?'], UNKNOWN_TEXT);
        process.effects().access(Access::Write, &target);
    }
}

/// Returns the files that `word` names.
fn copy_into(process: &mut Process, word: &str, folder: &str) -> Vec<String> {
    let sources = matches(process, word);
    for source in &sources {
        let target = join(folder, base_name(&Flavour::Windows.slashed(source)));
        process.effects().access(Access::Read, source);
        process.effects().access(Access::Write, &target);
    }
    sources
}
