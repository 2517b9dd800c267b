//! One shell process: the machine that it runs on, and the jumps and locals that are under way.

use std::collections::BTreeSet;
use std::mem;
use std::rc::Rc;

use super::flow::{Flow, merge};
use super::state::State;
use crate::limits::{self, Exceeded};
use crate::machine::{Binding, Machine, Process, Reading, Runner, Walk};

pub struct Walker<'m> {
    pub machine: &'m mut Machine,
    runner: &'m dyn Runner,
    pub jumps: Jumps,
    /// What `local` has hidden, to be put back when its function returns.
    pub shadowed: Vec<(String, Binding)>,
    /// The names that `typeset -A` has declared.
    pub associative: BTreeSet<String>,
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

impl Walk for Walker<'_> {
    fn machine(&mut self) -> &mut Machine {
        self.machine
    }
}

impl<'m> Walker<'m> {
    pub fn new(process: &'m mut Process) -> Self {
        Self {
            machine: process.machine,
            runner: process.runner,
            jumps: Jumps::default(),
            shadowed: Vec::new(),
            associative: BTreeSet::new(),
        }
    }

    /// A child process of the shell in `state`.
    pub fn process(&mut self, state: &State) -> Process<'_> {
        Process {
            machine: self.machine,
            runner: self.runner,
            env: state.for_program(),
        }
    }

    /// Reads one command in each possible directory, and as often as its choices need.
    pub fn each_reading(
        &mut self,
        state: State,
        mut read: impl FnMut(&mut Self, State) -> Flow,
    ) -> Flow {
        let dirs = &state.env.cwd;
        if dirs.len() > limits::POSSIBILITIES {
            self.machine.budget.exceed(Exceeded::Branches);
        }
        let outer = self.machine.branches.reading;
        let is_certain = outer.count <= 1 && dirs.len() == 1;
        let mut flow = Flow::default();
        for dir in dirs.iter() {
            let mut state = state.clone();
            if dirs.len() > 1 {
                state.env.cwd = Rc::new(vec![dir.clone()]);
            }
            let mut reading = Reading { index: 0, count: 1 };
            while reading.index < reading.count && !self.machine.budget.is_exceeded() {
                self.machine.branches.reading = reading;
                flow.join(self.branch(is_certain, |walker| {
                    walker.step(|walker| read(walker, state.clone()))
                }));
                reading.count = self.machine.branches.reading.count;
                reading.index += 1;
            }
        }
        self.machine.branches.reading = outer;
        flow
    }

    /// Walks code whose changes to variables and directory end with it.
    pub fn subshell(&mut self, state: &State, walk: impl FnOnce(&mut Self, State) -> Flow) -> Flow {
        let outer_jumps = mem::take(&mut self.jumps);
        let outer_locals = self.shadowed.len();
        let mut inner = state.clone();
        inner.traps = Rc::default();
        let mut flow = walk(self, inner);
        let jumps = mem::take(&mut self.jumps);
        flow.join(jumps.exited);
        flow.join(jumps.returned);
        self.run_traps(&mut flow);
        self.jumps = outer_jumps;
        self.shadowed.truncate(outer_locals);
        if flow.is_reached() {
            flow.in_state(state)
        } else {
            Flow::probably_ok(state.clone())
        }
    }

    /// Walks the traps of a shell that has ended as `flow` says.
    fn run_traps(&mut self, flow: &mut Flow) {
        if flow.states().all(|state| state.traps.is_empty()) {
            return;
        }
        let mut last = None;
        for state in flow.states() {
            merge(&mut last, Some(state.clone()));
        }
        let Some(last) = last else { return };
        for trap in last.traps.iter() {
            self.run_text(trap, last.clone());
        }
    }
}
