//! A resolved path whose end may be unknown.

use std::fmt;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::partial::{self, UNKNOWN_TEXT};
use super::platform::to_native;

/// What follows the known part of a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tail {
    /// Nothing: the whole path is known.
    Exact,
    /// A name that is not fully known, as in `logs/$(date).txt`, and perhaps more below it.
    UnknownName,
    /// Any file at any depth, as in a path that `find` prints.
    AnyDescendant,
}

/// As a [`Path`], it has a name that no real file has in place of each unknown one. So it lies in
/// the right folders and matches the right patterns, but equals no real path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "PathBuf", into = "PathBuf")]
pub struct PartialPath {
    path: PathBuf,
    tail: Tail,
}

impl PartialPath {
    /// A real path, which is already resolved.
    pub fn exact(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            tail: Tail::Exact,
        }
    }

    /// Some entry of the resolved `folder`.
    pub fn unknown_name_in(folder: &Path) -> Self {
        Self {
            path: folder.join(UNKNOWN_TEXT),
            tail: Tail::UnknownName,
        }
    }

    /// From resolved text that may be partly unknown.
    pub fn from_text(text: &str) -> Self {
        to_native(text).into()
    }

    /// From resolved text that came from [`partial::anything_below`].
    pub fn any_descendant(text: &str) -> Self {
        Self {
            path: to_native(text),
            tail: Tail::AnyDescendant,
        }
    }

    pub fn as_path(&self) -> &Path {
        &self.path
    }

    pub fn tail(&self) -> Tail {
        self.tail
    }

    /// The path up to the first name that is not fully known.
    pub fn known_part(&self) -> &Path {
        if self.tail == Tail::Exact {
            return &self.path;
        }
        let mut ancestors = self.path.ancestors();
        ancestors.find(|path| is_known(path)).unwrap_or(&self.path)
    }

    /// Whether this could turn out to be `real`, as far as its known start tells.
    pub fn may_be(&self, real: &Path) -> bool {
        if self.tail == Tail::Exact {
            return self.path == real;
        }
        let text = self.path.to_string_lossy();
        real.to_string_lossy()
            .starts_with(partial::known_start(&text))
    }
}

fn is_known(path: &Path) -> bool {
    partial::is_known(&path.to_string_lossy())
}

impl From<PathBuf> for PartialPath {
    fn from(path: PathBuf) -> Self {
        let tail = if is_known(&path) {
            Tail::Exact
        } else {
            Tail::UnknownName
        };
        Self { path, tail }
    }
}

impl From<PartialPath> for PathBuf {
    fn from(path: PartialPath) -> Self {
        path.path
    }
}

impl Deref for PartialPath {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.path
    }
}

/// Shows each unknown part as `…`.
impl fmt::Display for PartialPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&partial::show(&self.path.to_string_lossy()))
    }
}

impl AsRef<Path> for PartialPath {
    fn as_ref(&self) -> &Path {
        &self.path
    }
}
