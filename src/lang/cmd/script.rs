//! Whole texts: a command line, a batch file, and the part of one that a label starts.

use std::collections::BTreeMap;
use std::mem;
use std::rc::Rc;

use super::parse::{Problem, parse};
use super::walk::{State, Walker, add_states};
use crate::effect::{Access, Report};
use crate::limits::{self, Exceeded};
use crate::machine::{Process, Script, Walk};
use crate::programs;

/// The label that `goto :eof` names, and that every text ends with.
pub const END: &str = "eof";

/// Walks `script` in a new shell. For a file, `args` starts with `%0`. For a command line, it holds
/// the switches of cmd itself.
pub fn run_script(process: &mut Process, script: Script, args: &[String]) {
    let state = State {
        env: process.env.exported(),
        stack: Vec::new(),
        arguments: Rc::default(),
        delays_expansion: args.iter().any(|it| it.eq_ignore_ascii_case("/v:on")),
    };
    let mut walker = Walker {
        machine: process.machine,
        runner: process.runner,
        loops: Vec::new(),
        jumps: Vec::new(),
    };
    match script {
        Script::Text(text) => walker.run_text(text, state),
        Script::File(path) => walker.run_file(path, None, args, state),
    };
}

impl Walker<'_> {
    pub fn run_text(&mut self, text: &str, state: State) -> Vec<State> {
        self.run_from(text.into(), None, state)
    }

    /// Walks a batch file in the present shell. One that cannot be followed counts as an unknown
    /// program. `args` is not empty.
    pub fn run_file(
        &mut self,
        path: &str,
        label: Option<&str>,
        args: &[String],
        state: State,
    ) -> Vec<State> {
        let resolved = self.machine.files(&state.env).resolve(path);
        let mut inner = state.clone();
        inner.arguments = [std::slice::from_ref(&resolved), &args[1..]]
            .concat()
            .into();
        if let Some(text) = self.process(&state).read_script(path)
            && let Some(mut ends) = self.script(&resolved, |it| it.run_from(text, label, inner))
        {
            for end in &mut ends {
                end.arguments = Rc::clone(&state.arguments);
            }
            // `setlocal` may have undone the file's changes.
            add_states(&mut ends, vec![state]);
            return ends;
        }
        programs::describe_unknown(&mut self.process(&state), args);
        vec![state]
    }

    fn run_from(&mut self, text: Rc<str>, label: Option<&str>, state: State) -> Vec<State> {
        if !self.machine.budget.spend(text.len()) {
            return Vec::new();
        }
        let outer_source = self.machine.recorder.source.replace(Rc::clone(&text));
        let outer_jumps = mem::take(&mut self.jumps);
        let ends = self.step(|walker| walker.statements(&text, label, state));
        self.jumps = outer_jumps;
        self.machine.recorder.source = outer_source;
        ends
    }

    /// Takes each state to the end of `text`. A state that comes to a place twice stops there.
    fn statements(&mut self, text: &str, label: Option<&str>, state: State) -> Vec<State> {
        let labels = labels(text);
        let place_of = |label: &str| labels.get(label).copied().unwrap_or(text.len());
        let mut waiting = BTreeMap::from([(label.map_or(0, place_of), vec![state])]);
        let mut seen: BTreeMap<usize, Vec<State>> = BTreeMap::new();
        while let Some((start, mut states)) = waiting.pop_first() {
            if start == text.len() || self.machine.budget.is_exceeded() {
                return states;
            }
            let earlier = seen.entry(start).or_default();
            states.retain(|state| !earlier.iter().any(|it| it.is_like(state)));
            earlier.extend(states.iter().cloned());
            if earlier.len() > limits::POSSIBILITIES {
                self.machine.budget.exceed(Exceeded::Branches);
            }
            let is_certain = waiting.is_empty() && states.len() == 1;
            for state in states {
                let (end, after) = self.statement(text, start, state, is_certain);
                add_states(waiting.entry(end).or_default(), after);
                for (label, state) in mem::take(&mut self.jumps) {
                    add_states(waiting.entry(place_of(&label)).or_default(), vec![state]);
                }
            }
        }
        Vec::new()
    }

    /// Walks the statement at `start`, and returns where it ends.
    fn statement(
        &mut self,
        text: &str,
        start: usize,
        state: State,
        is_certain: bool,
    ) -> (usize, Vec<State>) {
        let (mut end, mut expanded) = (start, String::new());
        for line in text[start..].split_inclusive('\n') {
            end += line.len();
            expanded += &self.expand(line.trim_end_matches(['\r', '\n']), '%', &state);
            if !self.machine.budget.spend(expanded.len()) {
                break;
            }
            if expanded.ends_with('^') && end < text.len() {
                expanded.pop();
                continue;
            }
            match parse(&expanded) {
                Ok(node) => {
                    let span = start..start + text[start..end].trim_end().len();
                    let flow = self.at(&span, |it| it.each(&node, vec![state], is_certain));
                    return (end, flow.states());
                }
                Err(Problem::TooDeep) => self.machine.budget.exceed(Exceeded::Nesting),
                Err(Problem::Unclosed) => expanded.push('\n'),
            }
        }
        let mut effects = self.machine.effects(&state.env);
        effects.report(Report::UnseenCode);
        effects.access(Access::RunIn, ".");
        (text.len(), vec![state])
    }
}

/// Where each label is, by its name in lower case.
fn labels(text: &str) -> BTreeMap<String, usize> {
    let mut labels = BTreeMap::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let rest = line.trim_start().strip_prefix(':');
        if let Some(name) = rest.and_then(|rest| rest.split_whitespace().next()) {
            labels.entry(name.to_lowercase()).or_insert(start);
        }
        start += line.len();
    }
    labels.remove(END);
    labels
}
