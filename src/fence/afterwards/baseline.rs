//! The shared git state from before a call.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::checkout::Checkout;
use crate::files;

/// The files of the shared git dir whose earlier content git does not keep.
const COPIED: [&str; 6] = [
    "HEAD",
    "config",
    "logs/refs/stash",
    "shallow",
    "info/exclude",
    "info/attributes",
];
const LARGEST_COPY: u64 = 128 << 10;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Baseline {
    /// `None` for a file that did not exist. One that could not be read has no entry.
    texts: BTreeMap<String, Option<String>>,
}

impl Baseline {
    /// Starts no process, and reads the same few files however many worktrees there are.
    pub fn take(worktree: &Checkout) -> Self {
        let mut baseline = Self::default();
        let Some(git) = &worktree.git else {
            return baseline;
        };
        for name in COPIED {
            if let Ok(bytes) = files::optional(files::read(&git.common.join(name), LARGEST_COPY))
                && let Ok(text) = bytes.map(String::from_utf8).transpose()
            {
                baseline.texts.insert(name.to_owned(), text);
            }
        }
        baseline
    }
}
