//! Lists of gitignore-style patterns.

use std::path::{Component, Path, PathBuf};

use gix_glob::{Pattern, wildmatch};

use crate::git;
use crate::path::expand_home;
use crate::path::partial::base_name;
use crate::sys::path::{CASE, for_patterns};

#[derive(Debug, Default)]
pub struct Patterns(Vec<Pattern>);

impl Patterns {
    /// The patterns of a `.gitignore` file.
    pub fn of_file(bytes: &[u8]) -> Self {
        Self(
            gix_ignore::parse(bytes, false)
                .map(|(pattern, ..)| pattern)
                .collect(),
        )
    }

    /// Adds lines in gitignore's syntax. `~/` stands for the home folder.
    pub fn extend(&mut self, lines: impl IntoIterator<Item = impl AsRef<str>>) {
        for line in lines {
            let line = line.as_ref();
            let (negation, path) = line.split_at(usize::from(line.starts_with('!')));
            let path = expand_home(path).unwrap_or_else(|| path.into());
            let path = for_patterns(&path);
            let line = [negation.as_bytes(), path.as_os_str().as_encoded_bytes()].concat();
            self.0.extend(Self::of_file(&line).0);
        }
    }

    /// For each pattern that adds paths, the part after its last slash.
    pub fn last_names(&self) -> impl Iterator<Item = String> {
        let adding = self.0.iter().filter(|pattern| !pattern.is_negative());
        adding.map(|pattern| base_name(&pattern.text.to_string()).to_owned())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a pattern starts with `!`.
    pub fn has_exceptions(&self) -> bool {
        self.0.iter().any(Pattern::is_negative)
    }

    /// Whether the patterns match `relative` or a folder above it. As in git, the last match
    /// decides.
    pub fn covers(&self, relative: &Path, is_dir: bool) -> bool {
        self.covers_among(relative, is_dir, |_| true)
    }

    /// Like [`Self::covers`] for an absolute path. Only patterns that start with `/` count.
    pub fn covers_absolute(&self, path: &Path, is_dir: bool) -> bool {
        let is_rooted =
            |pattern: &Pattern| pattern.mode.contains(gix_glob::pattern::Mode::ABSOLUTE);
        for_patterns(path)
            .strip_prefix("/")
            .is_ok_and(|relative| self.covers_among(relative, is_dir, is_rooted))
    }

    /// For each pattern that adds paths, the path before its first wildcard; empty if it can match
    /// at any depth.
    pub fn fixed_starts(&self) -> impl Iterator<Item = PathBuf> {
        self.0
            .iter()
            .filter(|pattern| !pattern.is_negative())
            .map(|pattern| {
                let text = pattern.text.to_string();
                let is_anchored =
                    text.contains('/') || pattern.mode.contains(gix_glob::pattern::Mode::ABSOLUTE);
                let is_fixed = |name: &Component| {
                    is_anchored && !name.as_os_str().to_string_lossy().contains(['*', '?', '['])
                };
                Path::new(&text).components().take_while(is_fixed).collect()
            })
    }

    /// For each pattern that adds paths, a text that every such path holds.
    pub fn fragments(&self) -> impl Iterator<Item = String> {
        let adding = self.0.iter().filter(|pattern| !pattern.is_negative());
        adding.map(|pattern| {
            let text = pattern.text.to_string();
            // What follows a `[` may be a set of characters.
            let plain = text.split(['[', '\\']).next().unwrap_or("");
            let longest = plain.split(['*', '?', '/']).max_by_key(|piece| piece.len());
            longest.unwrap_or("").to_owned()
        })
    }

    /// Whether the last pattern that matches `relative` itself includes it. `None` if none matches.
    pub fn verdict(&self, relative: &Path, is_dir: bool) -> Option<bool> {
        self.verdict_among(relative, is_dir, |_| true)
    }

    fn covers_among(&self, relative: &Path, is_dir: bool, counts: fn(&Pattern) -> bool) -> bool {
        relative
            .ancestors()
            .filter(|path| path.is_relative() && *path != "")
            .any(|path| self.verdict_among(path, is_dir || path != relative, counts) == Some(true))
    }

    fn verdict_among(
        &self,
        path: &Path,
        is_dir: bool,
        counts: fn(&Pattern) -> bool,
    ) -> Option<bool> {
        let bytes = &*git::spelling(path);
        let name_at = bytes
            .iter()
            .rposition(|byte| *byte == b'/')
            .map(|slash| slash + 1);
        let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
        let last_match = self.0.iter().rfind(|pattern| {
            counts(pattern)
                && pattern.matches_repo_relative_path(
                    bytes.into(),
                    name_at,
                    Some(is_dir),
                    CASE,
                    mode,
                )
        })?;
        Some(!last_match.is_negative())
    }
}
