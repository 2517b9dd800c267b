//! How Windows finds a file: `..` is resolved by text, and one name has many spellings.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::file_system::FileKind;
use super::view::View;
use crate::checkout::paths::{LINK_LIMIT, LinkLoop};
use crate::path::partial::{dir_name, is_known, join};
use crate::path::{Flavour, Platform, root_of};

/// How many folders of a tree are searched for junctions, from the top down.
const SEARCHED_FOLDERS: usize = 200;

impl View {
    /// `path`, as the running language spells it, in the machine's spelling.
    pub fn read_path<'a>(&self, cwd: &str, path: &'a str) -> Cow<'a, str> {
        match (&self.disk.platform, self.flavour) {
            (_, Flavour::Posix) => path.into(),
            (Platform::Unix, _) => Flavour::read_in_wsl(path, cwd).into(),
            (Platform::Windows { temp, .. }, flavour) => match path.strip_prefix("/tmp") {
                Some(rest)
                    if flavour == Flavour::GitBash
                        && (rest.is_empty() || rest.starts_with(['/', '\\'])) =>
                {
                    [temp, &*flavour.slashed(rest)].concat().into()
                }
                _ => flavour.read(path, cwd),
            },
        }
    }

    /// `path` made absolute by its text alone.
    pub fn spelled(&self, cwd: &str, path: &str) -> String {
        let path = join(cwd, &self.read_path(cwd, path));
        if !is_known(&path) {
            path
        } else if self.disk.platform.is_windows() {
            clean(&path)
        } else {
            path_clean::clean(path).to_string_lossy().into_owned()
        }
    }

    /// Follows the known, absolute `path`, and gives each name its one spelling.
    pub(super) fn walk_windows(&self, path: &str, follow: bool) -> Result<String, LinkLoop> {
        let mut path = clean(path);
        'restart: for _ in 0..LINK_LIMIT {
            if self.disk.platform.is_remote(&path) {
                return Ok(path);
            }
            let mut here = "/".to_owned();
            let mut rest = &path[1..];
            while !rest.is_empty() {
                let name;
                (name, rest) = rest.split_once('/').unwrap_or((rest, ""));
                here = self.disk.one_spelling(&join(&here, name));
                if (follow || !rest.is_empty())
                    && let Some(target) = self.link_target(&here)
                {
                    let folder = dir_name(&here);
                    let target = join(folder, &Flavour::GitBash.read(&target, folder));
                    path = clean(&join(&target, rest));
                    continue 'restart;
                }
            }
            return Ok(here);
        }
        Err(LinkLoop)
    }

    /// Whether the absolute `path` is a link or lies behind one.
    pub(super) fn crosses_link(&self, path: &str) -> bool {
        let mut here = "/".to_owned();
        !self.disk.platform.is_remote(path)
            && path.split('/').skip(1).any(|name| {
                here = self.disk.one_spelling(&join(&here, name));
                self.link_target(&here).is_some()
            })
    }

    /// The links at and below the resolved `top`.
    pub(super) fn links_in(&self, top: &str) -> Vec<String> {
        if self.kind(top) == FileKind::Link {
            return vec![top.to_owned()];
        }
        let mut links = Vec::new();
        let mut folders = VecDeque::from([top.to_owned()]);
        for _ in 0..SEARCHED_FOLDERS {
            let Some(folder) = folders.pop_front() else {
                break;
            };
            for (name, kind) in self.matching(&folder, "*").iter() {
                match kind {
                    FileKind::Link => links.push(join(&folder, name)),
                    FileKind::Dir => folders.push_back(join(&folder, name)),
                    _ => {}
                }
            }
        }
        links
    }
}

/// The absolute `path` without `.` and `..`, and without what Windows ignores at the end of a
/// name: dots, spaces and the name of a stream.
fn clean(path: &str) -> String {
    let root = root_of(path);
    let mut names = Vec::new();
    for name in path[root.len()..].split('/') {
        let file = name.split(':').next().unwrap_or(name);
        match file.trim_end_matches(['.', ' ']) {
            _ if name == ".." => _ = names.pop(),
            "" => {}
            name => names.push(name),
        }
    }
    names
        .iter()
        .fold(root.into(), |path, name| join(&path, name))
}
