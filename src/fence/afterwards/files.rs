//! Where there is no fence: finding what changed in the main checkout while a command ran.

use std::collections::VecDeque;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::checkout::{AGENT_WORKTREES, Checkout};
use crate::settings::Settings;
use crate::settings::claude::ClaudeSettings;

/// The check looks at this many entries, the shallowest first, and at rebuildable folders only if there is room left.
const MOST_ENTRIES: usize = 20_000;

/// The files that changed at or after `since`, and the folders that lost an entry.
pub fn changed_since(worktree: &Checkout, settings: &Settings, since: SystemTime) -> Vec<PathBuf> {
    let Some(main) = worktree.main.as_deref() else {
        return Vec::new();
    };
    let mut skipped: Vec<PathBuf> = ClaudeSettings::load(Some(main))
        .shared_folders(main)
        .collect();
    let agents_folder = main.join(AGENT_WORKTREES);
    skipped.extend(
        worktree
            .worktrees()
            .into_iter()
            .map(|other| other.root)
            .filter(|root| !root.starts_with(&agents_folder)),
    );
    skipped.extend([agents_folder, worktree.root.clone()]);
    let rebuildable = settings.worktrees.rebuildable();
    // Unlike the modification time, the change time cannot be set back, and it covers `chmod` and `mv`.
    let is_new = |metadata: &fs::Metadata| {
        SystemTime::UNIX_EPOCH
            + Duration::new(
                metadata.ctime().unsigned_abs(),
                metadata.ctime_nsec() as u32,
            )
            >= since
    };
    let is_allowed = |path: &Path, is_dir| {
        path.strip_prefix(main)
            .is_ok_and(|relative| settings.allow.covers(relative, is_dir))
    };

    let mut changed = Vec::new();
    let mut folders = VecDeque::from([(
        main.to_path_buf(),
        fs::metadata(main).is_ok_and(|metadata| is_new(&metadata)),
    )]);
    let mut later = VecDeque::new();
    let mut room = MOST_ENTRIES;
    while let Some((folder, has_changed)) = folders.pop_front().or_else(|| later.pop_front())
        && room > 0
    {
        let mut is_explained = false;
        for entry in fs::read_dir(&folder)
            .into_iter()
            .flatten()
            .flatten()
            .take(room)
        {
            room -= 1;
            let Ok(metadata) = entry.metadata() else {
                continue;
            };
            let name = entry.file_name();
            if name == ".git" || name == ".hg" || name == ".svn" {
                continue;
            }
            is_explained |= is_new(&metadata)
                && (!metadata.is_dir() || metadata.created().is_ok_and(|time| time >= since));
            if metadata.is_dir() && !skipped.contains(&entry.path()) {
                let queue = if rebuildable.covers(name.as_ref(), true) {
                    &mut later
                } else {
                    &mut folders
                };
                queue.push_back((entry.path(), is_new(&metadata)));
            } else if !metadata.is_dir() && is_new(&metadata) && !is_allowed(&entry.path(), false) {
                changed.push(entry.path());
            }
        }
        if has_changed && !is_explained && !is_allowed(&folder, true) {
            changed.push(folder.join(""));
        }
    }
    changed.sort();
    changed
}
