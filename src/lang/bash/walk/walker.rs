//! What lasts for the whole walk: the effects, the view, the budgets and the streams.

use std::mem;
use std::rc::Rc;

use super::binding::Binding;
use super::flow::{Flow, merge};
use super::state::State;
use crate::analysis::Options;
use crate::effect::{Action, Effect, Origin, Span};
use crate::limits::{self, Exceeded};
use crate::machine::Lines;
use crate::machine::streams::{self, Input, Output};
use crate::machine::view::View;

pub struct Walker<'a> {
    pub options: &'a Options<'a>,
    pub view: View,
    pub effects: Vec<Effect>,
    /// Once this is set, every part of the walk returns at once.
    pub exceeded: Option<Exceeded>,
    pub steps: u32,
    pub step_limit: u32,
    pub expanded_bytes: usize,
    depth: u32,
    /// How many branches that may not run enclose the present command.
    pub doubt: u32,
    pub reading: Reading,
    pub origin: Origin,
    /// The script or string being walked, unless that is the call's own command.
    pub source: Option<Rc<str>>,
    pub input: Input,
    /// `None` while nothing would use it.
    pub output: Option<Output>,
    pub jumps: Jumps,
    /// Each running function and script, with the doubt at its start.
    pub calls: Vec<(String, u32)>,
    /// What `local` has hidden, to be put back when its function returns.
    pub hidden: Vec<(String, Binding)>,
    /// Folders that `find` and its kin have listed.
    pub searched: Vec<String>,
    /// Scripts on disk that took too long to follow.
    pub abandoned: Vec<String>,
}

/// One pass over a command. In pass `index`, each choice takes its `index`-th possibility, so the passes together try
/// every value of every variable without trying every combination.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub index: usize,
    pub count: usize,
}

/// States that have left the normal order, and wait at the place that they jumped to.
#[derive(Default)]
pub struct Jumps {
    pub exited: Flow,
    pub returned: Flow,
    /// For each enclosing loop, the innermost last.
    pub loops: Vec<LoopJumps>,
}

#[derive(Default)]
pub struct LoopJumps {
    pub broke: Option<State>,
    pub continued: Option<State>,
}

