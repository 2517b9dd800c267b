//! Matching wildcards against the view.

use super::frame::Frame;
use crate::lang::bash::expand::Field;
use crate::lang::bash::scope::Scope;
use crate::limits;
use crate::machine::{FileKind, Sampler};
use crate::path::partial::{is_known, join};
use crate::path::pattern;

/// Past this many matches, a pattern stands for anything below the place where its wildcards start.
const MOST_MATCHES: usize = 5000;

/// Past this many folders, so does zsh's `**/`.
const MOST_FOLDERS: usize = 200;

impl Frame<'_, '_> {
    /// Adds the paths that `field` matches or, as bash does, the field itself if there are none.
    pub fn push_matches(&mut self, field: Field, arguments: &mut Vec<String>) {
        if let Some(pattern) = field.pattern
            && is_known(&pattern)
        {
            let matches = self.matches(&pattern);
            if !matches.is_empty() || self.state.options.null_glob {
                return arguments.extend(matches);
            }
        }
        arguments.push(field.text);
    }

    fn matches(&mut self, sought: &str) -> Vec<String> {
        let mut found = vec![String::new()];
        let mut fixed_start = None;
        let mut must_check = false;
        for step in sought.split_inclusive('/') {
            if let Some(name) = pattern::literal(step) {
                found.iter_mut().for_each(|path| path.push_str(&name));
                must_check = true;
                continue;
            }
            let start: &String = fixed_start.get_or_insert_with(|| join(".", &found[0]));
            if step == "**/"
                && self.state.is_zsh()
                && let Some(folders) = self.with_folders_below(&found)
            {
                found = folders;
                continue;
            }
            let is_recursive = if self.state.is_zsh() {
                matches!(step, "**/" | "***/")
            } else {
                step.starts_with("**") && self.state.options.glob_star
            };
            if is_recursive || found.len() > MOST_MATCHES {
                return vec![self.effects().anything_below(start)];
            }
            let mut matches = Vec::new();
            for folder in &found {
                let most_files = if matches.len() > MOST_MATCHES {
                    1
                } else {
                    limits::FILES_OF_A_FOLDER
                };
                matches.extend(self.matches_in(folder, step, most_files));
            }
            found = matches;
            must_check = false;
        }
        found.retain(|path| !path.is_empty());
        found.retain(|path| !must_check || self.files().kind(path, false) != FileKind::Missing);
        found
    }

    /// What `**/` matches in `tops`, unless that is too much. It follows no link.
    fn with_folders_below(&mut self, tops: &[String]) -> Option<Vec<String>> {
        let mut folders = tops.to_vec();
        let mut next = 0;
        while let Some(folder) = folders.get(next).cloned() {
            if folders.len() > MOST_FOLDERS {
                return None;
            }
            for below in self.matches_in(&folder, "*/", 1) {
                match self.files().kind(below.trim_end_matches('/'), false) {
                    FileKind::Dir => folders.push(below),
                    FileKind::Unknown => return None,
                    _ => {}
                }
            }
            next += 1;
        }
        Some(folders)
    }

    /// `folder` is empty or ends in a slash, and so may `step`.
    fn matches_in(&mut self, folder: &str, step: &str, most_files: usize) -> Vec<String> {
        let (sought, slash) = step
            .strip_suffix('/')
            .map_or((step, ""), |sought| (sought, "/"));
        let shows_hidden = sought.starts_with('.') || self.state.options.dot_glob;
        let resolved = self
            .files()
            .resolve(if folder.is_empty() { "." } else { folder });
        let entries = self.walker.machine.view.matching(&resolved, sought);
        let mut sampler = Sampler::new(&self.walker.machine.purpose, most_files);
        let mut found = Vec::new();
        for (name, kind) in entries.iter() {
            if name.starts_with('.') && !shows_hidden {
                continue;
            }
            let is_match = match kind {
                _ if slash.is_empty() => true,
                FileKind::File => false,
                FileKind::Link => self.files().is_dir(&[folder, name, slash].concat()),
                _ => true,
            };
            if is_match && let Some(name) = sampler.pick(name, *kind) {
                found.push([folder, name, slash].concat());
            }
        }
        self.spend(entries.len() / 4 + found.len() * 16);
        found
    }
}
