//! Functions that a program defines for itself, such as `def edit(path, old, new)`.
//!
//! Each parameter gets a placeholder for its value. What is done to a path that holds one waits for the function's
//! calls.

use std::collections::HashMap;

use super::values::{Values, combine};
use crate::effect::Access;
use crate::path::partial;

const MOST_PARAMETERS: usize = 256;
const MOST_WAITING: usize = 64;

#[derive(Default)]
pub struct Helpers<'a> {
    parameters: HashMap<&'a str, Vec<String>>,
    placeholders_used: usize,
    waiting: Vec<(Access, String)>,
}

impl<'a> Helpers<'a> {
    /// The value of the next parameter of `function`.
    pub fn parameter(&mut self, function: &'a str) -> Values {
        let parameters = self.parameters.entry(function).or_default();
        if self.placeholders_used == MOST_PARAMETERS {
            return Values::new();
        }
        let placeholder = partial::placeholder(self.placeholders_used);
        self.placeholders_used += 1;
        parameters.push(placeholder.clone());
        vec![placeholder]
    }

    /// Returns whether `path` has to wait for a call.
    pub fn keep_for_later(&mut self, access: Access, path: &str) -> bool {
        let is_open = partial::has_placeholder(path);
        if is_open && self.waiting.len() < MOST_WAITING {
            self.waiting.push((access, path.to_owned()));
        }
        is_open
    }

    /// What calling `function` with `args` does. `None` if the program has not defined it.
    pub fn call(&self, function: &str, args: &[Values]) -> Option<Vec<(Access, String)>> {
        let given: Vec<_> = self.parameters.get(function)?.iter().zip(args).collect();
        let mut touched = Vec::new();
        for (access, path) in &self.waiting {
            let used = given
                .iter()
                .filter(|(placeholder, _)| path.contains(*placeholder));
            let fill = |paths: Option<Values>, (placeholder, values): &(&String, &Values)| {
                let paths = paths.unwrap_or_else(|| vec![path.clone()]);
                Some(combine(&paths, values, |path, value| {
                    path.replace(*placeholder, value)
                }))
            };
            touched.extend(
                used.fold(None, fill)
                    .into_iter()
                    .flatten()
                    .map(|path| (*access, path)),
            );
        }
        Some(touched)
    }
}
