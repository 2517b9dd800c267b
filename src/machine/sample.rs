//! Choosing which of a large folder's entries to follow.

use super::file_system::FileKind;
use super::recorder::Purpose;
use crate::limits;
use crate::path::partial::UNKNOWN_TEXT;
use crate::path::pattern;

/// Keeps all folders and links, the first plain files, and files with a name that the settings
/// single out. Any other file would get the same verdict as those that are kept.
pub struct Sampler {
    files_left: usize,
    /// Each of [`Purpose::kept_names`], with how many more of its matches are kept.
    kept_names: Vec<(String, usize)>,
    has_skipped: bool,
}

impl Sampler {
    pub fn new(purpose: &Purpose, most_files: usize) -> Self {
        let kept_names = purpose.kept_names.iter();
        Self {
            files_left: most_files,
            kept_names: kept_names.map(|name| (name.clone(), most_files)).collect(),
            has_skipped: false,
        }
    }

    /// The names to follow among one folder's `entries`.
    pub fn names(purpose: &Purpose, entries: &[(String, FileKind)]) -> Vec<String> {
        let mut sampler = Self::new(purpose, limits::FILES_OF_A_FOLDER);
        let names = entries
            .iter()
            .filter_map(|(name, kind)| sampler.pick(name, *kind));
        names.map(str::to_owned).collect()
    }

    /// `name` if the entry is kept. One unknown name stands for all that are skipped.
    pub fn pick<'a>(&mut self, name: &'a str, kind: FileKind) -> Option<&'a str> {
        if self.keeps(name, kind) {
            return Some(name);
        }
        if self.has_skipped {
            return None;
        }
        self.has_skipped = true;
        Some(UNKNOWN_TEXT)
    }

    pub fn keeps(&mut self, name: &str, kind: FileKind) -> bool {
        if kind != FileKind::File {
            return true;
        }
        if self.files_left > 0 {
            self.files_left -= 1;
            return true;
        }
        for (sought, left) in &mut self.kept_names {
            if *left > 0 && pattern::matches(sought, name) {
                *left -= 1;
                return true;
            }
        }
        false
    }
}
