//! Text that is only partly known, such as `log-$(date)`.
//!
//! Such text is an ordinary string with marks in it, so joining, splitting, trimming and even
//! parsing work on it as on any other. Only this file knows what the marks are. They are made of
//! NUL, which no shell value, argument or path can hold, and of Unicode's noncharacters, which are
//! reserved for a program's internal use.

use std::borrow::Cow;

const UNKNOWN: char = '\0';
/// Text of which nothing is known.
pub const UNKNOWN_TEXT: &str = "\0";
/// An absolute path of which nothing else is known. No `..` leads out of it.
pub const UNKNOWN_FOLDER: &str = "/\0";
/// What follows the folder in a path that `find` prints. It starts and ends as unknown text does,
/// but no run of unknown texts spells it.
const FOUND: &str = "\0\u{fdd0}\0";
const FOUND_MIDDLE: char = '\u{fdd0}';
/// The ids that `pgrep` prints, marked in the same way.
pub const PROCESS_IDS: &str = "\0\u{fdd1}\0";
const PROCESS_IDS_MIDDLE: char = '\u{fdd1}';

pub fn is_known(text: &str) -> bool {
    !text.contains(UNKNOWN)
}

pub fn starts_unknown(text: &str) -> bool {
    text.starts_with(UNKNOWN)
}

/// Whether `text` has an unknown part and no other.
pub fn is_all_unknown(text: &str) -> bool {
    starts_unknown(text) && text.chars().all(is_unknown_char)
}

/// Whether `c` belongs to an unknown part.
pub fn is_unknown_char(c: char) -> bool {
    matches!(c, UNKNOWN | FOUND_MIDDLE | PROCESS_IDS_MIDDLE)
}

/// The text before the first unknown part.
pub fn known_start(text: &str) -> &str {
    text.split_once(UNKNOWN).map_or(text, |(start, _)| start)
}

/// Splits `path` in front of the first name that is not fully known.
pub fn split_at_unknown_name(path: &str) -> (&str, &str) {
    if is_known(path) {
        return (path, "");
    }
    path.split_at(known_start(path).rfind('/').map_or(0, |slash| slash + 1))
}

/// The absolute `path` up to its last fully known name.
pub fn known_folder(path: &str) -> &str {
    match split_at_unknown_name(path).0 {
        "/" => "/",
        known => known.trim_end_matches('/'),
    }
}

/// A path that stands for any file at any depth in `folder`.
pub fn anything_below(folder: &str) -> String {
    join(folder, FOUND)
}

/// The text in front of the part of `path` that came from [`anything_below`].
pub fn searched_folder(path: &str) -> Option<&str> {
    if is_known(path) {
        return None;
    }
    Some(path.split_once(FOUND)?.0)
}

/// `text` for a person to read.
pub fn show(text: &str) -> String {
    text.replace(FOUND, "…")
        .replace(PROCESS_IDS, "…")
        .replace(is_unknown_char, "…")
}

/// `path` with all but its start unknown, if it is too long to open. The start says whose it is.
pub fn bounded(path: &str) -> Cow<'_, str> {
    const LONGEST: usize = 4096;
    if path.len() <= LONGEST {
        path.into()
    } else {
        [&path[..path.floor_char_boundary(LONGEST)], UNKNOWN_TEXT]
            .concat()
            .into()
    }
}

/// `path` as seen from `folder`.
pub fn join(folder: &str, path: &str) -> String {
    if path.starts_with('/') || folder.is_empty() {
        path.to_owned()
    } else {
        [folder.strip_suffix('/').unwrap_or(folder), "/", path].concat()
    }
}

/// What `basename` prints.
pub fn base_name(path: &str) -> &str {
    let trimmed = path.trim_end_matches('/');
    if trimmed.is_empty() {
        path.get(..1).unwrap_or("")
    } else {
        trimmed.rsplit('/').next().unwrap_or(trimmed)
    }
}

/// What `dirname` prints. An unknown last part may hold slashes, so it stays.
pub fn dir_name(path: &str) -> &str {
    let trimmed = path.trim_end_matches('/');
    if let Some(at) = trimmed.rfind(UNKNOWN)
        && !trimmed[at..].contains('/')
    {
        return &trimmed[..=at];
    }
    match trimmed
        .rsplit_once('/')
        .map(|(folder, _)| folder.trim_end_matches('/'))
    {
        Some(folder) if !folder.is_empty() => folder,
        _ if path.starts_with('/') => "/",
        _ => ".",
    }
}
