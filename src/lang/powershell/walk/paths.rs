//! Paths as cmdlets read them: with either slash on every system, with `~` and drives such as
//! `Env:`, and with `..` taken by the text and not through links.

use super::value::{Item, as_text};
use super::walker::Walker;
use crate::limits;
use crate::machine::{FileKind, Sampler};
use crate::path::partial::{bounded, is_known, join, split_at_unknown_name};
use crate::path::{pattern, windows_spelling};

/// Drives that hold no files.
const OTHER_DRIVES: [&str; 8] = [
    "alias", "cert", "env", "function", "hkcu", "hklm", "variable", "wsman",
];
/// Past this many matches, a pattern stands for anything below the place where its wildcards start.
const MOST_MATCHES: usize = 5000;

impl Walker<'_> {
    pub fn location(&self) -> Item {
        Item::File(self.spelled(&self.state.env.dir().logical).into())
    }

    /// A path of the machine's as PowerShell would take it.
    pub fn spelled(&self, path: &str) -> String {
        if self.is_windows() {
            return windows_spelling(path).replace('\\', "/");
        }
        path.to_owned()
    }

    pub fn temporary_folder(&mut self) -> String {
        let name = if self.is_windows() { "TEMP" } else { "TMPDIR" };
        match as_text(&self.environment_variable(name)) {
            folder if folder.is_empty() => "/tmp".into(),
            folder => folder,
        }
    }

    /// `None` for an empty path, and for one on a drive that holds no files.
    pub fn full_path(&mut self, text: &str) -> Option<String> {
        let text = bounded(text).replace('\\', "/");
        let mut text = text.rsplit("FileSystem::").next().unwrap_or("").to_owned();
        if text == "~" || text.starts_with("~/") {
            text.replace_range(..1, &as_text(&self.home()));
        }
        if let Some((drive, rest)) = text.split_once(':') {
            let drive = drive.to_ascii_lowercase();
            if OTHER_DRIVES.contains(&drive.as_str()) {
                return None;
            } else if drive == "temp" {
                text = format!("{}/{rest}", self.temporary_folder());
            } else if let Some(roots) = self.state.variables.get(&drive_variable(&drive)) {
                text = format!("{}/{rest}", as_text(&roots[0]));
            }
        }
        if text.is_empty() {
            return None;
        }
        Some(self.cleaned(&self.state.env.dir().logical, &text))
    }

    /// `text` as seen from `folder`, which has the machine's spelling.
    pub fn cleaned(&self, folder: &str, text: &str) -> String {
        let path = join(
            folder,
            &self.machine.view.flavour.read(&bounded(text), folder),
        );
        // A device such as `nul` has no other spelling.
        if path == "/dev/null" {
            return text.to_owned();
        }
        let (known, unknown) = split_at_unknown_name(&path);
        // The second slash of `//host/share` must stay.
        let top = if self.is_windows() && known.starts_with("//") {
            "//"
        } else {
            "/"
        };
        let mut names = Vec::new();
        for name in known.split('/') {
            match name {
                "" | "." => {}
                ".." => _ = names.pop(),
                _ => names.push(name),
            }
        }
        if !unknown.is_empty() {
            names.push(unknown);
        }
        self.spelled(&[top, &names.join("/")].concat())
    }

    /// The paths that match the wildcards in the full `path`. Without a match, the path itself.
    pub fn expand(&mut self, path: String) -> Vec<String> {
        let Some(wildcard) = path.find(['*', '?', '[']) else {
            return vec![path];
        };
        let (start, steps) = path.split_at(path[..wildcard].rfind('/').map_or(0, |at| at + 1));
        if !is_known(&path) {
            return vec![path];
        }
        let mut found = vec![start.to_owned()];
        for step in steps.split('/') {
            if found.len() > MOST_MATCHES {
                return vec![self.effects().anything_below(start)];
            }
            found = found
                .iter()
                .flat_map(|folder| self.entries(folder, &[step]))
                .collect();
        }
        if found.is_empty() {
            found.push(path);
        }
        found
    }

    /// The paths in `folder` whose names match one of the patterns, or all if there is none.
    pub fn entries(&mut self, folder: &str, patterns: &[&str]) -> Vec<String> {
        let entries = self.files().list(folder);
        self.machine.budget.spend(entries.len() * 4);
        let mut sampler = Sampler::new(&self.machine.purpose, limits::FILES_OF_A_FOLDER);
        let mut paths = Vec::new();
        for (name, kind) in &entries {
            if (patterns.is_empty() || matches_any(patterns, name))
                && let Some(name) = sampler.pick(name, *kind)
            {
                paths.push(join(folder, name));
            }
        }
        paths
    }

    /// Whether it is a folder, and not a link to one.
    pub fn is_real_folder(&self, path: &str) -> bool {
        self.files().kind(path, false) == FileKind::Dir
    }
}

/// Wildcards take no notice of case.
pub fn matches_any(patterns: &[impl AsRef<str>], name: &str) -> bool {
    let name = name.to_lowercase();
    let matches = |sought: &str| pattern::matches(&sought.to_lowercase(), &name);
    patterns.iter().any(|sought| matches(sought.as_ref()))
}

/// The variable that holds the root of a drive from `New-PSDrive`. No script can name it.
pub fn drive_variable(drive: &str) -> String {
    format!("{drive}:")
}
