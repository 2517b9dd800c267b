//! What a shell knows at one point of a command. Cloning is cheap, since every branch does it.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::lang::bash::syntax::{Command, Dialect};
use crate::machine::{Binding, Dir, Environment, Value, add_missing};

#[derive(Clone, Debug)]
pub struct State {
    /// Among its variables, `@` holds the positional parameters and `0` the script's name.
    pub env: Environment,
    /// `pushd`'s stack.
    pub stack: Rc<Vec<Rc<Vec<Dir>>>>,
    pub functions: Rc<BTreeMap<String, Function>>,
    pub traps: Rc<Vec<Rc<str>>>,
    pub options: ShellOptions,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub body: Rc<Command>,
    /// The text that the body's spans refer to, unless that is the call's own command.
    pub source: Option<Rc<str>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ShellOptions {
    pub dialect: Dialect,
    pub exit_on_error: bool,
    pub export_all: bool,
    pub dot_glob: bool,
    pub null_glob: bool,
    pub glob_star: bool,
    /// zsh's `sh_word_split`.
    pub splits_parameters: bool,
}

impl State {
    /// The state of a shell that starts in the environment `parent`.
    pub fn new(parent: &Environment, dialect: Dialect) -> Self {
        let mut env = parent.exported();
        let functions = env.functions.take().and_then(|any| any.downcast().ok());
        Self {
            env,
            stack: Rc::default(),
            functions: functions.unwrap_or_default(),
            traps: Rc::default(),
            options: ShellOptions {
                dialect,
                ..ShellOptions::default()
            },
        }
    }

    /// The environment of a program that this shell starts. Any function may have been exported.
    pub fn for_program(&self) -> Environment {
        let mut env = self.env.clone();
        env.functions = Some(self.functions.clone());
        env
    }

    pub fn is_zsh(&self) -> bool {
        self.options.dialect == Dialect::Zsh
    }

    pub fn set(&mut self, name: &str, value: Value) {
        if self.is_zsh() && name == "path" {
            self.env
                .export("PATH", Value::Text(value.elements().join(":").into()));
        }
        let exported = self.options.export_all || self.env.binding(name).exported;
        self.env.bind(name, Binding::new(value, exported));
    }

    /// Sets the positional parameters.
    pub fn set_parameters(&mut self, args: &[String]) {
        self.set("@", Value::list(args.iter().map(String::as_str)));
    }

    /// Makes this the state that either of two branches may have left.
    pub fn join(&mut self, other: Self) {
        self.env.join(&other.env);
        add_missing(&mut self.traps, &other.traps);
        for (level, dirs) in other.stack.iter().enumerate() {
            let stack = Rc::make_mut(&mut self.stack);
            match stack.get_mut(level) {
                Some(own) => add_missing(own, dirs),
                None => stack.push(Rc::clone(dirs)),
            }
        }
        if !Rc::ptr_eq(&self.functions, &other.functions) {
            Rc::make_mut(&mut self.functions).extend(Rc::unwrap_or_clone(other.functions));
        }
    }
}
