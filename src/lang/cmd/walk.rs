//! Goes through one statement as cmd would.

use std::rc::Rc;

use super::parse::{Node, Operator, Redirect, Test, words};
use crate::effect::Access;
use crate::limits::{self, Exceeded};
use crate::machine::{Dir, Environment, FileKind, Machine, Process, Runner, Walk};
use crate::path::partial::{UNKNOWN_TEXT, is_known};
use crate::programs::windows::matches;

#[derive(Clone)]
pub struct State {
    /// The names of its variables are in upper case.
    pub env: Environment,
    /// `pushd`'s stack.
    pub stack: Vec<Dir>,
    /// From `%0` on. Empty outside a batch file.
    pub arguments: Rc<[String]>,
    /// Whether `!NAME!` is a variable.
    pub delays_expansion: bool,
}

impl State {
    pub fn is_like(&self, other: &Self) -> bool {
        self.env.is_like(&other.env)
            && self.stack == other.stack
            && self.arguments == other.arguments
            && self.delays_expansion == other.delays_expansion
    }
}

/// The states that a command may leave, by its outcome.
#[derive(Default)]
pub struct Flow {
    pub ok: Vec<State>,
    pub failed: Vec<State>,
}

impl Flow {
    pub fn either(state: State) -> Self {
        Self::either_of(vec![state])
    }

    pub fn either_of(states: Vec<State>) -> Self {
        Self {
            ok: states.clone(),
            failed: states,
        }
    }

    pub fn join(&mut self, other: Self) {
        add_states(&mut self.ok, other.ok);
        add_states(&mut self.failed, other.failed);
    }

    pub fn states(mut self) -> Vec<State> {
        add_states(&mut self.ok, self.failed);
        self.ok
    }
}

pub fn add_states(states: &mut Vec<State>, more: Vec<State>) {
    for state in more {
        if !states.iter().any(|known| known.is_like(&state)) {
            states.push(state);
        }
    }
}

pub struct Walker<'m> {
    pub machine: &'m mut Machine,
    pub runner: &'m dyn Runner,
    /// The variables of the running loops, the innermost last.
    pub loops: Vec<(char, String)>,
    /// States that have left the statement, each with the label that it goes to.
    pub jumps: Vec<(String, State)>,
}

impl Walk for Walker<'_> {
    fn machine(&mut self) -> &mut Machine {
        self.machine
    }
}

