//! What differs from one branch of a script to the next.

use std::rc::Rc;

use rpds::RedBlackTreeMap;

use super::value::{Code, Value, unknown};
use crate::lang::powershell::syntax::Jump;
use crate::limits;
use crate::machine::{Dir, Environment, add_missing};

/// Each value that the branches so far may have given a variable.
pub type Possibilities = Rc<Vec<Value>>;

#[derive(Clone)]
pub struct State {
    pub env: Environment,
    /// By their names in lower case, as are the commands.
    pub variables: RedBlackTreeMap<String, Possibilities>,
    pub commands: RedBlackTreeMap<String, Definition>,
    /// What `Push-Location` has left.
    pub locations: Vec<Rc<Vec<Dir>>>,
    /// The statements are skipped until the loop or the call that this leaves has ended.
    pub jump: Option<Jump>,
}

#[derive(Clone)]
pub enum Definition {
    Function(Code),
    Alias(String),
}

impl State {
    pub fn new(env: Environment) -> Self {
        Self {
            env,
            variables: RedBlackTreeMap::new(),
            commands: RedBlackTreeMap::new(),
            locations: Vec::new(),
            jump: None,
        }
    }

    pub fn set(&mut self, name: &str, value: Value) {
        self.variables
            .insert_mut(name.to_lowercase(), Rc::new(vec![value]));
    }

    /// Gives a variable back what it had in `earlier`.
    pub fn restore(&mut self, name: &str, earlier: &RedBlackTreeMap<String, Possibilities>) {
        match earlier.get(name) {
            Some(values) => self
                .variables
                .insert_mut(name.to_owned(), Rc::clone(values)),
            None => _ = self.variables.remove_mut(name),
        }
    }

    /// Makes this the state that either of two branches may have left.
    pub fn join(&mut self, other: Self) {
        // A branch that has left the script has no say in how the rest runs.
        let has_left = |state: &Self| state.jump >= Some(Jump::Throw);
        if has_left(&other) && !has_left(self) {
            return;
        }
        if has_left(self) && !has_left(&other) {
            *self = other;
            return;
        }
        self.jump = self.jump.min(other.jump);
        self.env.join(&other.env);
        for (name, definition) in &other.commands {
            if !self.commands.contains_key(name) {
                self.commands.insert_mut(name.clone(), definition.clone());
            }
        }
        if self.variables.ptr_eq(&other.variables) {
            return;
        }
        for (name, more) in &other.variables {
            let mut values = Rc::clone(self.variables.get(name).unwrap_or(more));
            add_missing(&mut values, more);
            if values.len() > limits::POSSIBILITIES {
                // Only a loop gives so many, and its later rounds are like its first.
                let mut kept = values[..limits::POSSIBILITIES / 2].to_vec();
                kept.extend([unknown(), values[values.len() - 1].clone()]);
                values = kept.into();
            }
            if !self
                .variables
                .get(name)
                .is_some_and(|own| Rc::ptr_eq(own, &values))
            {
                self.variables.insert_mut(name.clone(), values);
            }
        }
    }
}
