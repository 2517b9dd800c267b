//! How the system spells paths.
//!
//! A resolved path is `C:\Work\file`: with backslashes, without `\\?\`, and with each name that
//! exists as it is on the disk. A path on another machine is only ever tidied as text.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf, Prefix};
use std::{fs, io};

use gix_glob::pattern::Case;

use crate::path::Flavour;

/// How patterns match names.
pub const CASE: Case = Case::Fold;

/// `path` with `/` between its names, as git and patterns have it.
pub fn slashed(path: &Path) -> Cow<'_, Path> {
    match path.to_str() {
        Some(text) if text.contains('\\') => PathBuf::from(text.replace('\\', "/")).into(),
        _ => path.into(),
    }
}

/// `path` as a pattern spells it, which starts with `/` if it is absolute.
pub fn for_patterns(path: &Path) -> Cow<'_, Path> {
    match path.to_str() {
        Some(text) if path.is_absolute() => PathBuf::from(&*Flavour::Windows.read(text, "")).into(),
        _ => path.into(),
    }
}

/// A spelling of the absolute `path` in which no name has a special meaning. Git Bash can make
/// files called `nul` or `x.`, and only this spelling reaches them.
pub fn literal(path: &Path) -> Cow<'_, Path> {
    match prefix(path) {
        Some(Prefix::Disk(letter)) if path.has_root() => {
            let mut literal = PathBuf::from(format!(r"\\?\{}:\", char::from(letter)));
            literal.extend(path.components().skip(2));
            literal.into()
        }
        _ => path.into(),
    }
}

/// Whether merely looking at `path` would sign in to another machine. A device's path may, too.
pub fn is_remote(path: &Path) -> bool {
    !matches!(
        prefix(&plain(path)),
        None | Some(Prefix::Disk(_) | Prefix::VerbatimDisk(_))
    )
}

/// Whether `path` may hold a name that the file system has made up for a longer one.
pub fn may_have_short_name(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().contains(&b'~')
}

/// Where the link or junction at `path` points, if it is one.
pub fn link_target(path: &Path) -> Option<PathBuf> {
    if is_remote(path) {
        return None;
    }
    Some(plain(&fs::read_link(path).ok()?))
}

/// The usual spelling of a path that has no links in it.
pub fn respell(path: PathBuf) -> PathBuf {
    let path = plain(&path);
    if is_remote(&path) {
        return path;
    }
    for folder in path.ancestors() {
        if let (Ok(mut real), Ok(rest)) = (canonicalize(folder), path.strip_prefix(folder)) {
            real.extend(rest);
            return real;
        }
    }
    path
}

/// The resolved path of something that exists.
pub fn canonicalize(path: &Path) -> io::Result<PathBuf> {
    Ok(plain(&fs::canonicalize(path)?))
}

/// `path` with backslashes and without `\\?\`, which git and the client do not take. The standard
/// library puts it back where a path is too long without.
fn plain(path: &Path) -> PathBuf {
    let mut start = OsString::new();
    match prefix(path) {
        Some(Prefix::Disk(letter) | Prefix::VerbatimDisk(letter)) => {
            start.push(format!("{}:", char::from(letter)));
        }
        Some(Prefix::UNC(host, share) | Prefix::VerbatimUNC(host, share)) => {
            start.extend([r"\\".as_ref(), host, r"\".as_ref(), share]);
        }
        _ => return path.components().collect(),
    }
    let mut plain = PathBuf::from(start);
    plain.extend(path.components().skip(1));
    plain
}

fn prefix(path: &Path) -> Option<Prefix<'_>> {
    match path.components().next()? {
        Component::Prefix(prefix) => Some(prefix.kind()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_are_tidied_as_text() {
        for (text, expected, remote) in [
            ("c:/a/b", r"C:\a\b", false),
            (r"\\?\c:\a", r"C:\a", false),
            ("//host/share/a", r"\\host\share\a", true),
            (r"\\?\UNC\host\share\a", r"\\host\share\a", true),
            (r"\\.\UNC\host\share", r"\\.\UNC\host\share", true),
        ] {
            assert_eq!(plain(Path::new(text)).as_os_str(), expected);
            assert_eq!(is_remote(Path::new(text)), remote, "{text}");
        }
        assert_eq!(literal(Path::new("C:/a/nul")).as_os_str(), r"\\?\C:\a\nul");
        assert_eq!(for_patterns(Path::new(r"C:\a\b")).as_os_str(), "/c/a/b");
    }
}
