//! The names that the walk has made up for files whose real names it cannot know.

use crate::path::PartialPath;
use crate::path::partial::{self, UNKNOWN_TEXT, join};

#[derive(Debug, Default)]
pub struct StandIns {
    /// Folders that `find` and its kin have listed, each with a final slash.
    searched: Vec<String>,
    /// Names from `mktemp`, each with the position where its random part starts.
    temporary: Vec<(String, usize)>,
}

impl StandIns {
    pub(super) fn note_search(&mut self, resolved: &str) {
        let folder = join(resolved, "");
        if !self.searched.contains(&folder) {
            self.searched.push(folder);
        }
    }

    /// Notes that the real `name` will be random from byte `random_from` on.
    pub fn note_temporary(&mut self, name: &str, random_from: usize) {
        self.temporary.push((name.to_owned(), random_from));
    }

    /// A found name stands for anything below its folder only in a folder that was searched. In
    /// `backup/$(basename "$found")` it is one unknown name.
    pub fn path(&self, resolved: &str) -> PartialPath {
        match partial::searched_folder(resolved) {
            Some(folder) if self.searched.iter().any(|searched| searched == folder) => {
                PartialPath::any_descendant(resolved)
            }
            _ => PartialPath::from_text(resolved),
        }
    }

    /// What is known of the path that the real run will use: nothing past a temporary name's start.
    pub fn real_path(&self, resolved: &str) -> PartialPath {
        let random_part = |(name, from): &(String, usize)| Some(resolved.find(name)? + from);
        match self.temporary.iter().filter_map(random_part).min() {
            Some(at) => PartialPath::from_text(&[&resolved[..at], UNKNOWN_TEXT].concat()),
            None => PartialPath::from_text(resolved),
        }
    }
}
