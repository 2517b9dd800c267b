//! Turning what a program does to a path into an effect, and into a change of the view.

use std::path::PathBuf;
use std::rc::Rc;

use super::budget::Budget;
use super::file_system::FileKind;
use super::files::Files;
use super::recorder::{Purpose, Recorder};
use super::streams::Streams;
use super::view::{Planned, View};
use crate::effect::{Access, Action, Report, Target};
use crate::limits::Exceeded;
use crate::path::partial::{self, UNKNOWN_TEXT, bounded, dir_name, is_known, join};
use crate::path::to_native;

/// Something that the command itself puts on disk, and that its later parts will find.
pub enum Entry<'a> {
    Text(Rc<str>),
    LinkTo(&'a str),
    HardLinkTo(&'a str),
    CopyOf(&'a str),
}

/// Takes note of what a program does in the working directory `cwd`.
pub struct Effects<'a> {
    pub(super) cwd: &'a str,
    pub(super) purpose: &'a Purpose,
    pub(super) is_conditional: bool,
    pub(super) view: &'a mut View,
    pub(super) budget: &'a mut Budget,
    pub(super) streams: &'a mut Streams,
    pub(super) recorder: &'a mut Recorder,
}

impl Effects<'_> {
    pub fn access(&mut self, access: Access, path: &str) {
        // A program that makes folders or removes files prints nothing when all goes well.
        self.streams.is_output_described |= access == Access::MakeDir || access.removes();
        if access == Access::RemoveTree && self.view.disk.platform.is_windows() {
            self.empty_junctions(path);
        }
        self.touch(access, path, None);
    }

    /// Takes away the tree at `path` without entering any link, as a move does.
    pub fn take_away(&mut self, path: &str) {
        self.streams.is_output_described = true;
        self.touch(Access::RemoveTree, path, None);
    }

    /// On Windows, a recursive removal may enter a junction and empty its target.
    pub fn empty_junctions(&mut self, path: &str) {
        let top = self.resolve(path, false);
        if !is_known(&top) {
            return;
        }
        for link in self.view.links_in(&top) {
            if self.files().is_dir(&link) {
                self.touch(Access::Tree, &link, None);
            }
        }
    }

    pub fn access_all(&mut self, access: Access, paths: &[&str]) {
        for path in paths {
            self.access(access, path);
        }
    }

    /// For an option's value, where `-` is standard output.
    pub fn write_unless_stdout(&mut self, path: &str) {
        if path != "-" {
            self.access(Access::Write, path);
        }
    }

    /// Writes `text` to a file, as a redirect does.
    pub fn write_text(&mut self, path: &str, text: Rc<str>, append: bool) {
        if let Some(resolved) = self.touch(Access::Write, path, Some(Rc::clone(&text))) {
            self.view.store(&resolved, text, append);
        }
    }

    /// Changes the view only. The access that makes the entry is recorded separately.
    pub fn remember(&mut self, path: &str, entry: Entry) {
        let follow = matches!(entry, Entry::CopyOf(_));
        let Ok(path) = self.view.resolve(self.cwd, path, follow) else {
            return;
        };
        let planned = match entry {
            Entry::Text(text) => {
                self.view.plan_dir(dir_name(&path));
                Planned::File(text)
            }
            Entry::LinkTo(target) => {
                Planned::Link(self.view.read_path(self.cwd, target).into_owned())
            }
            Entry::HardLinkTo(other) if self.files().is_dir(other) => {
                Planned::LinkedCopyOf(self.files().resolve(other))
            }
            Entry::HardLinkTo(other) => Planned::HardLink(self.files().resolve(other)),
            Entry::CopyOf(source) => {
                let source = self.files().resolve(source);
                return self.view.plan_copy(&path, &source);
            }
        };
        self.view.plan(&path, planned);
    }

    pub fn report(&mut self, report: Report) {
        self.view.may_lack_files |= matches!(report, Report::UnseenCode | Report::Git { .. });
        self.recorder
            .record(Action::Report(report), self.is_conditional);
    }

    /// Notes a search of `folder`, and returns a path that stands for anything below it.
    pub fn anything_below(&mut self, folder: &str) -> String {
        let resolved = self.files().resolve(folder);
        self.view.stand_ins.note_search(&resolved);
        partial::anything_below(folder)
    }

    /// Resolves a path that is about to be opened. A loop of links ends the walk.
    pub fn resolve(&mut self, path: &str, follow: bool) -> String {
        match self.view.resolve(self.cwd, path, follow) {
            Ok(resolved) => resolved,
            Err(_) => {
                self.budget.exceed(Exceeded::Links(path.to_owned()));
                join(self.cwd, path)
            }
        }
    }

    /// Records an access and returns where it lands, or `None` if it is of no interest.
    pub fn touch(&mut self, access: Access, path: &str, text: Option<Rc<str>>) -> Option<String> {
        if self.is_irrelevant(access, path) || path.is_empty() || self.budget.is_exceeded() {
            return None;
        }
        let resolved = self.resolve(path, access.follows_link());
        if resolved.starts_with("/dev/") && !resolved.starts_with("/dev/shm") {
            return None;
        }
        self.update_view(access, &resolved);
        let target = Target {
            access,
            path: self.view.stand_ins.path(&resolved),
            through_link: self.other_spelling(path, &resolved),
            text,
        };
        self.recorder
            .record(Action::Touch(target), self.is_conditional);
        Some(resolved)
    }

    fn is_irrelevant(&self, access: Access, path: &str) -> bool {
        match access {
            Access::Read => !self.purpose.watches_reads,
            Access::MakeDir if !self.purpose.in_hindsight => {
                matches!(
                    self.files().kind(path, true),
                    FileKind::Dir | FileKind::File
                )
            }
            _ => false,
        }
    }

    fn update_view(&mut self, access: Access, resolved: &str) {
        let view = &mut *self.view;
        match access {
            Access::Read | Access::Entry | Access::MayWrite => {}
            Access::Into | Access::Tree | Access::RunIn | Access::Reinstall => {
                view.may_lack_files = true;
            }
            _ if !is_known(resolved) => view.may_lack_files = true,
            Access::Remove if view.kind(resolved) == FileKind::Dir => {}
            Access::Remove | Access::RemoveTree => view.plan(resolved, Planned::Removed),
            Access::MakeDir => view.plan_dir(resolved),
            Access::Write | Access::Replace => match view.kind(resolved) {
                FileKind::Dir => {}
                FileKind::File if access == Access::Write => {}
                _ => view.plan(resolved, Planned::File(UNKNOWN_TEXT.into())),
            },
        }
    }

    /// Where `path` would be without links, if that is not `resolved`.
    fn other_spelling(&self, path: &str, resolved: &str) -> Option<PathBuf> {
        if !is_known(path) {
            return None;
        }
        let spelled = self.view.spelled(self.cwd, &bounded(path));
        if spelled == resolved {
            return None;
        }
        if self.view.disk.platform.is_windows() && !self.view.crosses_link(&spelled) {
            return None;
        }
        Some(to_native(&spelled))
    }

    fn files(&self) -> Files<'_> {
        Files {
            view: self.view,
            cwd: self.cwd,
        }
    }
}
