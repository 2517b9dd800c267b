//! The walker, and the ways in which it tries several possibilities.

use std::collections::HashSet;
use std::mem;
use std::rc::Rc;

use super::state::State;
use super::value::{Item, Value, unknown};
use crate::limits::{self, Exceeded};
use crate::machine::{Effects, Files, Machine, Process, Reading, Runner, Walk};
use crate::path::Flavour;
use crate::path::partial::dir_name;

/// Past this many items, one unknown item stands for the rest of a value.
const MOST_ITEMS: usize = 10_000;
/// After this many steps, a loop takes only one item of each folder.
const THOROUGH_STEPS: u32 = limits::STEPS / 5;

pub struct Walker<'m> {
    pub machine: &'m mut Machine,
    pub runner: &'m dyn Runner,
    pub state: State,
    /// Where PowerShell started. .NET's calls count from there, whatever `Set-Location` does.
    pub start_dir: Rc<str>,
    /// Variables that were set with `script:` or `global:`, and so outlive a call.
    pub outer_variables: Vec<String>,
    /// How many pipelines and assignments enclose the present statement.
    pub open_readings: u32,
}

impl Walk for Walker<'_> {
    fn machine(&mut self) -> &mut Machine {
        self.machine
    }
}

impl Walker<'_> {
    pub fn is_windows(&self) -> bool {
        self.machine.view.flavour != Flavour::Posix
    }

    pub fn files(&self) -> Files<'_> {
        self.machine.files(&self.state.env)
    }

    pub fn effects(&mut self) -> Effects<'_> {
        self.machine.effects(&self.state.env)
    }

    pub fn process(&mut self) -> Process<'_> {
        Process {
            machine: self.machine,
            runner: self.runner,
            env: self.state.env.clone(),
        }
    }

    /// Walks a pipeline or an assignment once for each possible location, and for each possible
    /// value of the variables that it uses.
    pub fn each_reading(&mut self, mut walk: impl FnMut(&mut Self) -> Value) -> Value {
        let outer = self.machine.branches.reading;
        self.open_readings += 1;
        let before = self.state.clone();
        let mut after: Option<State> = None;
        let mut outputs = Vec::new();
        let mut reading = Reading {
            index: 0,
            count: before.env.cwd.len(),
        };
        if reading.count > limits::POSSIBILITIES {
            self.machine.budget.exceed(Exceeded::Branches);
        }
        while reading.index < reading.count {
            self.machine.branches.reading = reading;
            if before.env.cwd.len() > 1 {
                let dir = &before.env.cwd[reading.index % before.env.cwd.len()];
                self.state.env.cwd = Rc::new(vec![dir.clone()]);
            }
            outputs.push(self.step(&mut walk));
            let left = mem::replace(&mut self.state, before.clone());
            match &mut after {
                Some(after) => after.join(left),
                None => after = Some(left),
            }
            reading = self.machine.branches.reading;
            reading.index += 1;
        }
        self.state = after.unwrap_or(before);
        self.open_readings -= 1;
        self.machine.branches.reading = outer;
        self.one_of(outputs)
    }

    /// The output to follow in the present reading.
    pub fn one_of(&mut self, mut outputs: Vec<Value>) -> Value {
        outputs.dedup();
        if outputs.len() < 2 || self.open_readings == 0 {
            return outputs.pop().unwrap_or_default();
        }
        outputs.swap_remove(self.machine.branches.choose(outputs.len()))
    }

    /// One of the first items, for where it is not known which is meant.
    pub fn any_item(&mut self, items: &[Item]) -> Value {
        self.one_of(
            items
                .iter()
                .take(16)
                .map(|item| vec![item.taken()])
                .collect(),
        )
    }

    /// Walks code that may not run. Returns its output and the state after it, and leaves the
    /// present state as it was.
    pub fn aside(&mut self, walk: impl FnOnce(&mut Self) -> Value) -> (Value, State) {
        let before = self.state.clone();
        let output = self.branch(false, walk);
        (output, mem::replace(&mut self.state, before))
    }

    /// Walks code that may not run.
    pub fn perhaps(&mut self, walk: impl FnOnce(&mut Self) -> Value) -> Value {
        let (output, after) = self.aside(walk);
        self.state.join(after);
        output
    }

    /// Walks the body of a loop for each of `items`, until a jump leaves it.
    pub fn for_each(
        &mut self,
        items: &[Item],
        mut walk: impl FnMut(&mut Self, &Item) -> Value,
    ) -> Value {
        let mut output = Value::new();
        let mut folders = HashSet::new();
        for item in items {
            let is_hurried = self.machine.budget.steps() > THOROUGH_STEPS;
            if is_hurried && !folders.insert(dir_name(&item.text()).to_owned()) {
                continue;
            }
            output.extend(self.step(|walker| walk(walker, &item.taken())));
            if self.state.jump.is_some() || self.machine.budget.is_exceeded() {
                break;
            }
        }
        self.bounded(output)
    }

    /// Accounts for a new value.
    pub fn bounded(&mut self, mut value: Value) -> Value {
        if value.len() > MOST_ITEMS {
            value.truncate(MOST_ITEMS);
            value.extend(unknown());
        }
        let size = |item: &Item| match item {
            Item::Text(text) | Item::File(text) if Rc::strong_count(text) == 1 => 8 + text.len(),
            _ => 8,
        };
        if !self.machine.budget.spend(value.iter().map(size).sum()) {
            return Value::new();
        }
        value
    }
}
