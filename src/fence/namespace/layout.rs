//! Which folders the namespace closes. It is coarser than the verdict, and never stricter.

use std::path::{Path, PathBuf};

use crate::checkout::copies::SHARED_STORES;
use crate::checkout::{Checkout, Place, Territory, paths, records};
use crate::settings::claude::ClaudeSettings;
use crate::settings::{self, Settings};
use crate::state::store::SHELLS;

/// Of two folders that hold a path, the deeper one decides. Where both lists have a folder, it is
/// writable.
#[derive(Debug)]
pub struct Layout {
    pub read_only: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
}

impl Layout {
    pub fn new(territory: &Territory, settings: &Settings) -> Self {
        let worktree = territory.worktree;
        let main = worktree.main.as_deref();

        let mut writable: Vec<PathBuf> = territory
            .owned()
            .iter()
            .map(|owned| owned.root.clone())
            .collect();
        writable.push(worktree.root.clone());
        // The library's questions leave their answers there.
        writable.extend(SHELLS.folder());
        writable.extend(territory.common_dir().map(Path::to_path_buf));
        if let Some(main) = main {
            writable.extend(ClaudeSettings::load(Some(main)).shared_folders(main));
            if worktree.git.is_none() {
                writable.extend(SHARED_STORES.map(|store| main.join(store)));
            }
        }
        writable.extend(opened_by_allow(worktree, settings));

        let protected = settings
            .protect
            .fixed_starts()
            .map(|start| Path::new("/").join(start));
        let protected = protected.filter(|path| {
            !settings.protect.has_exceptions() && settings.protect.covers_absolute(path, true)
        });
        let in_git_dir = territory
            .common_dir()
            .into_iter()
            .flat_map(|common| ["hooks", records::IN_GIT_DIR].map(|name| common.join(name)));
        let candidates = protected
            .chain(settings::own_files(worktree.project()))
            .chain(in_git_dir)
            .map(|path| paths::resolve(&path));

        // A mount costs time, and `rename` cannot cross its edge, so there is none where it would
        // change nothing.
        let mut layout = Self {
            read_only: main.map(Path::to_path_buf).into_iter().collect(),
            writable,
        };
        let siblings = territory
            .siblings()
            .iter()
            .map(|sibling| sibling.root.clone());
        for path in siblings.chain(candidates.filter(|path| territory.place(path) != Place::Own)) {
            if !layout.closes(&path) && !layout.writable.contains(&path) {
                layout.read_only.push(path);
            }
        }
        layout.writable.retain(|path| {
            layout
                .read_only
                .iter()
                .any(|closed| path.starts_with(closed))
        });
        layout.writable.sort();
        layout.writable.dedup();
        layout
    }

    pub fn closes(&self, path: &Path) -> bool {
        let depth = |folders: &[PathBuf]| {
            folders
                .iter()
                .filter(|top| path.starts_with(top))
                .map(|top| top.as_os_str().len())
                .max()
        };
        depth(&self.read_only) > depth(&self.writable)
    }
}

/// What must be writable for `allow` to work: for each pattern, the deepest part of its fixed start
/// that exists.
fn opened_by_allow(checkout: &Checkout, settings: &Settings) -> Vec<PathBuf> {
    let Some(main) = checkout.main.as_deref() else {
        return Vec::new();
    };
    let is_in_repository = |path: &PathBuf| {
        path.starts_with(main)
            || checkout
                .worktrees()
                .iter()
                .flatten()
                .any(|other| path.starts_with(&other.root))
    };
    let opened = |start: PathBuf| {
        let path = Some(Path::new("/").join(&start))
            .filter(is_in_repository)
            .unwrap_or_else(|| main.join(&start));
        // A program may replace a file by renaming another over it, for which it needs the folder.
        path.ancestors()
            .find(|folder| folder.is_dir())
            .map(paths::resolve)
    };
    settings.allow.fixed_starts().filter_map(opened).collect()
}
