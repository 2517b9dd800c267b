//! zsh's own variables, and its assignments to arrays.

use std::rc::Rc;

use super::frame::Frame;
use crate::lang::bash::expand::text_of;
use crate::lang::bash::scope::Scope;
use crate::lang::bash::syntax::{Assigned, Assignment};
use crate::lang::bash::zsh_parameters::position;
use crate::machine::Value;

/// Variables that zsh sets itself, to values that no text shows.
const SET_BY_ZSH: [&str; 9] = [
    "HOST",
    "MATCH",
    "ZSH_NAME",
    "ZSH_VERSION",
    "commands",
    "funcstack",
    "match",
    "pipestatus",
    "status",
];

impl Frame<'_, '_> {
    /// The value of a variable that the command has not set.
    pub fn zsh_default(&mut self, name: &str) -> Value {
        match name {
            "0" => Value::Text("zsh".into()),
            "argv" => self.get("@"),
            "path" => Value::list(self.get("PATH").text().unwrap_or_default().split(':')),
            _ if SET_BY_ZSH.contains(&name) => Value::unknown(),
            _ => Value::Unset,
        }
    }

    /// The new value, unless the assignment means the same as in bash.
    pub fn zsh_assigned_value(&mut self, assignment: &Assignment) -> Option<Value> {
        let is_associative = self.is_associative(&assignment.name);
        match (&assignment.value, &assignment.index) {
            (Assigned::Array(elements), None)
                if is_associative && elements.iter().all(|(key, _)| key.is_none()) =>
            {
                let mut entries = Vec::new();
                if assignment.append {
                    entries = self.get(&assignment.name).entries().to_vec();
                }
                self.spend(entries.len() * 32);
                for pair in self.assigned_elements(&assignment.value).chunks_exact(2) {
                    entries.push((pair[0].to_string(), Rc::clone(&pair[1])));
                }
                Some(Value::Array(Rc::new(entries)))
            }
            _ if is_associative => None,
            (value, Some(index)) => {
                let mut elements = self.get(&assignment.name).elements();
                self.spend(elements.len() * 32);
                // An element whose place is unknown is added, so that no value is lost.
                let place = position(&text_of(index, self), elements.len(), self);
                let replaced = match place {
                    Some(place) if (1..=elements.len()).contains(&place) => place - 1..place,
                    _ => elements.len()..elements.len(),
                };
                elements.splice(replaced, self.assigned_elements(value));
                Some(Value::list(elements))
            }
            (Assigned::Word(word), None) if assignment.append => {
                let old @ Value::Array(_) = self.get(&assignment.name) else {
                    return None;
                };
                let mut elements = old.elements();
                self.spend(elements.len() * 32);
                elements.push(text_of(word, self));
                Some(Value::list(elements))
            }
            _ => None,
        }
    }

    fn assigned_elements(&mut self, value: &Assigned) -> Vec<Rc<str>> {
        match value {
            Assigned::Word(word) => vec![text_of(word, self)],
            Assigned::Array(elements) => elements
                .iter()
                .flat_map(|(_, word)| self.arguments(std::slice::from_ref(word)))
                .map(Rc::from)
                .collect(),
        }
    }
}
