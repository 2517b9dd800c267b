//! What tools share between checkouts by design. An agent may write these without any setting.

use std::fs;
use std::path::Path;

use crate::checkout::{Place, paths};
use crate::effect::{Access, Target};
use crate::git;
use crate::path::partial;

/// Caches that a tool in a worktree keeps in the main checkout, or finds there by searching
/// upwards.
const CACHES: [&str; 12] = [
    ".eslintcache",
    ".hypothesis",
    ".moon/cache",
    ".nx",
    ".parcel-cache",
    ".turbo",
    ".vite",
    ".vite-temp",
    "__pycache__",
    "node_modules/.cache",
    "node_modules/.tmp",
    "node_modules/.vitest",
];
/// Caches that their tool makes git ignore, with a `.gitignore` inside.
const SELF_IGNORING_CACHES: [&str; 3] = [".mypy_cache", ".pytest_cache", ".ruff_cache"];
/// Git's own files that have lower-case names. The others are in capitals.
const GITS_FILES: [&str; 5] = [
    "config",
    "config.worktree",
    "index",
    "packed-refs",
    "shallow",
];

pub fn is_in_tool_cache(path: &Path) -> bool {
    cache_around(path).is_some()
}

fn cache_around(path: &Path) -> Option<&Path> {
    let is_cache = |folder: &&Path| {
        CACHES
            .iter()
            .chain(&SELF_IGNORING_CACHES)
            .any(|name| folder.ends_with(name))
    };
    path.ancestors().filter(is_cache).last()
}

/// Whether `target` is one of these. `place` is where it lies.
pub fn is_shared_by_design(target: &Target, place: &Place) -> bool {
    let Some(relative) = place.top().and_then(|top| paths::below(&target.path, top)) else {
        return false;
    };
    match place {
        _ if !target.access.writes() => false,
        Place::SharedGit(_) => is_tools_lock(relative),
        Place::Main(main) => {
            is_database_side_file(target) || is_ignored_cache(main, relative, target.access)
        }
        _ => false,
    }
}

fn is_ignored_cache(main: &Path, relative: &Path, access: Access) -> bool {
    let Some(cache) = cache_around(relative) else {
        return false;
    };
    // An agent may use a cache, but not remove the whole of it.
    if relative == cache && (access.is_recursive() || access == Access::Reinstall) {
        return false;
    }
    // Git does not see an empty folder, and counts a tracked file as not ignored.
    relative == cache && access == Access::MakeDir
        || SELF_IGNORING_CACHES
            .iter()
            .any(|name| cache.ends_with(name))
        || git::ignores(main, &partial::show(&relative.to_string_lossy())).unwrap_or(false)
}

/// Whether SQLite makes this file beside a database that it only reads.
fn is_database_side_file(target: &Target) -> bool {
    let text = target.path.to_string_lossy();
    let database = text.strip_suffix("-shm").or(text.strip_suffix("-wal"));
    // A log that holds changes is part of the database.
    let is_unused = || fs::metadata(&target.path).map_or(true, |file| file.len() == 0);
    database.is_some_and(|database| Path::new(database).is_file())
        && (!target.access.removes() || is_unused() || text.ends_with("-shm"))
}

/// Whether `relative` in the shared git dir is a tool's own lock, and none of git's.
fn is_tools_lock(relative: &Path) -> bool {
    let name = relative.iter().next().unwrap_or_default().to_string_lossy();
    match name.strip_suffix(".lock") {
        Some(locked) => {
            !GITS_FILES.contains(&locked) && locked.chars().any(|c| c.is_ascii_lowercase())
        }
        None => false,
    }
}
