//! The rules on paths.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::cause::Cause;
use super::places::kind;
use super::sharing::is_shared_by_design;
use crate::analysis::Analysis;
use crate::checkout::{Place, Territory, paths, records};
use crate::effect::{Access, Action, Effect, Target};
use crate::machine::{Disk, FileKind};
use crate::settings::claude::ClaudeSettings;
use crate::settings::{self, Patterns, Settings};

pub struct PathRules<'a> {
    territory: &'a Territory<'a>,
    settings: &'a Settings,
    effects: &'a [Effect],
    disk: &'a Disk,
    /// treefence's settings and records, each as it is spelled and resolved.
    own_files: OnceCell<Vec<(PathBuf, PathBuf)>>,
    shared_folders: OnceCell<Vec<PathBuf>>,
}

impl<'a> PathRules<'a> {
    pub fn new(territory: &'a Territory, settings: &'a Settings, analysis: &'a Analysis) -> Self {
        Self {
            territory,
            settings,
            effects: &analysis.effects,
            disk: &analysis.disk,
            own_files: OnceCell::new(),
            shared_folders: OnceCell::new(),
        }
    }

    pub fn own_root(&self) -> &Path {
        &self.territory.worktree.root
    }

    /// What is wrong with changing `target`, which lies in `place`.
    pub fn cause(&self, target: &Target, place: &Place) -> Option<Cause> {
        let touch = |place| {
            Some(Cause::Touch {
                target: target.clone(),
                place,
            })
        };
        if target.reaches_below()
            && !place.is_protected()
            && kind(self.disk, target.known_part()) == Some(FileKind::Dir)
            && let Some(below) = self.territory.protected_below(target.known_part())
        {
            return touch(below);
        }
        if target.access.writes() || target.access == Access::MayWrite {
            if let Some(path) = self.treefence_file(target, place) {
                return Some(Cause::Treefence(Some(path)));
            }
            if self.is_protected_by_settings(target, place) {
                return Some(Cause::Protected(target.path.to_path_buf()));
            }
        }
        if !place.is_protected()
            || self.is_allowed(target, place)
            || is_shared_by_design(target, place)
        {
            return None;
        }
        match self.shared_folder(&target.path) {
            Some(folder) if self.empties(target, &folder) => Some(Cause::SharedFolder(folder)),
            Some(_) => None,
            None => touch(place.clone()),
        }
    }

    /// The settings file or the folder of treefence's own that `target` would change.
    fn treefence_file(&self, target: &Target, place: &Place) -> Option<PathBuf> {
        let worktree = self.territory.worktree;
        if *place == Place::Own {
            let records = worktree.git.as_ref()?.own.join(records::IN_GIT_DIR);
            if target.path.starts_with(&records) {
                return Some(records);
            }
            return None;
        }
        let spellings = [Some(target.path.as_path()), target.through_link.as_deref()];
        let is_named = spellings
            .into_iter()
            .flatten()
            .any(|path| path.to_string_lossy().to_lowercase().contains("treefence"));
        if !is_named && !target.reaches_below() {
            return None;
        }
        let own_files = self.own_files.get_or_init(|| {
            settings::own_files(worktree.project())
                .map(|file| (file.clone(), paths::resolve(&file)))
                .collect()
        });
        let hit = own_files.iter().find(|(file, resolved)| {
            let is_hit = |path: &Path| {
                let is_inside = spellings
                    .into_iter()
                    .flatten()
                    .any(|target| paths::below(target, path).is_some());
                is_inside
                    || (target.reaches_below()
                        && path.starts_with(target.known_part())
                        && path.exists())
            };
            is_hit(file) || is_hit(resolved)
        });
        hit.map(|(file, _)| file.clone())
    }

