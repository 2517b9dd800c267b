//! The shared git state from before a call.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::index::KeptIndex;
use super::refs;
use crate::checkout::Checkout;
use crate::{files, sys};

pub(super) const STASH_LOG: &str = "logs/refs/stash";
/// Files of the shared git dir that are restored whole.
const PLAIN_FILES: [&str; 3] = ["shallow", "info/exclude", "info/attributes"];
const MOST_HOOKS: usize = 8;
/// For all copies together.
const MOST_BYTES: u64 = 256 << 10;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Baseline {
    /// By their paths in the shared git dir.
    pub(super) files: BTreeMap<String, Before>,
    /// Whether `files` names every hook that there was.
    pub(super) lists_hooks: bool,
    /// The commit that the main checkout's branch was at.
    pub(super) tip: Option<String>,
    pub(super) index: Option<KeptIndex>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Before {
    Missing,
    Text {
        text: String,
        mode: u32,
    },
    /// A link, or a file that is too large, unreadable or not text.
    Unknown,
}

impl Baseline {
    /// Starts no process, and reads the same few files however many worktrees there are.
    pub fn take(worktree: &Checkout) -> Self {
        let mut baseline = Self::default();
        let Some(git) = &worktree.git else {
            return baseline;
        };
        let mut room = MOST_BYTES;
        for name in ["HEAD", "config", STASH_LOG].into_iter().chain(PLAIN_FILES) {
            let before = Before::read(&git.common.join(name), &mut room);
            baseline.files.insert(name.to_owned(), before);
        }
        if let Some(hooks) = hook_names(&git.common) {
            baseline.lists_hooks = true;
            for (number, name) in hooks.into_iter().enumerate() {
                let mut before = Before::Unknown;
                if number < MOST_HOOKS {
                    before = Before::read(&git.common.join(&name), &mut room);
                }
                baseline.files.insert(name, before);
            }
        }
        if let Some(branch) = baseline.text("HEAD").and_then(refs::branch_in) {
            baseline.tip = refs::tip(&git.common, branch, MOST_BYTES).unwrap_or_default();
        }
        baseline.index = KeptIndex::keep(git);
        baseline
    }

    /// A file that was missing counts as empty.
    pub(super) fn text(&self, name: &str) -> Option<&str> {
        match self.files.get(name)? {
            Before::Missing => Some(""),
            Before::Text { text, .. } => Some(text),
            Before::Unknown => None,
        }
    }
}

impl Before {
    pub(super) fn of(path: &Path) -> Self {
        Self::read(path, &mut { MOST_BYTES })
    }

    fn read(path: &Path, room: &mut u64) -> Self {
        let metadata = match files::optional(fs::symlink_metadata(path)) {
            Ok(None) => return Self::Missing,
            Ok(Some(metadata)) if metadata.is_file() => metadata,
            _ => return Self::Unknown,
        };
        let Ok(Ok(text)) = files::read(path, *room).map(String::from_utf8) else {
            return Self::Unknown;
        };
        *room -= text.len() as u64;
        let mode = sys::file::mode(&metadata) & 0o777;
        Self::Text { text, mode }
    }
}

/// Git's samples are left out, since they never run. `None` if the folder cannot be listed.
pub(super) fn hook_names(common: &Path) -> Option<Vec<String>> {
    let entries = files::optional(fs::read_dir(common.join("hooks"))).ok()?;
    let mut names = Vec::new();
    for entry in entries.into_iter().flatten() {
        let name = format!("hooks/{}", entry.ok()?.file_name().display());
        if !name.ends_with(".sample") {
            names.push(name);
        }
    }
    Some(names)
}
