//! A variable, with each value that the branches so far may have given it.

use std::rc::Rc;

use super::value::Value;
use crate::limits;
use crate::path::partial::dir_name;

/// Past this many values, those that say nothing new about where a path may lead are replaced by
/// one unknown value.
const USUAL_VALUES: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    /// Never empty.
    pub values: Rc<[Value]>,
    pub exported: bool,
}

impl Binding {
    pub fn new(value: Value, exported: bool) -> Self {
        Self {
            values: [value].into(),
            exported,
        }
    }

    pub fn joined(&self, other: &Self) -> Self {
        let mut values = self.values.to_vec();
        values.extend(
            other
                .values
                .iter()
                .filter(|value| !self.values.contains(value))
                .cloned(),
        );
        if values.len() > USUAL_VALUES {
            values = condensed(values);
        }
        Self {
            values: values.into(),
            exported: self.exported || other.exported,
        }
    }

    /// Whether paths have been dropped, so that a command which uses the variable cannot be judged.
    pub fn is_overfull(&self) -> bool {
        self.values.len() > limits::POSSIBILITIES
    }
}

fn condensed(values: Vec<Value>) -> Vec<Value> {
    let is_path = |text: &Rc<str>| text.starts_with(['/', '.']) && !text.contains([' ', ':']);
    let mut kept = vec![Value::unknown()];
    let mut paths: Vec<Rc<str>> = Vec::new();
    let mut other_values = 0;
    for value in values
        .into_iter()
        .filter(|value| *value != Value::unknown())
    {
        let is_kept = match value.text().filter(is_path) {
            // A loop over one folder's files can give a variable thousands.
            Some(path) => {
                let neighbours = paths
                    .iter()
                    .filter(|other| dir_name(other) == dir_name(&path))
                    .count();
                paths.push(path);
                neighbours < USUAL_VALUES
            }
            None => {
                other_values += 1;
                other_values < USUAL_VALUES
            }
        };
        if is_kept {
            kept.push(value);
        }
    }
    kept.truncate(limits::POSSIBILITIES + 1);
    kept
}
