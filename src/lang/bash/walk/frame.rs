//! The walker together with one state: the shell in which one command's words are expanded.

use std::rc::Rc;

use super::flow::Flow;
use super::state::State;
use super::walker::Walker;
use crate::lang::bash::expand::{fields, text_of};
use crate::lang::bash::parse::is_name;
use crate::lang::bash::scope::Scope;
use crate::lang::bash::syntax::{Assigned, Assignment, List, Word};
use crate::limits::Exceeded;
use crate::machine::{Dir, Effects, Files, Lines, Planned, Stdio, Value, Walk};
use crate::path::partial::UNKNOWN_TEXT;

/// Variables that the shell sets itself, to values that no text shows.
const SET_BY_SHELL: [&str; 22] = [
    "!",
    "$",
    "-",
    "?",
    "_",
    "BASHPID",
    "BASH_REMATCH",
    "BASH_VERSINFO",
    "BASH_VERSION",
    "EPOCHREALTIME",
    "EPOCHSECONDS",
    "EUID",
    "FUNCNAME",
    "HOSTNAME",
    "LINENO",
    "OPTIND",
    "OSTYPE",
    "PIPESTATUS",
    "PPID",
    "RANDOM",
    "SECONDS",
    "UID",
];

/// Of a substitution's possible lines, this many are tried.
const MOST_OUTPUTS: usize = 200;

pub struct Frame<'w, 'a> {
    pub walker: &'w mut Walker<'a>,
    pub state: State,
}

impl<'w, 'a> Frame<'w, 'a> {
    pub fn new(walker: &'w mut Walker<'a>, state: State) -> Self {
        Self { walker, state }
    }

    pub fn files(&self) -> Files<'_> {
        self.walker.machine.files(&self.state.env)
    }

    pub fn effects(&mut self) -> Effects<'_> {
        self.walker.machine.effects(&self.state.env)
    }

    pub fn stdio(&mut self) -> Stdio<'_> {
        self.walker.machine.stdio()
    }

    /// The words fully expanded, wildcards included.
    pub fn arguments(&mut self, words: &[Word]) -> Vec<String> {
        let mut arguments = Vec::with_capacity(words.len());
        for word in words {
            for field in fields(word, self) {
                self.push_matches(field, &mut arguments);
            }
        }
        arguments
    }

    pub fn assigned_value(&mut self, assignment: &Assignment) -> Value {
        if self.state.is_zsh()
            && let Some(value) = self.zsh_assigned_value(assignment)
        {
            return value;
        }
        let keeps_old = assignment.append || assignment.index.is_some();
        let old = if keeps_old {
            self.get(&assignment.name)
        } else {
            Value::Unset
        };
        let mut entries = Vec::clone(&old.entries());
        self.spend(entries.len() * 32);
        let mut put = |key: Option<Rc<str>>, text: Rc<str>| {
            if keeps_old && let Some(key) = key.as_deref() {
                entries.retain(|(old, _)| old != key);
            }
            entries.push((
                key.map_or_else(|| entries.len().to_string(), |key| key.to_string()),
                text,
            ));
        };
        match (&assignment.value, &assignment.index) {
            (Assigned::Word(word), None) if assignment.append => {
                let text = [old.text().unwrap_or_default(), text_of(word, self)].concat();
                return if self.spend(text.len()) {
                    Value::Text(text.into())
                } else {
                    Value::unknown()
                };
            }
            (Assigned::Word(word), None) => return Value::Text(text_of(word, self)),
            (Assigned::Word(word), Some(index)) => {
                put(Some(text_of(index, self)), text_of(word, self))
            }
            (Assigned::Array(elements), _) => {
                for (key, word) in elements {
                    match key {
                        Some(key) => put(Some(text_of(key, self)), text_of(word, self)),
                        None => {
                            for text in self.arguments(std::slice::from_ref(word)) {
                                put(None, text.into());
                            }
                        }
                    }
                }
            }
        }
        Value::Array(Rc::new(entries))
    }

    pub fn previous_dir(&mut self) -> Option<Dir> {
        let count = self.state.env.previous.len();
        if count == 0 {
            return None;
        }
        let chosen = self.choose(count);
        Some(self.state.env.previous[chosen].clone())
    }

    /// What a subshell prints.
    fn output_of(&mut self, walk: impl FnOnce(&mut Walker, State) -> Flow) -> Lines {
        let state = &self.state;
        self.walker
            .capture(true, |walker| walker.subshell(state, walk))
            .1
    }

    /// The value of a substitution. If its lines are not exact, each reading takes one of them.
    fn value_of(&mut self, lines: &Lines, as_list: bool) -> Rc<str> {
        let text = lines.text.trim_end_matches('\n');
        if lines.exact || as_list || text.is_empty() {
            return text.into();
        }
        let possible: Vec<&str> = text.lines().take(MOST_OUTPUTS).collect();
        possible[self.choose(possible.len())].into()
    }
}

