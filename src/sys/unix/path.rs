//! How the system spells paths.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::{fs, io};

use gix_glob::pattern::Case;

/// How patterns match names.
pub const CASE: Case = Case::Sensitive;

/// `path` with `/` between its names, as git and patterns have it.
pub fn slashed(path: &Path) -> Cow<'_, Path> {
    path.into()
}

/// `path` as a pattern spells it, which starts with `/` if it is absolute.
pub fn for_patterns(path: &Path) -> Cow<'_, Path> {
    path.into()
}

/// A spelling of the absolute `path` in which no name has a special meaning.
pub fn literal(path: &Path) -> Cow<'_, Path> {
    path.into()
}

/// Whether merely looking at `path` would sign in to another machine.
pub fn is_remote(_path: &Path) -> bool {
    false
}

/// Whether `path` may hold a name that the file system has made up for a longer one.
pub fn may_have_short_name(_path: &Path) -> bool {
    false
}

/// Where the link at `path` points, if it is one.
pub fn link_target(path: &Path) -> Option<PathBuf> {
    fs::read_link(path).ok()
}

/// The usual spelling of a path that has no links in it.
pub fn respell(path: PathBuf) -> PathBuf {
    path
}

/// The resolved path of something that exists.
pub fn canonicalize(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path)
}
