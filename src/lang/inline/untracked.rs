//! The paths that the reader has lost track of, and the writes whose target it does not know.

use std::collections::BTreeSet;

use crate::effect::Access;
use crate::machine::{FileKind, Process};
use crate::path::partial::{dir_name, starts_unknown};

#[derive(Default)]
pub struct Untracked {
    texts: BTreeSet<String>,
    pub has_unknown_write: bool,
}

impl Untracked {
    /// Notes values that go somewhere other than a plain read.
    pub fn lose(&mut self, values: &[String]) {
        let paths = values.iter().filter(|text| looks_like_path(text));
        self.texts.extend(paths.cloned());
    }

    pub fn finish(self, process: &mut Process) {
        if self.has_unknown_write {
            for text in self.texts {
                may_write(process, &text);
            }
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
