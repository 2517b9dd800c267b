//! The rules on paths.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::sharing::is_shared_by_design;
use super::{Cause, Judge};
use crate::checkout::{Place, paths, records};
use crate::dirs;
use crate::effect::{Access, Action, Target};
use crate::machine::FileKind;
use crate::settings::claude::ClaudeSettings;
use crate::settings::{PROJECT_FILE, Patterns};

impl Judge<'_> {
    pub fn place(&self, path: &Path) -> Place {
        if self
            .added_worktrees
            .iter()
            .any(|root| path.starts_with(root))
        {
            Place::Own
        } else {
            self.place_on_disk(path)
        }
    }

    /// Asks once for each folder, since a file is in the place of its folder.
    fn place_on_disk(&self, path: &Path) -> Place {
        let root = &self.territory.worktree.root;
        let may_start_a_place = |folder: &&Path| {
            if folder == root {
                return true;
            }
            if !self.is_folder(folder) {
                return false;
            }
            // Inside the worktree, only a checkout or the git dir can be somebody else's.
            let git = self.territory.common_dir();
            !folder.starts_with(root)
                || git.is_none_or(|git| git.starts_with(root))
                || self.kind(&folder.join(".git")).is_some()
        };
        let folder = path.ancestors().find(may_start_a_place).unwrap_or(path);
        let mut places = self.places.borrow_mut();
        let place = places.entry(folder.into());
        place
            .or_insert_with(|| self.territory.place(folder))
            .clone()
    }

    /// A path that is not UTF-8 counts as a folder, which skips no rule.
    fn kind(&self, path: &Path) -> Option<FileKind> {
        path.to_str()
            .map_or(Some(FileKind::Dir), |path| self.disk.kind(path))
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.kind(path) == Some(FileKind::Dir)
    }

    pub(super) fn touch(&mut self, target: &Target) -> Option<Cause> {
        if target.access == Access::Read {
            return None;
        }
        let place = self.place(&target.path);
        if target.reaches_below()
            && !place.is_protected()
            && self.is_folder(target.known_part())
            && let Some(place) = self.territory.protected_below(target.known_part())
        {
            return Some(Cause::Touch {
                target: target.clone(),
                place,
            });
        }
        if target.access.writes() {
            if let Some(path) = self.treefence_file(target, &place) {
                return Some(Cause::Treefence(Some(path)));
            }
            if self.is_protected_by_settings(target, &place) {
                return Some(Cause::Protected(target.path.clone()));
            }
        }
        if place == Place::Own {
            self.stash.note_write(target);
        }
        if !place.is_protected()
            || self.is_allowed(target, &place)
            || is_shared_by_design(target, &place)
        {
            return None;
        }
        match self.shared_folder(&target.path) {
            Some(folder) => self
                .empties(target, &folder)
                .then_some(Cause::SharedFolder(folder)),
            None => Some(Cause::Touch {
                target: target.clone(),
                place,
            }),
        }
    }

    /// The settings file or the folder of treefence's own that `target` would change.
    fn treefence_file(&self, target: &Target, place: &Place) -> Option<PathBuf> {
        let worktree = self.territory.worktree;
        if *place == Place::Own {
            let records = worktree.git.as_ref()?.own.join(records::IN_GIT_DIR);
            return target.path.starts_with(&records).then_some(records);
        }
        let spellings = [Some(&target.path), target.through_link.as_ref()];
        let is_named = spellings
            .into_iter()
            .flatten()
            .any(|path| path.to_string_lossy().to_lowercase().contains("treefence"));
        if !is_named && !target.reaches_below() {
            return None;
        }
        let own_files = self.own_files.get_or_init(|| {
            let project_file = worktree.project().join(PROJECT_FILE);
            let files = [Some(project_file), dirs::state(), dirs::config()];
            let files = files.into_iter().flatten();
            files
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
        let holds_protected = |start: PathBuf| {
            let mut places = top
                .into_iter()
                .chain([Path::new("/")])
                .map(|base| base.join(&start));
            start.components().count() > 0
                && places.any(|path| path.starts_with(target.known_part()) && path.exists())
        };
        self.covers(protect, target, top)
            || (target.reaches_below() && protect.fixed_starts().any(holds_protected))
    }

    fn is_allowed(&self, target: &Target, place: &Place) -> bool {
        let allow = &self.settings.allow;
        let main = self.territory.worktree.main.as_deref();
        // `*.log` speaks of the main checkout. Another worktree inside it is opened only as a whole.
        let is_opened = |top: &Path| {
            main.and_then(|main| paths::below(top, main))
                .is_some_and(|top| allow.covers(top, true))
        };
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
        !allow.is_empty()
            && self.covers(
                allow,
                target,
                main.filter(|_| !matches!(place, Place::Sibling(top) if !is_opened(top))),
            )
    }

    /// The folder of `worktree.symlinkDirectories` that `path` is in. Such folders are shared by choice.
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
            .is_none_or(|(first, _)| folder.join(&**first) != target.path)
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
        let is_dir = match self.kind(&target.path) {
            _ if matches!(
                target.access,
                Access::MakeDir | Access::Into | Access::RunIn
            ) =>
            {
                true
            }
            Some(FileKind::Link) => target.path.is_dir(),
            kind => kind == Some(FileKind::Dir),
        };
        let relative = top.and_then(|top| paths::below(&target.path, top));
        relative.is_some_and(|relative| patterns.covers(relative, is_dir))
            || patterns.covers_absolute(&target.path, is_dir)
    }
}
