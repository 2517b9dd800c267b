//! What makes a note unfit to share: a secret, or in project memory a path of one machine.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, is_separator};

use super::Scope;
use crate::dirs;
use crate::secrets::{self, SecretKind};
use crate::sys::path::{for_patterns, slashed};

/// Folders that hold one subfolder for each user or drive.
const PERSONAL_PARENTS: [&str; 8] = [
    "/home/",
    "/Users/",
    "/Volumes/",
    "/media/",
    "/mnt/c/Users/",
    "/var/folders/",
    "/private/var/folders/",
    "/var/home/",
];

/// Accounts that are the same on every machine, or stand for any.
const COMMON_ACCOUNTS: [&str; 6] = ["runner", "node", "vscode", "linuxbrew", "Shared", "..."];

/// Words after which a path is an HTTP route and not a file.
const ROUTE_WORDS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "route", "endpoint"];

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Flaw {
    pub line: usize,
    pub kind: FlawKind,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum FlawKind {
    Secret(SecretKind),
    /// `instead` is the portable way to write it, where there is one.
    MachinePath {
        path: String,
        instead: Option<String>,
    },
}

/// `roots` are the checkouts that the note is about, the innermost first.
pub(super) fn find(text: &str, scope: Scope, roots: &[&Path]) -> Vec<Flaw> {
    let line_at = |offset: usize| 1 + text[..offset].matches('\n').count();
    let secrets = secrets::find(text)
        .into_iter()
        .filter(|secret| secret.looks_real);
    let mut flaws: Vec<_> = secrets
        .map(|secret| Flaw {
            line: line_at(secret.span.start),
            kind: FlawKind::Secret(secret.kind),
        })
        .collect();
    if scope == Scope::Project {
        let home = dirs::home();
        for (line, text) in (1..).zip(text.lines()) {
            flaws.extend(
                machine_paths(text, roots, home.as_deref())
                    .into_iter()
                    .map(|kind| Flaw { line, kind }),
            );
        }
    }
    flaws.sort_by_key(|flaw| flaw.line);
    flaws
}

/// The first flaw that `new` adds to `old`. An old flaw must not stop an agent from adding a sound
/// note beside it.
pub(super) fn first_added(old: &str, new: &str, scope: Scope, roots: &[&Path]) -> Option<Flaw> {
    let (known, lines): (HashSet<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    find(new, scope, roots).into_iter().find(|flaw| {
        lines
            .get(flaw.line - 1)
            .is_none_or(|line| !known.contains(line))
    })
}

fn machine_paths(line: &str, roots: &[&Path], home: Option<&Path>) -> Vec<FlawKind> {
    let mut found = Vec::new();
    let mut end = 0;
    for (at, _) in line.char_indices() {
        if at >= end
            && starts_a_path(&line[..at], &line[at..])
            && let Some((path, instead)) = machine_path(&line[at..], roots, home)
        {
            end = at + path.len();
            found.push(FlawKind::MachinePath {
                path: path.to_owned(),
                instead,
            });
        }
    }
    found
}

/// False inside a URL, a relative path or a route.
fn starts_a_path(before: &str, rest: &str) -> bool {
    let continues_a_word =
        before.ends_with(|c: char| c.is_alphanumeric() || "/.~-}>)]".contains(c));
    let last_word = before
        .trim_end_matches([' ', '`', '"', '\'', ':'])
        .rsplit(|c: char| !c.is_alphabetic())
        .next();
    (rest.starts_with('/') || starts_with_drive(rest))
        && (!continues_a_word || before.ends_with("file://"))
        && !last_word.is_some_and(|word| ROUTE_WORDS.contains(&word))
}

fn starts_with_drive(text: &str) -> bool {
    matches!(text.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

fn is_windows_home(text: &str) -> bool {
    text.strip_prefix(|c: char| c.is_ascii_alphabetic())
        .is_some_and(|rest| rest.starts_with(":\\Users\\") || rest.starts_with(":/Users/"))
}

/// The machine-specific path at the start of `text`, and what to write for it.
fn machine_path<'a>(
    text: &'a str,
    roots: &[&Path],
    home: Option<&Path>,
) -> Option<(&'a str, Option<String>)> {
    // A known folder is matched as a whole, since it may have a space in it.
    let below = |folder: &Path| {
        let spellings = [folder.into(), slashed(folder), for_patterns(folder)];
        let mut spellings = spellings.iter().filter_map(|it| it.to_str());
        let folder = spellings.find(|it| it.len() > 1 && text.starts_with(it))?;
        let rest = word_at(&text[folder.len()..]);
        if !rest.is_empty() && !rest.starts_with(is_separator) {
            return None;
        }
        let path = &text[..folder.len() + rest.len()];
        let relative = rest.trim_start_matches(is_separator);
        Some((path, relative.replace(is_separator, "/")))
    };
    if let Some((path, relative)) = roots.iter().find_map(|root| below(root)) {
        let in_worktree = relative
            .strip_prefix(".claude/worktrees/")
            .and_then(|rest| rest.split_once('/'));
        let relative = in_worktree.map_or(&*relative, |(_, rest)| rest);
        return Some((
            path,
            Some(if relative.is_empty() { "." } else { relative }.to_owned()),
        ));
    }
    if let Some((path, relative)) = home.and_then(below) {
        return Some((path, Some(format!("~/{relative}"))));
    }
    let path = word_at(text);
    let owner = PERSONAL_PARENTS
        .iter()
        .find_map(|parent| Some(path.strip_prefix(parent)?.split_once('/')?.0));
    let is_somebody = |owner: &str| {
        !COMMON_ACCOUNTS.contains(&owner) && !owner.starts_with(['$', '{', ':', '*', '['])
    };
    if owner.is_some_and(is_somebody) || is_windows_home(path) {
        return Some((path, None));
    }
    None
}

fn word_at(text: &str) -> &str {
    let word = text
        .split(|c: char| c.is_whitespace() || "`'\"<>()|,;".contains(c))
        .next()
        .unwrap_or(text);
    word.trim_end_matches(['.', ':', '!', '?', '*', ']'])
}

/// Never shows the secret.
impl fmt::Display for FlawKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Secret(kind) => {
                write!(
                    f,
                    "a secret ({kind}); note where it is kept and leave out its value"
                )
            }
            Self::MachinePath { path, instead } => {
                write!(f, "{}, a path of one machine; ", secrets::mask(path))?;
                match instead {
                    Some(instead) => write!(f, "write `{}` instead", secrets::mask(instead)),
                    None => write!(f, "write it relative to the repository, or leave it out"),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths_in(line: &str) -> Vec<(String, Option<String>)> {
        let roots = ["/srv/my app/.claude/worktrees/x", "/srv/my app"].map(Path::new);
        let found = machine_paths(line, &roots, Some(Path::new("/home/ann"))).into_iter();
        found
            .filter_map(|kind| {
                if let FlawKind::MachinePath { path, instead } = kind {
                    Some((path, instead))
                } else {
                    None
                }
            })
            .collect()
    }

    #[test]
    fn paths_of_one_machine_are_found_with_their_portable_form() {
        for (line, path, instead) in [
            (
                "see `/srv/my app/src/a.rs`.",
                "/srv/my app/src/a.rs",
                Some("src/a.rs"),
            ),
            (
                "in /srv/my app/.claude/worktrees/x/b.rs:12",
                "/srv/my app/.claude/worktrees/x/b.rs:12",
                Some("b.rs:12"),
            ),
            (
                "in /srv/my app/.claude/worktrees/y/b.rs",
                "/srv/my app/.claude/worktrees/y/b.rs",
                Some("b.rs"),
            ),
            ("cd /srv/my app.", "/srv/my app", Some(".")),
            (
                "[x](file:///home/ann/bin/tool)",
                "/home/ann/bin/tool",
                Some("~/bin/tool"),
            ),
            ("DIR=/Users/bob/code", "/Users/bob/code", None),
            (r"at C:\Users\bob\code", r"C:\Users\bob\code", None),
        ] {
            assert_eq!(
                paths_in(line),
                [(path.to_owned(), instead.map(str::to_owned))],
                "{line}"
            );
        }
    }

    #[test]
    fn routes_urls_and_common_paths_pass() {
        for line in [
            "/api/users and /users/42/posts and /home and /home/feed",
            "GET /home/feed/latest, the route `/Users/12/groups`, /Users/{id}/groups",
            "https://example.com/home/ann/page and src/home/ann/x and ~/home/a/b",
            "#!/usr/bin/env bash, /etc/hosts, /tmp/out.log, /dev/null",
            "CI builds in /home/runner/work; yours is /home/$USER/x or /home/<you>/x",
            "/srv/my application",
        ] {
            assert_eq!(paths_in(line), [], "{line}");
        }
    }
}
