//! Switches and wildcards, which each Windows program reads for itself.

use crate::machine::{Process, Sampler};
use crate::path::partial::{UNKNOWN_TEXT, base_name, dir_name, is_known, join};
use crate::path::{Flavour, pattern};

pub struct Switches<'a> {
    /// Without the slash.
    switches: Vec<&'a str>,
    pub operands: Vec<&'a str>,
}

impl<'a> Switches<'a> {
    pub fn scan(words: &'a [String]) -> Self {
        let (mut switches, mut operands) = (Vec::new(), Vec::new());
        for word in words {
            match word.strip_prefix('/') {
                // `/MIR` and `/LOG:a/b`.
                Some(rest) if !rest.split(':').next().unwrap_or(rest).contains(['/', '\\']) => {
                    switches.push(rest);
                }
                // `/s/q`.
                Some(rest) if rest.split('/').all(|letter| letter.len() == 1) => {
                    switches.extend(rest.split('/'));
                }
                _ => operands.push(word.as_str()),
            }
        }
        Self { switches, operands }
    }

    pub fn has(&self, name: &str) -> bool {
        self.value(name).is_some()
    }

    /// What follows the colon in `/NAME:value`.
    pub fn value(&self, name: &str) -> Option<&'a str> {
        self.switches.iter().find_map(|switch| {
            let (own, value) = switch.split_once(':').unwrap_or((switch, ""));
            own.eq_ignore_ascii_case(name).then_some(value)
        })
    }
}

/// The folder that holds `path`.
pub fn folder_of(path: &str) -> String {
    let path = Flavour::Windows.slashed(path);
    // A slash stays, since `C:` alone is not the top of the drive.
    join(dir_name(&path), "")
}

pub fn names_folder(process: &Process, path: &str) -> bool {
    path.ends_with(['/', '\\']) || process.files().is_dir(path)
}

/// The paths that `word` names. Only its last name can have wildcards, and they ignore case.
pub fn matches(process: &Process, word: &str) -> Vec<String> {
    let slashed = Flavour::Windows.slashed(word);
    let name = base_name(&slashed);
    if !name.contains(['*', '?']) {
        return vec![word.to_owned()];
    }
    let folder = folder_of(word);
    let mut entries = process.files().list(&folder);
    entries.retain(|(entry, _)| is_match(name, entry));
    let mut names = Sampler::names(&process.machine.purpose, &entries);
    if names.is_empty() || !is_known(word) {
        // The files may have been made by a program that ran before.
        names.push(name.replace(['*', '?'], UNKNOWN_TEXT));
    }
    names.iter().map(|name| join(&folder, name)).collect()
}

pub(super) fn is_match(wildcard: &str, name: &str) -> bool {
    let wildcard = wildcard.to_lowercase().replace('[', "\\[");
    let name = name.to_lowercase();
    // `*.*` also matches a name without a dot.
    pattern::matches(&wildcard, &name) || pattern::matches(&wildcard, &(name + "."))
}
