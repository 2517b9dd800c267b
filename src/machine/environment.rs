//! The working directory and the variables at one point of a command.
//!
//! After a branch, each may have several possible values. Cloning is cheap, since every branch and
//! every program does it.

use std::any::Any;
use std::env;
use std::rc::Rc;

use rpds::RedBlackTreeMap;

use super::binding::Binding;
use super::value::Value;
use crate::path::partial::bounded;

#[derive(Clone, Debug)]
pub struct Environment {
    /// Each possible working directory. Never empty.
    pub cwd: Rc<Vec<Dir>>,
    /// Each possible working directory before the last move.
    pub previous: Rc<Vec<Dir>>,
    /// Those that the command has set. The rest are the hook's own.
    variables: RedBlackTreeMap<String, Binding>,
    /// After `env -i`.
    is_cleared: bool,
    /// Code that could not be read may have set any variable, or `set -u` forbids unset ones.
    pub unset_is_unknown: bool,
    /// A shell's functions, on their way through programs such as `xargs` to a child shell. Only
    /// that language knows their type.
    pub functions: Option<Rc<dyn Any>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dir {
    /// As `pwd` prints it, and as `cd ..` reads it.
    pub logical: Rc<str>,
    pub physical: Rc<str>,
}

impl Environment {
    pub fn new(dir: Dir) -> Self {
        Self {
            cwd: Rc::new(vec![dir]),
            previous: Rc::default(),
            variables: RedBlackTreeMap::new(),
            is_cleared: false,
            unset_is_unknown: false,
            functions: None,
        }
    }

    /// The same, without the variables that are not exported.
    pub fn exported(&self) -> Self {
        let variables = self
            .variables
            .iter()
            .filter(|(_, binding)| binding.exported);
        Self {
            variables: variables
                .map(|(name, binding)| (name.clone(), binding.clone()))
                .collect(),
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
        if let Some(binding) = self.variables.get(name) {
            return binding.clone();
        }
        if self.inherits(name)
            && let Ok(text) = env::var(name)
        {
            return Binding::new(Value::Text(text.into()), true);
        }
        Binding::new(Value::Unset, false)
    }

    fn inherits(&self, name: &str) -> bool {
        let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
            && name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        // The client gives CLAUDE_PROJECT_DIR to hooks alone, and a shell never inherits IFS.
        is_name && !self.is_cleared && !matches!(name, "CLAUDE_PROJECT_DIR" | "IFS")
    }

    pub fn bind(&mut self, name: &str, binding: Binding) {
        self.variables.insert_mut(name.to_owned(), binding);
    }

    pub fn export(&mut self, name: &str, value: Value) {
        self.bind(name, Binding::new(value, true));
    }

    pub fn clear_variables(&mut self) {
        self.variables = RedBlackTreeMap::new();
        self.is_cleared = true;
    }

    /// Whether a further round of a loop would find anything new here.
    pub fn is_like(&self, other: &Self) -> bool {
        self.cwd == other.cwd && self.variables == other.variables
    }

    /// Makes this the environment that either of two branches may have left.
    pub fn join(&mut self, other: &Self) {
        add_missing(&mut self.cwd, &other.cwd);
        add_missing(&mut self.previous, &other.previous);
        self.unset_is_unknown |= other.unset_is_unknown;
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

/// Makes `own` the union of two lists of possibilities.
pub fn add_missing<T: Clone + PartialEq>(own: &mut Rc<Vec<T>>, more: &Rc<Vec<T>>) {
    if !Rc::ptr_eq(own, more) {
        for item in more.iter() {
            if !own.contains(item) {
                Rc::make_mut(own).push(item.clone());
            }
        }
    }
}
