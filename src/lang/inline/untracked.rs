//! The paths that the reader has lost track of, and the writes whose target it does not know.

use std::collections::BTreeSet;

use crate::effect::Access;
use crate::machine::{FileKind, Process};
use crate::path::partial::{dir_name, starts_unknown};

#[derive(Default)]
pub struct Untracked {
    texts: BTreeSet<String>,
    /// The environment variables whose values the reader has followed.
    followed: BTreeSet<String>,
    pub has_unknown_write: bool,
}

impl Untracked {
    /// Notes values that go somewhere other than a plain read.
    pub fn lose(&mut self, values: &[String]) {
        let paths = values.iter().filter(|text| looks_like_path(text));
        self.texts.extend(paths.cloned());
    }

    /// The value of an environment variable, for the reader to follow.
    pub fn variable(&mut self, process: &mut Process, name: &str) -> Vec<String> {
        self.followed.insert(name.to_owned());
        Vec::from_iter(process.variable(name).as_deref().map(str::to_owned))
    }

    pub fn finish(mut self, process: &mut Process, program: &str) {
        if !self.has_unknown_write {
            return;
        }
        // There are too many ways to read the environment to follow them all.
        let reads_environment = ["env", "ENV", "expandvars"]
            .iter()
            .any(|word| program.contains(word));
        let program = if reads_environment { program } else { "" };
        let words = program.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        for word in words.filter(|word| word.starts_with(|c: char| c.is_ascii_uppercase())) {
            // These two are words of many programs that never read them.
            if !self.followed.contains(word) && !matches!(word, "PATH" | "PWD") {
                let values = self.variable(process, word);
                self.lose(&values);
            }
        }
        for text in self.texts {
            may_write(process, &text);
        }
    }
}

/// Records that the program may write `text`, if that is a path.
pub fn may_write(process: &mut Process, text: &str) {
    let exists = |path| {
        matches!(
            process.files().kind(path, true),
            FileKind::File | FileKind::Dir
        )
    };
    // `../utils` is far more often a piece of source code than a new file.
    let is_plausible = !text.starts_with("..")
        || exists(text)
        || (has_name(dir_name(text)) && exists(dir_name(text)));
    if looks_like_path(text) && is_plausible {
        process.effects().access(Access::MayWrite, text);
    }
}

fn looks_like_path(text: &str) -> bool {
    text.contains(['/', '.'])
        && has_name(text)
        && !starts_unknown(text)
        && !text.contains(['\n', '\\'])
}

fn has_name(path: &str) -> bool {
    path.contains(char::is_alphanumeric)
}