    fn is_protected_by_settings(&self, target: &Target, place: &Place) -> bool {
        let protect = &self.settings.protect;
        if protect.is_empty() {
            return false;
        }
        let top = if *place == Place::Own {
            Some(self.territory.worktree.root.as_path())
        } else {
            place.top()
        };
        // Removing a folder also removes a protected path below it.
        let is_below_target = |start: PathBuf| {
            if start.as_os_str().is_empty() {
                return false;
            }
            let bases = top.into_iter().chain([Path::new("/")]);
            let mut paths = bases.map(|base| base.join(&start));
            paths.any(|path| path.starts_with(target.known_part()) && path.exists())
        };
        self.covers(protect, target, top)
            || (target.reaches_below() && protect.fixed_starts().any(is_below_target))
    }

    fn is_allowed(&self, target: &Target, place: &Place) -> bool {
        let allow = &self.settings.allow;
        let main = self.territory.worktree.main.as_deref();
        // A program makes the folders above an allowed one first.
        let leads_to_allowed = |start: PathBuf| {
            let bases = main.into_iter().chain([Path::new("/")]);
            bases
                .map(|base| base.join(&start))
                .any(|path| path.starts_with(&target.path))
        };
        if target.access == Access::MakeDir && allow.fixed_starts().any(leads_to_allowed) {
            return true;
        }
        if allow.is_empty() {
            return false;
        }
        // A relative pattern such as `*.log` is about the main checkout. It applies to another
        // worktree inside main only if the patterns cover that worktree as a whole.
        if let Place::Sibling(top) = place {
            let relative = main.and_then(|main| paths::below(top, main));
            if !relative.is_some_and(|relative| allow.covers(relative, true)) {
                return self.covers(allow, target, None);
            }
        }
        self.covers(allow, target, main)
    }

    /// The folder of `worktree.symlinkDirectories` that `path` is in. The user has chosen to share
    /// such a folder, so an agent may write in it.
    fn shared_folder(&self, path: &Path) -> Option<PathBuf> {
        let main = self.territory.worktree.main.as_deref()?;
        let load = || {
            ClaudeSettings::load(Some(main))
                .shared_folders(main)
                .collect()
        };
        let mut folders = self.shared_folders.get_or_init(load).iter();
        folders
            .find(|folder| paths::below(path, folder).is_some())
            .cloned()
    }

    /// Whether the call removes or replaces all that the shared `folder` holds.
    fn empties(&self, target: &Target, folder: &Path) -> bool {
        let is_whole = target.known_part() == folder;
        if target.access == Access::Reinstall
            || (is_whole && (target.access.removes() || target.access == Access::Tree))
        {
            return true;
        }
        if !target.access.removes() || target.path.parent() != Some(folder) {
            return false;
        }
        // `rm -rf node_modules/*` arrives as one removal for each entry. The first one is judged.
        let entries = self.disk.matching(&folder.to_string_lossy(), "[!.]*");
        if entries
            .first()
            .is_none_or(|(first, _)| folder.join(&**first) != target.path.as_path())
        {
            return false;
        }
        let removed: BTreeSet<&Path> = self
            .effects
            .iter()
            .filter_map(|effect| match &effect.action {
                Action::Touch(other) if other.access.removes() => Some(other.path.as_path()),
                _ => None,
            })
            .collect();
        entries
            .iter()
            .all(|(name, _)| removed.contains(folder.join(&**name).as_path()))
    }

    /// Tries the patterns from the root, and from the top of the checkout if there is one.
    fn covers(&self, patterns: &Patterns, target: &Target, top: Option<&Path>) -> bool {
        let is_used_as_dir = matches!(
            target.access,
            Access::MakeDir | Access::Into | Access::RunIn
        );
        let is_dir = is_used_as_dir
            || match kind(self.disk, &target.path) {
                Some(FileKind::Link) => target.path.is_dir(),
                kind => kind == Some(FileKind::Dir),
            };
        let relative = top.and_then(|top| paths::below(&target.path, top));
        relative.is_some_and(|relative| patterns.covers(relative, is_dir))
            || patterns.covers_absolute(&target.path, is_dir)
    }
}