impl Scope for Frame<'_, '_> {
    fn get(&mut self, name: &str) -> Value {
        let text = |text: Option<Rc<str>>| text.map_or(Value::Unset, Value::Text);
        match (name, name.parse::<usize>()) {
            ("PWD", _) => return Value::Text(Rc::clone(&self.state.env.dir().logical)),
            ("OLDPWD", _) => {
                return self
                    .previous_dir()
                    .map_or_else(Value::unknown, |dir| Value::Text(dir.logical));
            }
            ("*", _) => return self.get("@"),
            ("#", _) => return Value::Text(self.get("@").entries().len().to_string().into()),
            (_, Ok(number @ 1..)) => {
                return text(
                    self.get("@")
                        .entries()
                        .get(number - 1)
                        .map(|(_, text)| Rc::clone(text)),
                );
            }
            _ => {}
        }
        let binding = self.state.env.binding(name);
        if binding.is_overfull() {
            self.exceed(Exceeded::Branches);
        }
        match &binding.values[self.walker.machine.branches.choose(binding.values.len())] {
            Value::Unset if SET_BY_SHELL.contains(&name) => Value::unknown(),
            Value::Unset if self.state.is_zsh() => self.zsh_default(name),
            Value::Unset if name == "0" => Value::Text("bash".into()),
            value => value.clone(),
        }
    }

    fn set(&mut self, name: &str, value: Value) {
        self.state.set(name, value);
    }

    fn unset_value(&self) -> &'static str {
        if self.state.env.unset_is_unknown {
            UNKNOWN_TEXT
        } else {
            ""
        }
    }

    fn splits_parameters(&self) -> bool {
        self.state.options.splits_parameters
    }

    fn is_associative(&self, name: &str) -> bool {
        self.walker.associative.contains(name)
    }

    fn resolve(&self, path: &str) -> String {
        self.files().resolve(path)
    }

    fn choose(&mut self, count: usize) -> usize {
        self.walker.machine.branches.choose(count)
    }

    fn substitute(&mut self, list: &List, as_list: bool) -> Rc<str> {
        let lines = self.output_of(|walker, state| walker.list(list, state));
        self.value_of(&lines, as_list)
    }

    fn substitute_text(&mut self, text: &str, as_list: bool) -> Rc<str> {
        let lines = self.output_of(|walker, state| walker.run_text(text, state));
        self.value_of(&lines, as_list)
    }

    fn process(&mut self, list: &List) -> Rc<str> {
        let input = self.walker.machine.streams.input.clone();
        let lines = self.output_of(|walker, state| walker.list(list, state));
        self.walker.machine.streams.input = input;
        let name = format!("/dev/fd/{}", 63 + self.walker.machine.budget.steps());
        self.walker
            .machine
            .view
            .plan(&name, Planned::File(lines.text));
        name.into()
    }

    /// Numbers are not followed, so whatever the expression may assign to becomes unknown.
    fn calculate(&mut self, expression: &str) {
        if expression.contains('=') || expression.contains("++") || expression.contains("--") {
            let names = expression
                .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .filter(|name| is_name(name));
            for name in names {
                let is_number = |value: &Value| {
                    !matches!(value, Value::Array(_))
                        && value.text().is_none_or(|text| !text.contains('/'))
                };
                if self.state.env.binding(name).values.iter().all(is_number) {
                    self.state.set(name, Value::unknown());
                }
            }
        }
    }

    fn spend(&mut self, bytes: usize) -> bool {
        self.walker.machine.budget.spend(bytes)
    }

    fn exceed(&mut self, limit: Exceeded) {
        self.walker.machine.budget.exceed(limit);
    }
}
