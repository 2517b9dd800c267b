//! The surroundings that a described program sees.

use std::rc::Rc;

use super::frame::Frame;
use crate::effect::{Access, Action, Report};
use crate::lang::bash::Value;
use crate::machine::view::Planned;
use crate::machine::{Entry, FileKind, GitFacts, Host, Lines, Script};
use crate::path::partial::{FOUND, dir_name, join};

impl Host for Frame<'_, '_> {
    fn variable(&mut self, name: &str) -> Option<Rc<str>> {
        let binding = Some(self.state.binding(name)).filter(|binding| binding.exported)?;
        binding.values[self.walker.choose(binding.values.len())].text()
    }

    fn kind(&mut self, path: &str, follow: bool) -> FileKind {
        self.walker.kind(&self.state, path, follow)
    }

    fn git_facts(&mut self) -> &mut GitFacts {
        &mut self.walker.view.git
    }

    fn resolve(&mut self, path: &str) -> String {
        let cwd = &self.state.dir().physical;
        self.walker
            .view
            .resolve(cwd, path, true)
            .unwrap_or_else(|_| join(cwd, path))
    }

    fn link_target(&mut self, path: &str) -> Option<String> {
        self.walker.view.link_target(
            &self
                .walker
                .view
                .resolve(&self.state.dir().physical, path, false)
                .ok()?,
        )
    }

    fn list(&mut self, folder: &str) -> Vec<(String, FileKind)> {
        let folder = self.resolve(folder);
        let entries = self.walker.view.matching(&folder, "*");
        entries
            .iter()
            .map(|(name, kind)| (name.to_string(), *kind))
            .collect()
    }

    fn contents(&mut self, path: &str) -> Option<Rc<str>> {
        match self.resolve(path).as_str() {
            "/dev/stdin" | "/dev/fd/0" => Some(self.input().text),
            "/dev/null" => Some("".into()),
            path => self.walker.view.contents(path).ok(),
        }
    }

    fn is_fresh(&mut self, path: &str) -> bool {
        let path = self.resolve(path);
        self.walker.view.is_fresh(&path) || path == "/dev/stdin"
    }

    fn in_hindsight(&self) -> bool {
        self.walker.options.in_hindsight
    }

    fn watches_reads(&self) -> bool {
        self.walker.options.watches_reads
    }

    fn input(&mut self) -> Lines {
        self.walker.take_input()
    }

    fn output_matters(&self) -> bool {
        self.walker.output.is_some()
    }

    fn print(&mut self, lines: Lines) {
        self.has_spoken = true;
        self.walker.print(lines);
    }

    fn anything_below(&mut self, folder: &str) -> String {
        let searched = join(&self.resolve(folder), "");
        if !self.walker.searched.contains(&searched) {
            self.walker.searched.push(searched);
        }
        join(folder, FOUND)
    }

    fn access(&mut self, access: Access, path: &str) {
        // A program that changes files says nothing when all goes well.
        self.has_spoken |= matches!(
            access,
            Access::MakeDir | Access::Remove | Access::RemoveTree
        );
        self.walker.touch(&self.state, access, path, None);
    }

    fn write_text(&mut self, path: &str, text: Rc<str>, append: bool) {
        if let Some(path) =
            self.walker
                .touch(&self.state, Access::Write, path, Some(Rc::clone(&text)))
        {
            self.walker.store(&path, text, append);
        }
    }

    fn remember(&mut self, path: &str, entry: Entry) {
        let Ok(path) = self.walker.view.resolve(
            &self.state.dir().physical,
            path,
            matches!(entry, Entry::CopyOf(_)),
        ) else {
            return;
        };
        let planned = match entry {
            Entry::Text(text) => {
                self.walker.view.plan_dir(dir_name(&path));
                Planned::File(text)
            }
            Entry::LinkTo(target) => Planned::Link(target.to_owned()),
            Entry::HardLinkTo(other) => Planned::HardLink(self.resolve(other)),
            Entry::CopyOf(source) => {
                let source = self.resolve(source);
                return self.walker.view.plan_copy(&path, &source);
            }
        };
        self.walker.view.plan(&path, planned);
    }

    fn report(&mut self, report: Report) {
        self.walker.view.has_surprises |= matches!(report, Report::UnseenCode | Report::Git { .. });
        self.walker.record(Action::Report(report));
    }

    fn change_dir(&mut self, folder: &str) {
        let physical = self.resolve(folder);
        self.state.move_to(&physical, &physical);
    }

    fn set_variable(&mut self, name: &str, value: Option<&str>) {
        self.state.export(
            name,
            value.map_or(Value::Unset, |text| Value::Text(text.into())),
        );
    }

    fn clear_variables(&mut self) {
        self.state.clear_environment();
    }

    fn run(&mut self, folder: &str, argv: &[String]) {
        self.has_spoken = true;
        let mut child = Frame::new(self.walker, self.state.clone());
        if folder != "." {
            child.change_dir(folder);
        }
        child.walker.program(argv, child.state);
    }

    fn run_shell(&mut self, script: Script, args: &[String]) {
        self.has_spoken = true;
        self.walker.child_shell(script, args, &self.state);
    }
}
