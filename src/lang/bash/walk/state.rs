//! What a shell knows at one point of a command. Cloning is cheap, since every branch does it.

use std::collections::BTreeMap;
use std::env;
use std::path::Path;
use std::rc::Rc;

use rpds::RedBlackTreeMap;

use super::binding::Binding;
use crate::checkout::paths;
use crate::lang::bash::syntax::Command;
use crate::lang::bash::{self, Value};
use crate::path::partial::bounded;

#[derive(Clone, Debug)]
pub struct State {
    /// Each place that the shell may be standing in. Never empty.
    pub cwd: Rc<Vec<Dir>>,
    pub previous: Rc<Vec<Dir>>,
    /// `pushd`'s stack.
    pub stack: Rc<Vec<Rc<Vec<Dir>>>>,
    /// `@` holds the positional parameters and `0` the script's name.
    variables: RedBlackTreeMap<String, Binding>,
    pub functions: Rc<BTreeMap<String, Function>>,
    pub traps: Rc<Vec<Rc<str>>>,
    pub options: ShellOptions,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dir {
    /// As `pwd` prints it, and as `cd ..` reads it.
    pub logical: Rc<str>,
    pub physical: Rc<str>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub body: Rc<Command>,
    /// The text that the body's spans refer to, unless that is the call's own command.
    pub source: Option<Rc<str>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ShellOptions {
    pub exit_on_error: bool,
    pub export_all: bool,
    pub dot_glob: bool,
    pub null_glob: bool,
    pub glob_star: bool,
    /// Code that could not be read may have set any variable, or `set -u` forbids unset ones.
    pub unset_is_unknown: bool,
    /// After `env -i`.
    pub environment_is_cleared: bool,
}

impl State {
    pub fn new(cwd: &Path) -> Self {
        let dir = Dir {
            logical: cwd.to_string_lossy().into(),
            physical: paths::resolve(cwd).to_string_lossy().into(),
        };
        Self {
            cwd: Rc::new(vec![dir]),
            previous: Rc::default(),
            stack: Rc::default(),
            variables: RedBlackTreeMap::new(),
            functions: Rc::default(),
            traps: Rc::default(),
            options: ShellOptions::default(),
        }
    }

    /// The state of a shell that this one starts.
    pub fn for_child(&self) -> Self {
        let exported = self
            .variables
            .iter()
            .filter(|(_, binding)| binding.exported);
        let ShellOptions {
            unset_is_unknown,
            environment_is_cleared,
            ..
        } = self.options;
        Self {
            variables: exported
                .map(|(name, binding)| (name.clone(), binding.clone()))
                .collect(),
            stack: Rc::default(),
            traps: Rc::default(),
            options: ShellOptions {
                unset_is_unknown,
                environment_is_cleared,
                ..ShellOptions::default()
            },
            ..self.clone()
        }
    }

    /// The working directory, while a command is being read for one of them.
    pub fn dir(&self) -> &Dir {
        &self.cwd[0]
    }

    pub fn move_to(&mut self, logical: &str, physical: &str) {
        let dir = Dir {
            logical: bounded(logical).into(),
            physical: bounded(physical).into(),
        };
        self.previous = std::mem::replace(&mut self.cwd, Rc::new(vec![dir]));
    }

    /// The variable as the command has left it, or else as the hook inherited it.
    pub fn binding(&self, name: &str) -> Binding {
        self.variables.get(name).cloned().unwrap_or_else(|| {
            // The client gives CLAUDE_PROJECT_DIR to hooks alone, and a shell never inherits IFS.
            let is_inherited = !self.options.environment_is_cleared
                && !matches!(name, "CLAUDE_PROJECT_DIR" | "IFS");
            let text = (is_inherited && bash::is_name(name))
                .then(|| env::var(name).ok())
                .flatten();
            Binding {
                exported: text.is_some(),
                values: [text.map_or(Value::Unset, |text| Value::Text(text.into()))].into(),
            }
        })
    }

    pub fn bind(&mut self, name: &str, binding: Binding) {
        self.variables.insert_mut(name.to_owned(), binding);
    }

    pub fn set(&mut self, name: &str, value: Value) {
        let exported = self.options.export_all || self.binding(name).exported;
        self.bind(
            name,
            Binding {
                values: [value].into(),
                exported,
            },
        );
    }

    pub fn export(&mut self, name: &str, value: Value) {
        self.bind(
            name,
            Binding {
                values: [value].into(),
                exported: true,
            },
        );
    }

    pub fn clear_environment(&mut self) {
        self.variables = RedBlackTreeMap::new();
        self.options.environment_is_cleared = true;
    }

    /// Whether a further round of a loop would find anything new here.
    pub fn is_like(&self, other: &Self) -> bool {
        self.cwd == other.cwd && self.variables == other.variables
    }

    /// Makes this the state that either of two branches may have left.
    pub fn join(&mut self, other: Self) {
        add_missing(&mut self.cwd, &other.cwd);
        add_missing(&mut self.previous, &other.previous);
        add_missing(&mut self.traps, &other.traps);
        for (level, dirs) in other.stack.iter().enumerate() {
            match Rc::make_mut(&mut self.stack).get_mut(level) {
                Some(own) => add_missing(own, dirs),
                None => Rc::make_mut(&mut self.stack).push(Rc::clone(dirs)),
            }
        }
        if !Rc::ptr_eq(&self.functions, &other.functions) {
            Rc::make_mut(&mut self.functions).extend(
                other
                    .functions
                    .iter()
                    .map(|(name, body)| (name.clone(), body.clone())),
            );
        }
        self.options.unset_is_unknown |= other.options.unset_is_unknown;
        if self.variables.ptr_eq(&other.variables) {
            return;
        }
        let differs = |name: &&String| self.variables.get(*name) != other.variables.get(*name);
        let names: Vec<String> = self
            .variables
            .keys()
            .chain(other.variables.keys())
            .filter(differs)
            .cloned()
            .collect();
        for name in &names {
            let joined = self.binding(name).joined(&other.binding(name));
            self.bind(name, joined);
        }
    }
}

fn add_missing<T: Clone + PartialEq>(own: &mut Rc<Vec<T>>, more: &Rc<Vec<T>>) {
    if !Rc::ptr_eq(own, more) {
        for item in more.iter() {
            if !own.contains(item) {
                Rc::make_mut(own).push(item.clone());
            }
        }
    }
}
