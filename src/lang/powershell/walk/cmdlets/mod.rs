//! What cmdlets do.
//!
//! `table` finds a cmdlet's row and binds the arguments. The row alone says which paths are read,
//! written or removed. Cmdlets that do more have a function: `items` makes, copies and moves,
//! `places` lists folders and builds paths, and `control` filters the pipeline and runs code.

mod control;
mod items;
mod places;
mod table;

use table::Bound;
pub use table::Cmdlet;

use super::paths::matches_any;
use super::value::{self, Given, Item, Value, entry, joined, truth};
use super::walker::Walker;
use crate::effect::Access;
use crate::path::partial::{UNKNOWN_TEXT, base_name, is_known};

/// One call of a cmdlet.
struct Invocation {
    bound: Bound,
    /// `None` at the start of a pipeline.
    input: Option<Value>,
}

impl Invocation {
    /// What comes through the pipeline, or in its place.
    fn objects(&self) -> &[Item] {
        let given = self.bound.get("InputObject").or(self.input.as_ref());
        given.map_or(&[], Vec::as_slice)
    }

    fn given_or_piped(&self, parameter: &str) -> &[Item] {
        self.bound
            .get(parameter)
            .map_or(self.objects(), Vec::as_slice)
    }

    fn names_no_path(&self) -> bool {
        self.bound.path().is_none() && self.input.is_none()
    }
}

impl Walker<'_> {
    pub fn find_cmdlet(&self, name: &str) -> Option<Cmdlet> {
        // These are functions that stand for `cd` with an argument.
        let is_drive = self.is_windows() && name.len() == 2 && name.ends_with(':');
        if is_drive || matches!(name, "cd.." | "cd\\" | "cd~") {
            let mut cmdlet = Cmdlet::find("cd", false)?;
            cmdlet.called = name.to_owned();
            return Some(cmdlet);
        }
        Cmdlet::find(name, self.is_windows())
    }

    pub fn cmdlet(
        &mut self,
        cmdlet: &Cmdlet,
        mut given: Vec<Given>,
        input: Option<Value>,
    ) -> Value {
        if cmdlet.row_name == "set-location" && cmdlet.called.ends_with(['.', '\\', '~', ':']) {
            given.push(Given::Value(value::text(
                cmdlet.called.trim_start_matches("cd"),
            )));
        }
        let call = Invocation {
            bound: cmdlet.bind(given),
            input,
        };
        let only_pretends = match call.bound.get("WhatIf") {
            Some(value) => truth(value) == Some(true),
            None => self.prefers_what_if(),
        };
        if !only_pretends {
            self.apply_roles(cmdlet, &call);
        }
        let output = match cmdlet.row_name {
            "new-item" | "mkdir" | "copy-item" | "move-item" | "rename-item" if only_pretends => {
                Value::new()
            }
            name => self
                .items_cmdlet(name, &call)
                .or_else(|| self.places_cmdlet(name, &call))
                .or_else(|| self.control_cmdlet(name, &call))
                .unwrap_or_else(|| self.other_cmdlet(&call)),
        };
        if let Some(name) = call.bound.get("OutVariable").or(call.bound.get("Variable")) {
            self.set_variable(&value::as_text(name), output.clone());
        }
        self.bounded(output)
    }

    /// Its script blocks, as in `Group-Object { … }`, may run for each item.
    fn other_cmdlet(&mut self, call: &Invocation) -> Value {
        for item in call.bound.values().flatten() {
            if let Item::Code(code) = item {
                self.for_each(call.objects(), |walker, item| walker.call_with(code, item));
            }
        }
        value::unknown()
    }

    fn apply_roles(&mut self, cmdlet: &Cmdlet, call: &Invocation) {
        for (name, access) in cmdlet.roles() {
            if access == Access::Read && !self.machine.purpose.watches_reads {
                continue;
            }
            // These have the text, and not a path, coming through the pipeline.
            let takes_text = matches!(cmdlet.row_name, "out-file" | "tee-object" | "select-string");
            let paths = match name {
                "Path" if takes_text && call.bound.path().is_none() => Vec::new(),
                "Path" => self.paths(call),
                _ => self.literal_paths(call.bound.items(name)),
            };
            for path in paths {
                self.apply_role(cmdlet, call, access, &path);
            }
        }
    }

    fn apply_role(&mut self, cmdlet: &Cmdlet, call: &Invocation, access: Access, path: &str) {
        match cmdlet.row_name {
            "set-content" | "add-content" | "out-file" | "tee-object" => {
                let objects = call.given_or_piped("Value");
                let appends = cmdlet.row_name == "add-content" || call.bound.has("Append");
                self.effects()
                    .write_text(path, joined(objects, "\n").into(), appends);
            }
            "invoke-webrequest" if self.files().is_dir(path) => {
                self.effects().access(Access::Into, path)
            }
            _ => self.effects().access(access, path),
        }
    }

    fn literal_paths(&mut self, items: &[Item]) -> Vec<String> {
        items
            .iter()
            .filter_map(|item| self.full_path(&item.text()))
            .collect()
    }

    /// The full paths that `-Path`, `-LiteralPath` or the pipeline name, before any filter.
    fn named_paths(&mut self, call: &Invocation) -> Vec<String> {
        if let Some(items) = call.bound.get("LiteralPath") {
            return self.literal_paths(items);
        }
        let items = call.bound.get("Path").or(call.input.as_ref());
        let mut paths = Vec::new();
        for item in items.into_iter().flatten() {
            let text = match item {
                Item::File(path) => {
                    paths.push(path.to_string());
                    continue;
                }
                Item::Table(table) => {
                    entry(table, "Path").map_or(UNKNOWN_TEXT.into(), |it| value::as_text(it))
                }
                _ => item.text().to_string(),
            };
            if let Some(path) = self.full_path(&text) {
                paths.extend(self.expand(path));
            }
        }
        paths
    }

    /// The named paths that pass the filters. With `-Recurse`, a filter picks from all of a folder.
    fn paths(&mut self, call: &Invocation) -> Vec<String> {
        let mut paths = Vec::new();
        let has_filter = call.bound.has("Filter") || call.bound.has("Include");
        for path in self.named_paths(call) {
            if has_filter && call.bound.has("Recurse") && self.is_real_folder(&path) {
                paths.push(self.effects().anything_below(&path));
            } else if passes_filters(&call.bound, &path) {
                paths.push(path);
            }
        }
        paths
    }
}

fn passes_filters(bound: &Bound, path: &str) -> bool {
    let name = base_name(path);
    let is_wanted = |filter: &str| {
        let patterns = bound.texts(filter);
        patterns.is_empty()
            || !patterns.iter().all(|it| is_known(it))
            || matches_any(&patterns, name)
    };
    let is_excluded = matches_any(&bound.texts("Exclude"), name);
    !is_known(name) || (is_wanted("Filter") && is_wanted("Include") && !is_excluded)
}
