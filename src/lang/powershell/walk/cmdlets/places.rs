//! Cmdlets that list folders, build paths and change the location.

use std::mem;
use std::rc::Rc;

use super::items::files;
use super::{Invocation, passes_filters};
use crate::lang::powershell::walk::members::split_extension;
use crate::lang::powershell::walk::paths::drive_variable;
use crate::lang::powershell::walk::value::{self, Item, Value, as_text};
use crate::lang::powershell::walk::walker::Walker;
use crate::machine::FileKind;
use crate::path::partial::{UNKNOWN_TEXT, base_name, dir_name, is_known, join};

impl Walker<'_> {
    pub(super) fn places_cmdlet(&mut self, name: &str, call: &Invocation) -> Option<Value> {
        Some(match name {
            "get-childitem" => self.children(call),
            "resolve-path" if call.bound.has("Relative") => value::unknown(),
            "get-item" | "resolve-path" => files(self.paths(call)),
            "test-path" => value::from_truth(self.exists(call)),
            "join-path" => join_path(call),
            "split-path" => parts_of(call)
                .iter()
                .flat_map(|it| split_path(call, &it.text()))
                .collect(),
            "get-location" => vec![self.location()],
            "set-location" => self.move_to(call),
            "push-location" => {
                self.state.locations.push(Rc::clone(&self.state.env.cwd));
                if call.names_no_path() {
                    return Some(Value::new());
                }
                self.move_to(call)
            }
            "pop-location" => {
                if let Some(dirs) = self.state.locations.pop() {
                    self.state.env.cwd = dirs;
                }
                Value::new()
            }
            "new-psdrive" => {
                let root = self.full_path(&call.bound.text("Root"))?;
                self.state
                    .set(&drive_variable(&call.bound.text("Name")), value::text(root));
                value::unknown()
            }
            _ => return None,
        })
    }

    fn children(&mut self, call: &Invocation) -> Value {
        let bound = &call.bound;
        let mut named = self.named_paths(call);
        if call.names_no_path() {
            named.push(self.location().text().to_string());
        }
        let has_wildcard = bound.text("Path").contains('*');
        let mut found = Vec::new();
        for path in named {
            let is_folder = if has_wildcard {
                self.is_real_folder(&path)
            } else {
                self.files().is_dir(&path)
            };
            if bound.has("Recurse") || bound.has("Depth") {
                // The wildcard is sought in all of its folder.
                found.push(if is_folder {
                    self.effects().anything_below(&path)
                } else {
                    path
                });
            } else if is_folder && !has_wildcard {
                found.extend(self.entries(&path, &[]));
                if self.machine.view.may_lack_files {
                    found.push(join(&path, UNKNOWN_TEXT));
                }
            } else if self.files().kind(&path, false) != FileKind::Missing {
                found.push(path);
            }
        }
        let shows_hidden = bound.has("Force") || bound.has("Hidden") || self.is_windows();
        found.retain(|path| {
            let is_other_kind = match self.files().kind(path, true) {
                FileKind::Dir => bound.has("File"),
                FileKind::File => bound.has("Directory"),
                _ => false,
            };
            let is_hidden = base_name(path).starts_with('.') && !shows_hidden && !has_wildcard;
            !is_other_kind && !is_hidden && passes_filters(bound, path)
        });
        if bound.has("Name") {
            return self.property(&files(found), "name");
        }
        files(found)
    }

    fn exists(&mut self, call: &Invocation) -> Option<bool> {
        let [path] = &self.named_paths(call)[..] else {
            return None;
        };
        match self.files().kind(path, false) {
            FileKind::Unknown => None,
            FileKind::Missing => Some(false),
            _ if call.bound.values().count() > 1 => None,
            _ => Some(true),
        }
    }

    /// After a move that fails, the script goes on where it was.
    fn move_to(&mut self, call: &Invocation) -> Value {
        if call.bound.text("Path") == "-" {
            let env = &mut self.state.env;
            if !env.previous.is_empty() {
                mem::swap(&mut env.cwd, &mut env.previous);
            }
            return Value::new();
        }
        let mut paths = self.named_paths(call);
        if call.names_no_path() {
            paths.push(as_text(&self.home()));
        }
        if let Some(path) = paths.first()
            && self.files().kind(path, true) != FileKind::Missing
        {
            let logical = self
                .machine
                .view
                .flavour
                .read(path, &self.state.env.dir().logical);
            let physical = self.files().resolve(path);
            self.state.env.move_to(&logical, &physical);
        }
        Value::new()
    }
}

fn parts_of(call: &Invocation) -> &[Item] {
    call.bound.path().map_or(call.objects(), Vec::as_slice)
}

fn join_path(call: &Invocation) -> Value {
    let bound = &call.bound;
    let children = [
        bound.items("ChildPath"),
        bound.items("AdditionalChildPath"),
        &bound.surplus.concat(),
    ];
    let child = value::joined(&children.concat(), "/");
    let joined = |parent: &Item| {
        let path = [
            parent.text().trim_end_matches(['/', '\\']),
            "/",
            child.trim_start_matches(['/', '\\']),
        ]
        .concat();
        value::text(path.replace('\\', "/"))
    };
    parts_of(call).iter().flat_map(joined).collect()
}

fn split_path(call: &Invocation, path: &str) -> Value {
    let path = path.replace('\\', "/");
    let name = Some(base_name(&path)).filter(|name| is_known(name));
    let (stem, extension) = split_extension(name.unwrap_or(UNKNOWN_TEXT));
    let part = |switch| call.bound.has(switch);
    value::text(if part("Leaf") {
        name.unwrap_or(UNKNOWN_TEXT)
    } else if part("LeafBase") {
        stem
    } else if part("Extension") {
        extension
    } else if part("Qualifier") || part("NoQualifier") || part("IsAbsolute") {
        UNKNOWN_TEXT
    } else {
        dir_name(&path)
    })
}