impl<'a> Walker<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            view: View::default(),
            effects: Vec::new(),
            exceeded: None,
            steps: 0,
            step_limit: limits::STEPS,
            expanded_bytes: 0,
            depth: 0,
            doubt: 0,
            reading: Reading::default(),
            origin: Origin::default(),
            source: None,
            input: Input::new(Lines::unknown()),
            output: None,
            jumps: Jumps::default(),
            calls: Vec::new(),
            hidden: Vec::new(),
            searched: Vec::new(),
            abandoned: Vec::new(),
        }
    }

    pub fn exceed(&mut self, limit: Exceeded) {
        self.exceeded.get_or_insert(limit);
    }

    /// Counts one step, one level deeper. Every recursion of the walk goes through here.
    pub fn step(&mut self, walk: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.steps += 1;
        if self.steps > self.step_limit {
            self.exceed(Exceeded::Steps);
        } else if self.depth > 2 * limits::NESTING {
            self.exceed(Exceeded::Nesting);
        }
        if self.exceeded.is_some() {
            return Flow::default();
        }
        self.depth += 1;
        let flow = walk(self);
        self.depth -= 1;
        flow
    }

    /// Walks something that runs only if `is_certain`, and otherwise just may.
    pub fn branch<T>(&mut self, is_certain: bool, walk: impl FnOnce(&mut Self) -> T) -> T {
        if is_certain {
            return walk(self);
        }
        let checkpoint = self.view.checkpoint();
        self.doubt += 1;
        let result = walk(self);
        self.doubt -= 1;
        self.view.restore_links(checkpoint);
        result
    }

    /// Reads one command in each possible directory, and as often as its choices need.
    pub fn each_reading(
        &mut self,
        state: State,
        mut read: impl FnMut(&mut Self, State) -> Flow,
    ) -> Flow {
        if state.cwd.len() > limits::POSSIBILITIES {
            self.exceed(Exceeded::Branches);
        }
        let outer = self.reading;
        let is_certain = outer.count <= 1 && state.cwd.len() == 1;
        let mut flow = Flow::default();
        for dir in state.cwd.iter() {
            let mut state = state.clone();
            if state.cwd.len() > 1 {
                state.cwd = Rc::new(vec![dir.clone()]);
            }
            let mut count = 1;
            for index in 0.. {
                if index == count || self.exceeded.is_some() {
                    break;
                }
                self.reading = Reading { index, count };
                flow.join(self.branch(is_certain, |walker| {
                    walker.step(|walker| read(walker, state.clone()))
                }));
                count = self.reading.count;
            }
        }
        self.reading = outer;
        flow
    }

    /// A command that is read several times is itself a branch.
    fn open_branches(&self) -> u32 {
        self.doubt + u32::from(self.reading.count > 1)
    }

    pub fn choose(&mut self, count: usize) -> usize {
        self.reading.count = self.reading.count.max(count);
        self.reading.index % count
    }

    /// Walks code whose changes to variables and directory end with it.
    pub fn subshell(&mut self, state: &State, walk: impl FnOnce(&mut Self, State) -> Flow) -> Flow {
        let (outer, hidden) = (mem::take(&mut self.jumps), self.hidden.len());
        let mut inner = state.clone();
        inner.traps = Rc::default();
        let mut flow = walk(self, inner);
        let jumps = mem::take(&mut self.jumps);
        flow.join(jumps.exited);
        flow.join(jumps.returned);
        if flow.states().any(|state| !state.traps.is_empty()) {
            let mut last = None;
            flow.states()
                .for_each(|state| merge(&mut last, Some(state.clone())));
            for (trap, last) in last
                .iter()
                .flat_map(|last| last.traps.iter().map(move |trap| (trap, last)))
            {
                self.run_text(trap, last.clone());
            }
        }
        self.jumps = outer;
        self.hidden.truncate(hidden);
        if flow.is_reached() {
            flow.in_state(state)
        } else {
            Flow::probably_ok(state.clone())
        }
    }

    /// Walks with standard output going to `output`, and returns what came.
    pub fn capture<T>(&mut self, is_used: bool, walk: impl FnOnce(&mut Self) -> T) -> (T, Lines) {
        let fresh = is_used.then(|| Output::new(self.open_branches()));
        let outer = mem::replace(&mut self.output, fresh);
        let result = walk(self);
        (
            result,
            mem::replace(&mut self.output, outer).map_or_else(Lines::unknown, Output::finish),
        )
    }

    pub fn print(&mut self, lines: Lines) {
        let doubt = self.open_branches();
        if let Some(output) = &mut self.output {
            output.push(lines, doubt);
        }
    }

    /// Standard input, and how much of it has been read.
    pub fn open_input(&mut self) -> (&Lines, &mut usize) {
        if let Input::File(path) = &self.input {
            self.input = Input::new(
                self.view
                    .contents(path)
                    .map_or_else(|_| Lines::unknown(), Lines::exact),
            );
        }
        let Input::Lines { lines, taken } = &mut self.input else {
            unreachable!("the file was read above")
        };
        (lines, taken)
    }

    pub fn take_input(&mut self) -> Lines {
        let (lines, taken) = self.open_input();
        streams::take_all(lines, taken)
    }

    /// Walks with effects put down to the text at `span`.
    pub fn at<T>(&mut self, span: &Span, walk: impl FnOnce(&mut Self) -> T) -> T {
        let origin = match &self.source {
            None => Origin {
                span: span.clone(),
                ..Origin::default()
            },
            Some(source) => Origin {
                inner: Some((Rc::clone(source), span.clone())),
                ..self.origin.clone()
            },
        };
        let outer = mem::replace(&mut self.origin, origin);
        let result = walk(self);
        self.origin = outer;
        result
    }

    pub fn record(&mut self, action: Action) {
        let origin = Origin {
            is_conditional: self.open_branches() > 0,
            ..self.origin.clone()
        };
        self.effects.push(Effect { action, origin });
    }
}
