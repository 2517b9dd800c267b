//! Wildcard patterns, in which a backslash makes the next character literal.

use std::borrow::Cow;

use gix_glob::wildmatch::Mode;

use super::partial::is_known;

const WILDCARDS: [char; 3] = ['*', '?', '['];
const GROUP_STARTS: [&str; 5] = ["!(", "@(", "+(", "*(", "?("];

pub fn matches(pattern: &str, text: &str) -> bool {
    gix_glob::wildmatch(
        widen_groups(pattern).as_bytes().into(),
        text.into(),
        Mode::empty(),
    )
}

/// Whether unquoted `text` holds anything that could act as a wildcard.
pub fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?', '(']) || text.find('[').is_some_and(|open| open + 1 < text.len())
}

/// Text that every match of `pattern` starts with, and text that it ends with.
pub fn fixed_ends(pattern: &str) -> (&str, &str) {
    let is_special = |c| "*?[]()\\!@+".contains(c);
    (
        pattern.split(is_special).next().unwrap_or(""),
        pattern.rsplit(is_special).next().unwrap_or(""),
    )
}

/// The pattern that matches `text` alone.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if WILDCARDS.contains(&c) || matches!(c, '\\' | '(') {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// The one text that `pattern` matches, if it has no wildcard.
pub fn literal(pattern: &str) -> Option<String> {
    let mut text = String::with_capacity(pattern.len());
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => text.extend(chars.next()),
            '*' | '?' | '[' | '(' => return None,
            _ => text.push(c),
        }
    }
    Some(text)
}

/// An extended glob such as `!(a|b)` is taken as `*`, which matches all that it could.
fn widen_groups(pattern: &str) -> Cow<'_, str> {
    let Some(end) = pattern.rfind(')') else {
        return pattern.into();
    };
    match GROUP_STARTS
        .iter()
        .filter_map(|start| pattern.find(start))
        .min()
    {
        Some(start) if start < end => {
            format!("{}*{}", &pattern[..start], &pattern[end + 1..]).into()
        }
        _ => pattern.into(),
    }
}

/// Whether partly known `text` matches, if that can be told.
pub fn try_match(pattern: &str, text: &str) -> Option<bool> {
    if !is_known(pattern) {
        return None;
    }
    let is_match = matches(pattern, text);
    // If a `*` matched the unknown part, the match holds whatever that part is.
    let is_certain = is_known(text) || (is_match && !pattern.contains(['?', '[']));
    is_certain.then_some(is_match)
}
