//! Files that only the main agent may read.

use std::fs::File;
use std::path::{Path, PathBuf};

use gix_glob::wildmatch::Mode;
use regex_lite::RegexBuilder;
use walkdir::WalkDir;

use super::cause::{Cause, Violation};
use crate::analysis::Analysis;
use crate::checkout::Checkout;
use crate::effect::{Access, Action, Report, Search};
use crate::files;
use crate::settings::Settings;

/// A search is checked against this many entries of its folder.
const MOST_ENTRIES: usize = 50_000;

/// The first private file that a subagent's call would read. `project` stands in for a checkout
/// outside git.
pub fn private_read(analysis: &Analysis, settings: &Settings, project: &Path) -> Option<Violation> {
    let private = &settings.private;
    // Patterns count from the top of whichever checkout the file is in.
    let top_of = |path: &Path| {
        let checkout = path
            .ancestors()
            .find_map(|folder| Checkout::at(folder).ok().flatten());
        checkout.map_or_else(|| project.to_path_buf(), |checkout| checkout.root)
    };
    let is_private = |path: &Path, top: &Path| {
        private.covers_absolute(path, false)
            || path
                .strip_prefix(top)
                .is_ok_and(|relative| private.covers(relative, false))
    };
    let found_by = |root: &Path, search: &Search| {
        let (top, rebuildable) = (top_of(root), settings.worktrees.rebuildable());
        let is_skipped = |name: &Path| name == ".git" || rebuildable.covers(name, true);
        let entries = WalkDir::new(root)
            .into_iter()
            .filter_entry(|entry| !is_skipped(entry.file_name().as_ref()));
        let mut paths = entries
            .flatten()
            .take(MOST_ENTRIES)
            .map(walkdir::DirEntry::into_path);
        paths.find(|path| is_private(path, &top) && would_show(search, path))
    };
    analysis.effects.iter().find_map(|effect| {
        let path: PathBuf = match &effect.action {
            Action::Touch(target) if target.access == Access::Read => {
                let spellings = [Some(target.path.as_path()), target.through_link.as_deref()];
                spellings
                    .into_iter()
                    .flatten()
                    .find(|path| path.is_file() && is_private(path, &top_of(path)))?
                    .to_path_buf()
            }
            Action::Report(Report::Search(root, search)) => found_by(root, search)?,
            _ => return None,
        };
        Some(Violation {
            cause: Cause::Private(path),
            origin: effect.origin.clone(),
        })
    })
}

/// Whether `search` would print a line of `path`. Refusing every search of a folder that holds a
/// private file would stop all searching.
fn would_show(search: &Search, path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    let fits = |glob: &str| {
        // Braces and folders in a glob are not followed, so such a glob may take in anything.
        let pattern = glob.rsplit('/').next().unwrap_or(glob);
        glob.contains('{') || gix_glob::wildmatch(pattern.into(), name.into(), Mode::empty())
    };
    let (excluded, included): (Vec<_>, Vec<_>) =
        search.globs.iter().partition(|glob| glob.starts_with('!'));
    if excluded
        .iter()
        .any(|glob| !glob.contains(['{', '/']) && fits(&glob[1..]))
        || (!included.is_empty() && !included.iter().any(|glob| fits(glob)))
    {
        return false;
    }
    let text = match files::read_text(path) {
        Ok(text) => text,
        // A file that is too large for us is not too large for the search.
        Err(_) => return path.is_file() && File::open(path).is_ok(),
    };
    let matches = |pattern: &String| {
        RegexBuilder::new(pattern)
            .case_insensitive(true)
            .multi_line(true)
            .build()
            .map_or(true, |regex| regex.is_match(&text))
    };
    search.patterns.is_empty() || search.patterns.iter().any(matches)
}
