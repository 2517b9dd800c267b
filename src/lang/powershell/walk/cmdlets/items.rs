//! Cmdlets that make, copy, move and read files.

use super::Invocation;
use crate::effect::Access;
use crate::lang::powershell::walk::value::{self, Item, Value, as_text};
use crate::lang::powershell::walk::walker::Walker;
use crate::limits;
use crate::machine::Entry;
use crate::path::partial::{UNKNOWN_TEXT, dir_name, join};

impl Walker<'_> {
    pub(super) fn items_cmdlet(&mut self, name: &str, call: &Invocation) -> Option<Value> {
        Some(match name {
            "new-item" => self.new_item(call, &call.bound.text("ItemType").to_ascii_lowercase()),
            "mkdir" => self.new_item(call, "directory"),
            "copy-item" if call.bound.has("ToSession") => Value::new(),
            "copy-item" => self.transfer(call, &["cp", "-rL"]),
            "move-item" => self.transfer(call, &["mv"]),
            "rename-item" => self.rename(call),
            "remove-item" | "set-item" => {
                let path = call.bound.text("Path");
                if let Some((drive, name)) = path.split_once(':')
                    && drive.eq_ignore_ascii_case("env")
                {
                    let name = name.trim_start_matches(['/', '\\']);
                    self.set_environment_variable(name, call.bound.items("Value"));
                }
                Value::new()
            }
            "compress-archive" | "set-content" | "add-content" | "out-file" => Value::new(),
            "expand-archive" => {
                if !call.bound.has("DestinationPath") && !call.bound.has("WhatIf") {
                    self.effects().access(Access::Into, ".");
                }
                Value::new()
            }
            "tee-object" => call.objects().to_vec(),
            "new-temporaryfile" => vec![Item::File(
                join(&self.temporary_folder(), UNKNOWN_TEXT).into(),
            )],
            "get-content" => self.lines(call),
            // A match has the `Path` of its file.
            "select-string" if call.bound.path().is_some() => files(self.paths(call)),
            "select-string" => {
                let is_file = |item: &Item| matches!(item, Item::File(_));
                if call.objects().iter().all(is_file) {
                    call.objects().to_vec()
                } else {
                    value::unknown()
                }
            }
            _ => return None,
        })
    }

    /// The type may be cut short.
    fn new_item(&mut self, call: &Invocation, kind: &str) -> Value {
        let name = call.bound.text("Name");
        let mut places = call.bound.texts("Path");
        if places.is_empty() && !name.is_empty() {
            places.push(".".into());
        }
        let content = as_text(call.given_or_piped("Value"));
        let target = content.replace('\\', "/");
        let mut made = Vec::new();
        for place in places {
            let Some(path) = self.full_path(&format!("{place}/{name}")) else {
                continue;
            };
            match kind.chars().next() {
                Some('d' | 'c') => self.effects().access(Access::MakeDir, &path),
                Some(letter @ ('s' | 'j' | 'h')) => {
                    self.effects().access(Access::Replace, &path);
                    let link = if letter == 'h' {
                        Entry::HardLinkTo(&target)
                    } else {
                        Entry::LinkTo(&target)
                    };
                    self.effects().remember(&path, link);
                }
                _ => self
                    .effects()
                    .write_text(&path, content.as_str().into(), false),
            }
            made.push(path);
        }
        files(made)
    }

    /// `Copy-Item` and `Move-Item` choose their targets as `cp` and `mv` do.
    fn transfer(&mut self, call: &Invocation, program: &[&str]) -> Value {
        let sources = files(self.paths(call));
        self.for_each(&sources, |walker, source| {
            let mut destination = walker.value_for(call, "Destination", source);
            if destination.is_empty() {
                destination.push('.');
            }
            let slash = if destination.ends_with(['/', '\\']) {
                "/"
            } else {
                ""
            };
            if let Some(destination) = walker.full_path(&destination) {
                walker.run_like(program, &source.text(), &(destination + slash));
            }
            value::unknown()
        })
    }

    fn rename(&mut self, call: &Invocation) -> Value {
        let sources = files(self.paths(call));
        self.for_each(&sources, |walker, source| {
            let (path, name) = (source.text(), walker.value_for(call, "NewName", source));
            let name = name.rsplit(['/', '\\']).next().unwrap_or("");
            walker.run_like(&["mv", "-T"], &path, &join(dir_name(&path), name));
            value::unknown()
        })
    }

    /// A script block in an argument's place gives the value for each item.
    fn value_for(&mut self, call: &Invocation, parameter: &str, item: &Item) -> String {
        match call.bound.items(parameter) {
            [Item::Code(code)] => as_text(&self.call_with(code, item)),
            items => as_text(items),
        }
    }

    fn run_like(&mut self, program: &[&str], source: &str, destination: &str) {
        let words = program.iter().copied().chain(["--", source, destination]);
        let argv: Vec<_> = words.map(str::to_owned).collect();
        let mut process = self.process();
        process.runner.program(&mut process, &argv);
    }

    /// Only a short file can be a list of paths or a command.
    fn lines(&mut self, call: &Invocation) -> Value {
        let [path] = &self.paths(call)[..] else {
            return value::unknown();
        };
        if self.machine.budget.steps() > limits::SCRIPT_STEPS {
            return value::unknown();
        }
        match self.process().contents(path) {
            Some(text) if call.bound.has("Raw") => value::text(text),
            Some(text) if text.lines().count() <= limits::FILES_OF_A_FOLDER => {
                text.lines().flat_map(value::text).collect()
            }
            _ => value::unknown(),
        }
    }
}

pub fn files(paths: Vec<String>) -> Value {
    paths
        .into_iter()
        .map(|path| Item::File(path.into()))
        .collect()
}
