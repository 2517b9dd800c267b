//! Reading and setting variables.

use std::rc::Rc;

use super::value::{self, Item, Value, as_text};
use super::walker::Walker;
use crate::lang::powershell::syntax::{Expr, Suffix};
use crate::machine;

/// How the names of PowerShell's own variables start. Any other is `$null` until it is set.
const AUTOMATIC: [&str; 13] = [
    "?",
    "$",
    "^",
    "error",
    "executioncontext",
    "host",
    "input",
    "lastexitcode",
    "matches",
    "myinvocation",
    "pid",
    "profile",
    "ps",
];

impl Walker<'_> {
    pub fn variable(&mut self, spelled: &str) -> Value {
        let (scope, name) = split_scope(spelled);
        if scope == "env" {
            return self.environment_variable(name);
        }
        let name = name.to_lowercase();
        let name = if name == "psitem" { "_" } else { &name };
        if let Some(values) = self.state.variables.get(name) {
            let value = values[self.machine.branches.choose(values.len())].clone();
            return self.bounded(value);
        }
        match name {
            "null" => Value::new(),
            "true" | "false" => vec![Item::Bool(name == "true")],
            "iswindows" => vec![Item::Bool(self.is_windows())],
            "islinux" | "ismacos" => value::unknown(),
            "pwd" => vec![self.location()],
            "home" => self.home(),
            _ if self.state.env.unset_is_unknown => value::unknown(),
            _ if AUTOMATIC.iter().any(|start| name.starts_with(start)) => value::unknown(),
            _ => Value::new(),
        }
    }

    pub fn home(&mut self) -> Value {
        self.environment_variable(if self.is_windows() {
            "USERPROFILE"
        } else {
            "HOME"
        })
    }

    pub fn environment_variable(&mut self, name: &str) -> Value {
        let name = self.environment_name(name);
        Value::from_iter(self.process().variable(&name).map(Item::Text))
    }

    pub fn set_environment_variable(&mut self, name: &str, value: &[Item]) {
        let value = match as_text(value) {
            text if text.is_empty() => machine::Value::Unset,
            text => machine::Value::Text(text.into()),
        };
        let name = self.environment_name(name);
        self.state.env.export(&name, value);
    }

    fn environment_name(&self, name: &str) -> String {
        if self.is_windows() {
            return name.to_ascii_uppercase();
        }
        name.to_owned()
    }

    pub fn assign(&mut self, target: &Expr, value: Value) {
        match target {
            Expr::Variable(name) => self.set_variable(name, value),
            Expr::Cast(_, target) => self.assign(target, value),
            Expr::List(targets) => {
                let mut items = value.into_iter();
                for (position, target) in targets.iter().enumerate() {
                    let count = if position + 1 == targets.len() {
                        usize::MAX
                    } else {
                        1
                    };
                    self.assign(target, items.by_ref().take(count).collect());
                }
            }
            Expr::Suffixes(owner, suffixes) => self.assign_member(owner, suffixes, value),
            _ => {}
        }
    }

    pub fn set_variable(&mut self, spelled: &str, value: Value) {
        let (scope, name) = split_scope(spelled);
        match scope.as_str() {
            "env" => return self.set_environment_variable(name, &value),
            "script" | "global" => self.outer_variables.push(name.to_lowercase()),
            _ => {}
        }
        if !name.eq_ignore_ascii_case("null") {
            self.state.set(name, value);
        }
    }

    fn assign_member(&mut self, owner: &Expr, suffixes: &[Suffix], value: Value) {
        let Some((Suffix::Property(key) | Suffix::Index(key), before)) = suffixes.split_last()
        else {
            return;
        };
        let mut objects = self.suffixes(owner, before);
        let key = as_text(&self.evaluate(key));
        match &mut objects[..] {
            [Item::Table(table)] if before.is_empty() => {
                let entries = Rc::make_mut(table);
                entries.retain(|(name, _)| *name != key);
                entries.push((key, value));
                self.assign(owner, objects);
            }
            [Item::Type(_)] if key.eq_ignore_ascii_case("CurrentDirectory") => {
                self.start_dir = self.files().resolve(&as_text(&value)).into();
            }
            // Such as `IsReadOnly` or `LastWriteTime`.
            _ => self.change_files(&objects),
        }
    }
}

/// `$script:name` has the scope `script`.
fn split_scope(spelled: &str) -> (String, &str) {
    let (scope, name) = spelled.split_once(':').unwrap_or(("", spelled));
    (scope.to_ascii_lowercase(), name)
}