impl Walker<'_> {
    pub fn process(&mut self, state: &State) -> Process<'_> {
        Process {
            machine: self.machine,
            runner: self.runner,
            env: state.env.clone(),
        }
    }

    /// Walks `node` once from each state.
    pub fn each(&mut self, node: &Node, states: Vec<State>, is_certain: bool) -> Flow {
        if states.len() > limits::POSSIBILITIES {
            self.machine.budget.exceed(Exceeded::Branches);
        }
        let mut flow = Flow::default();
        self.branch(is_certain && states.len() == 1, |walker| {
            for state in states {
                flow.join(walker.step(|walker| walker.node(node, state)));
            }
        });
        flow
    }

    fn node(&mut self, node: &Node, state: State) -> Flow {
        match node {
            Node::Simple(text, redirects) => {
                self.redirect(redirects, &state);
                let text = self.late_text(text, &state);
                self.simple(text.trim_start(), state)
            }
            Node::Block(list, redirects) => {
                self.redirect(redirects, &state);
                self.list(list, state)
            }
            Node::If {
                is_negated,
                test,
                then,
                otherwise,
            } => {
                let holds = self.test(test, &state).map(|holds| holds != *is_negated);
                let mut flow = Flow::default();
                for (side, body) in [(true, Some(then)), (false, otherwise.as_ref())] {
                    match body {
                        _ if holds == Some(!side) => {}
                        Some(it) => flow.join(self.each(it, vec![state.clone()], holds.is_some())),
                        None => flow.join(Flow::either(state.clone())),
                    }
                }
                flow
            }
            Node::For {
                options,
                variable,
                set,
                body,
            } => {
                let mut flow = Flow::either(state.clone());
                for item in self.items(options, set, &state) {
                    self.loops
                        .push((variable.chars().last().unwrap_or('%'), item));
                    flow = self.each(body, flow.states(), true);
                    self.loops.pop();
                }
                flow
            }
        }
    }

    fn list(&mut self, list: &[(Operator, Node)], state: State) -> Flow {
        let mut flow = Flow::either(state);
        for (at, (operator, node)) in list.iter().enumerate() {
            let mut skipped = Flow::default();
            let states = match operator {
                Operator::Then | Operator::Pipe => flow.states(),
                Operator::And => {
                    skipped.failed = flow.failed;
                    flow.ok
                }
                Operator::Or => {
                    skipped.ok = flow.ok;
                    flow.failed
                }
            };
            flow = self.each(node, states.clone(), *operator != Operator::Or);
            // Each side of a pipe runs in a shell of its own.
            let next = list.get(at + 1).map(|(operator, _)| *operator);
            if *operator == Operator::Pipe || next == Some(Operator::Pipe) {
                flow = Flow::either_of(states);
            }
            flow.join(skipped);
        }
        flow
    }

    /// Replaces the variables that are read when the command runs, not when its line is read.
    fn late_text(&mut self, text: &str, state: &State) -> String {
        let mut text = self.fill_in(text, state);
        if state.delays_expansion {
            text = self.expand(&text, '!', state);
        }
        self.machine.budget.spend(text.len());
        text
    }

    fn redirect(&mut self, redirects: &[Redirect], state: &State) {
        for redirect in redirects {
            let path = self.late_text(&redirect.path, state).replace('"', "");
            let mut effects = self.machine.effects(&state.env);
            if redirect.is_input {
                effects.access(Access::Read, &path);
            } else {
                effects.write_text(&path, UNKNOWN_TEXT.into(), false);
            }
        }
    }

    fn test(&mut self, test: &Test, state: &State) -> Option<bool> {
        self.machine.note_decision();
        match test {
            Test::Exists(path) => {
                let path = self.late_text(path, state).replace('"', "");
                match self.machine.files(&state.env).kind(&path, false) {
                    FileKind::Unknown => None,
                    FileKind::Missing if path.contains(['*', '?']) => None,
                    // `folder\nul` is an old way to ask for a folder.
                    FileKind::Missing if path.to_lowercase().ends_with("nul") => None,
                    kind => Some(kind != FileKind::Missing),
                }
            }
            Test::Equal(left, right) => {
                let is_plain = |text: &str| is_known(text) && !text.contains(['%', '!']);
                (is_plain(left) && is_plain(right)).then_some(left == right)
            }
            Test::Other => None,
        }
    }

    /// The values that a loop gives its variable.
    fn items(&mut self, options: &[String], set: &str, state: &State) -> Vec<String> {
        let has = |name: &str| options.iter().any(|it| it.eq_ignore_ascii_case(name));
        let set = self.late_text(set, state);
        if has("/f") || has("/l") {
            let command = set.trim().strip_prefix(['\'', '`']);
            if let Some(command) = command.and_then(|it| it.strip_suffix(['\'', '`'])) {
                self.run_text(&command.replace('^', ""), state.clone());
            }
            return vec![UNKNOWN_TEXT.into()];
        }
        if has("/r") {
            let top = options
                .iter()
                .find(|option| option.len() != 2 || !option.starts_with('/'));
            let top = self.late_text(top.map_or(".", String::as_str), state);
            return vec![self.machine.effects(&state.env).anything_below(&top)];
        }
        let process = self.process(state);
        let mut items = Vec::new();
        for word in words(&set, &[',', ';']) {
            if !word.contains(['*', '?']) {
                items.push(word);
                continue;
            }
            let found = matches(&process, &word).into_iter();
            let found = found.filter(|path| process.files().is_dir(path) == has("/d"));
            items.extend(found);
        }
        items
    }
}
