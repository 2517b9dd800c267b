//! Finding changed files by their change times.

use std::collections::{HashSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::change::{Change, Subject};
use crate::checkout::{AGENT_WORKTREES, Territory};
use crate::rebuildable::is_rebuildable;
use crate::settings::Settings;
use crate::sys::file::changed_at;

const MOST_ENTRIES: usize = 20_000;

struct Folder<'a> {
    /// The top of its checkout.
    root: &'a Path,
    path: PathBuf,
    has_changed: bool,
    is_rebuildable: bool,
}

/// The files in the checkouts at `roots` that changed at or after `since`, and the folders that
/// lost an entry. The shallowest are looked at first, and rebuildable folders last.
pub fn file_changes(
    territory: &Territory,
    roots: &[&Path],
    settings: &Settings,
    since: SystemTime,
) -> Vec<Change> {
    let worktree = territory.worktree;
    let worktrees = territory.siblings().iter().chain(territory.owned());
    let mut skipped: HashSet<PathBuf> = worktrees.map(|other| other.root.clone()).collect();
    skipped.insert(worktree.project().join(AGENT_WORKTREES));
    skipped.insert(worktree.root.clone());
    let patterns = settings.worktrees.rebuildable();

    let mut changed = Vec::new();
    let mut folders = VecDeque::new();
    let mut later = VecDeque::new();
    for &root in roots {
        folders.push_back(Folder {
            root,
            path: root.into(),
            has_changed: has_changed(root, since),
            is_rebuildable: false,
        });
    }
    let mut room = MOST_ENTRIES;
    while let Some(folder) = folders.pop_front().or_else(|| later.pop_front())
        && room > 0
    {
        let mut is_explained = false;
        let entries = fs::read_dir(&folder.path).into_iter().flatten().flatten();
        for entry in entries.take(room) {
            room -= 1;
            let Ok(metadata) = entry.metadata() else {
                continue;
            };
            let name = entry.file_name();
            if name == ".git" || name == ".hg" || name == ".svn" {
                continue;
            }
            let is_new = changed_at(&metadata) >= since;
            if !metadata.is_dir() {
                if is_new {
                    is_explained = true;
                    changed.push(Subject::File(entry.path()));
                }
                continue;
            }
            is_explained |= metadata.created().is_ok_and(|time| time >= since);
            let path = entry.path();
            if skipped.contains(&path) {
                continue;
            }
            let relative = path.strip_prefix(folder.root).unwrap_or(&path);
            let is_rebuildable =
                folder.is_rebuildable || is_rebuildable(folder.root, relative, true, &patterns);
            let queue = if is_rebuildable {
                &mut later
            } else {
                &mut folders
            };
            queue.push_back(Folder {
                root: folder.root,
                path,
                has_changed: is_new,
                is_rebuildable,
            });
        }
        if folder.has_changed && !is_explained {
            changed.push(Subject::Entries(folder.path));
        }
    }
    changed.sort_by(|a, b| a.file().cmp(&b.file()));
    changed
        .into_iter()
        .map(|subject| Change::new(subject, None))
        .collect()
}

pub(super) fn has_changed(path: &Path, since: SystemTime) -> bool {
    change_time(path).is_some_and(|time| time >= since)
}

pub fn change_time(path: &Path) -> Option<SystemTime> {
    Some(changed_at(&fs::symlink_metadata(path).ok()?))
}
