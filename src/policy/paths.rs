//! The rules on paths.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Cause, Judge};
use crate::analysis::{Action, Target};
use crate::checkout::{Place, paths, records};
use crate::dirs;
use crate::programs::Access;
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
            self.territory.place(path)
        }
    }

    pub(super) fn touch(&mut self, target: &Target) -> Option<Cause> {
        if target.access == Access::Read {
            return None;
        }
        let place = self.place(&target.path);
        let below = (target.reaches_below() && !place.is_protected())
            .then(|| self.territory.protected_below(target.known_part()));
        if let Some(place) = below.flatten() {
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
        if !place.is_protected() || self.is_allowed(target, &place) {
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
        let project_file = worktree.project().join(PROJECT_FILE);
        let mut own_files = [Some(project_file), dirs::state(), dirs::config()]
            .into_iter()
            .flatten();
        own_files.find(|file| {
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
            is_hit(file) || is_hit(&paths::resolve(file))
        })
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
        covers(protect, target, top)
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
        !allow.is_empty()
            && covers(
                allow,
                target,
                main.filter(|_| !matches!(place, Place::Sibling(top) if !is_opened(top))),
            )
    }

    /// The folder of `worktree.symlinkDirectories` that `path` is in. Such folders are shared by choice.
    fn shared_folder(&self, path: &Path) -> Option<PathBuf> {
        let main = self.territory.worktree.main.as_deref()?;
        ClaudeSettings::load(Some(main))
            .shared_folders(main)
            .find(|folder| paths::below(path, folder).is_some())
    }

    fn empties(&self, target: &Target, folder: &Path) -> bool {
        let is_whole = target.known_part() == folder;
        if target.access == Access::Reinstall
            || (is_whole && (target.access.removes() || target.access == Access::Tree))
        {
            return true;
        }
        // `rm -rf node_modules/*` arrives as one removal for each entry.
        let is_removed = |path: PathBuf| {
            self.effects.iter().any(|effect| match &effect.action {
                Action::Touch(other) => other.access.removes() && other.path == path,
                _ => false,
            })
        };
        let is_visible = |path: &Path| {
            path.file_name()
                .is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
        };
        let entries = || {
            fs::read_dir(folder)
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.path())
        };
        target.access.removes()
            && target.path.parent() == Some(folder)
            && is_visible(&target.path)
            && entries()
                .find(|path| is_visible(path))
                .is_some_and(|first| first == target.path)
            && entries().filter(|path| is_visible(path)).all(is_removed)
    }
}

/// Tries the patterns from the root, and from the top of the checkout if there is one.
fn covers(patterns: &Patterns, target: &Target, top: Option<&Path>) -> bool {
    let is_dir = target.path.is_dir()
        || matches!(
            target.access,
            Access::MakeDir | Access::Into | Access::RunIn
        );
    let relative = top.and_then(|top| paths::below(&target.path, top));
    relative.is_some_and(|relative| patterns.covers(relative, is_dir))
        || patterns.covers_absolute(&target.path, is_dir)
}
