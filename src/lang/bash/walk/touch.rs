//! Turning an access of a path into an effect, and into a change of the view.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::state::State;
use super::walker::Walker;
use crate::effect::{Access, Action, Target};
use crate::limits::{self, Exceeded};
use crate::machine::FileKind;
use crate::machine::view::Planned;
use crate::path::partial::{FOUND, UNKNOWN_TEXT, bounded, is_known, join};

impl Walker<'_> {
    pub fn resolve(&mut self, state: &State, path: &str, follow: bool) -> String {
        let cwd = &state.dir().physical;
        self.view.resolve(cwd, path, follow).unwrap_or_else(|_| {
            self.exceed(Exceeded::Links(path.to_owned()));
            join(cwd, path)
        })
    }

    /// A loop of links is nothing to a program that only looks.
    pub fn kind(&self, state: &State, path: &str, follow: bool) -> FileKind {
        let resolved = self
            .view
            .resolve(&state.dir().physical, path, follow)
            .ok()
            .filter(|_| !path.is_empty());
        resolved.map_or(FileKind::Missing, |resolved| self.view.kind(&resolved))
    }

    /// Records an access, notes what it leaves on disk, and returns where it lands.
    pub fn touch(
        &mut self,
        state: &State,
        access: Access,
        path: &str,
        text: Option<Rc<str>>,
    ) -> Option<String> {
        let makes_nothing = |walker: &Self| {
            !walker.options.in_hindsight
                && matches!(
                    walker.kind(state, path, true),
                    FileKind::Dir | FileKind::File
                )
        };
        let is_idle = match access {
            Access::Read => !self.options.watches_reads,
            Access::MakeDir => makes_nothing(self),
            _ => false,
        };
        if is_idle || path.is_empty() || self.exceeded.is_some() {
            return None;
        }
        let resolved = self.resolve(state, path, access.follows_link());
        if resolved.starts_with("/dev/") && !resolved.starts_with("/dev/shm") {
            return None;
        }
        match access {
            Access::Read | Access::Entry => {}
            Access::Into | Access::Tree | Access::RunIn | Access::Reinstall => {
                self.view.has_surprises = true
            }
            _ if !is_known(&resolved) => self.view.has_surprises = true,
            Access::Remove if self.view.kind(&resolved) == FileKind::Dir => {}
            Access::Remove | Access::RemoveTree => self.view.plan(&resolved, Planned::Removed),
            Access::MakeDir => self.view.plan_dir(&resolved),
            Access::Write | Access::Replace => match self.view.kind(&resolved) {
                FileKind::Dir => {}
                FileKind::File if access == Access::Write => {}
                _ => self
                    .view
                    .plan(&resolved, Planned::File(UNKNOWN_TEXT.into())),
            },
        }
        let spelled: PathBuf = path_clean::clean(join(&state.dir().physical, &bounded(path)));
        let below = resolved.split_once(FOUND).map(|(folder, _)| folder);
        self.record(Action::Touch(Target {
            access,
            is_anything_below: below
                .is_some_and(|folder| self.searched.iter().any(|searched| searched == folder)),
            through_link: (is_known(path) && spelled != Path::new(&resolved)).then_some(spelled),
            path: resolved.as_str().into(),
            text,
        }));
        Some(resolved)
    }

    /// Notes the text that a write leaves in the file at the resolved `path`.
    pub fn store(&mut self, path: &str, text: Rc<str>, append: bool) {
        let text = match append.then(|| {
            self.view
                .is_fresh(path)
                .then(|| self.view.contents(path).ok())
                .flatten()
        }) {
            None => text,
            Some(Some(old)) if old.len() < limits::SCRIPT_BYTES as usize => {
                [old, text].join("\n").into()
            }
            Some(_) => [UNKNOWN_TEXT, "\n", &text].concat().into(),
        };
        self.view.plan(path, Planned::File(text));
    }
}
