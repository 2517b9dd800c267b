//! Calling functions, scripts and script blocks.

use std::mem;

use super::value::{self, Code, Given, Item, Value, truth};
use super::walker::Walker;
use crate::effect::Report;
use crate::lang::powershell::syntax::{Jump, ScriptBlock, Statement};
use crate::machine::{Call, Walk};

/// A function that calls itself is followed this deep.
const RECURSIONS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Its variables end with it. The location does not.
    Own,
    Callers,
}

impl Walker<'_> {
    pub fn call(
        &mut self,
        code: &Code,
        given: &[Given],
        input: Option<Value>,
        scope: Scope,
    ) -> Value {
        let name = format!("{:p}", code.script);
        let calls = self.machine.calls.iter();
        if calls.filter(|call| call.name == name).count() == RECURSIONS {
            self.effects().report(Report::UnseenCode);
            return value::unknown();
        }
        let conditional_depth = self.machine.branches.conditional_depth;
        self.machine.calls.push(Call {
            name,
            conditional_depth,
        });
        let outer_source = mem::replace(&mut self.machine.recorder.source, code.source.clone());
        let before = self.state.variables.clone();
        if scope == Scope::Own || !code.script.parameters.is_empty() {
            self.bind_parameters(&code.script, given);
        }
        let output = self.step(|walker| walker.sections(&code.script, input));
        self.state.jump.take_if(|jump| *jump == Jump::Return);
        if scope == Scope::Own {
            let after = mem::replace(&mut self.state.variables, before);
            self.outer_variables.sort();
            self.outer_variables.dedup();
            for name in &self.outer_variables {
                self.state.restore(name, &after);
            }
        }
        self.machine.recorder.source = outer_source;
        self.machine.calls.pop();
        output
    }

    /// Calls `code` with `item` as `$_`.
    pub fn call_with(&mut self, code: &Code, item: &Item) -> Value {
        let before = self.state.variables.clone();
        self.state.set("_", vec![item.clone()]);
        let output = self.call(code, &[], None, Scope::Callers);
        self.state.restore("_", &before);
        output
    }

    /// The items for which `test` may hold.
    pub fn filter(&mut self, items: &[Item], test: &Code) -> Value {
        self.for_each(items, |walker, item| {
            match truth(&walker.call_with(test, item)) {
                Some(false) => Value::new(),
                _ => vec![item.clone()],
            }
        })
    }

    fn sections(&mut self, script: &ScriptBlock, input: Option<Value>) -> Value {
        let Some(input) = input else {
            return self.block(&script.body);
        };
        self.state.set("input", input.clone());
        let takers = script.parameters.iter().filter(|it| it.takes_input);
        for parameter in takers.clone() {
            self.state.set(&parameter.name, input.clone());
        }
        let mut output = Value::new();
        for statement in &script.body {
            let Statement::Section {
                is_for_each_input: true,
                body,
            } = statement
            else {
                output.extend(self.block(std::slice::from_ref(statement)));
                continue;
            };
            output.extend(self.for_each(&input, |walker, item| {
                for name in takers.clone().map(|it| it.name.as_str()).chain(["_"]) {
                    walker.state.set(name, vec![item.clone()]);
                }
                let output = walker.block(body);
                walker.state.jump.take_if(|jump| *jump == Jump::Return);
                output
            }));
        }
        output
    }

    /// Named arguments are bound first. The rest fill the free parameters, and then `$args`.
    fn bind_parameters(&mut self, script: &ScriptBlock, given: &[Given]) {
        let parameters = &script.parameters;
        let mut values: Vec<Option<Value>> = vec![None; parameters.len()];
        let mut unnamed = Vec::new();
        let mut given = given.iter().cloned().peekable();
        while let Some(argument) = given.next() {
            let (name, attached) = match argument {
                Given::Parameter(name, attached) => (name, attached),
                Given::Value(value) => {
                    unnamed.push(value);
                    continue;
                }
            };
            let lower = name.to_lowercase();
            let exact = parameters.iter().position(|it| it.name == lower);
            let Some(at) = exact.or(parameters.iter().position(|it| it.name.starts_with(&lower)))
            else {
                if lower == "whatif" && attached.is_none() {
                    self.state.set("WhatIfPreference", vec![Item::Bool(true)]);
                }
                unnamed.push(value::text(format!("-{name}")));
                continue;
            };
            values[at] = match attached {
                None if parameters[at].is_switch => Some(vec![Item::Bool(true)]),
                None => match given.next_if(|next| matches!(next, Given::Value(_))) {
                    Some(Given::Value(value)) => Some(value),
                    _ => None,
                },
                attached => attached,
            };
        }
        let mut unnamed = unnamed.into_iter();
        for (parameter, mut value) in parameters.iter().zip(values) {
            if value.is_none() && !parameter.is_switch {
                value = unnamed.next();
            }
            let value = match (value, &parameter.default) {
                (Some(value), _) => value,
                (None, Some(default)) => self.evaluate(default),
                (None, None) => Value::new(),
            };
            self.state.set(&parameter.name, value);
        }
        self.state.set("args", unnamed.flatten().collect());
    }
}
