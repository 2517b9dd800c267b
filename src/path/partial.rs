//! Text that is only partly known, such as `log-$(date)`.
//!
//! The part that cannot be known without running something is one NUL, which no shell value, argument or path can hold.
//! Joining, splitting, trimming and even parsing then work on partly known text as they do on any other.

use std::borrow::Cow;

pub const UNKNOWN: char = '\0';
pub const UNKNOWN_TEXT: &str = "\0";
/// What follows the folder in a path that `find` prints. It tells that path from one like `folder/$(date)`.
pub const FOUND: &str = "\0\0";

pub fn is_known(text: &str) -> bool {
    !text.contains(UNKNOWN)
}

/// `text` for a person to read.
pub fn show(text: &str) -> String {
    text.replace(FOUND, "…").replace(UNKNOWN, "…")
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
    if let Some(at) = trimmed
        .rfind(UNKNOWN)
        .filter(|at| !trimmed[*at..].contains('/'))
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
