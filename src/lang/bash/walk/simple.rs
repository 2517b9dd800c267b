//! Simple commands: assignments, functions and programs.

use std::mem;

use super::builtins;
use super::flow::Flow;
use super::frame::Frame;
use super::state::{Function, State};
use super::walker::Walker;
use crate::lang::bash::expand::fields;
use crate::lang::bash::syntax::{Redirect, Redirection, Simple};
use crate::machine::{Binding, Call};
use crate::path::partial::base_name;
use crate::programs;

impl Walker<'_> {
    pub fn simple(&mut self, simple: &Simple, redirects: &[Redirect], state: State) -> Flow {
        let ignores_files = self.ignores_files(simple, redirects, &state);
        let mut frame = Frame::new(self, state);
        let argv = if ignores_files {
            // `ls */*/*` would cost much to expand, and change nothing.
            simple
                .words
                .iter()
                .flat_map(|word| fields(word, &mut frame))
                .map(|field| field.text)
                .collect()
        } else {
            frame.arguments(&simple.words)
        };
        let mut shadowed = Vec::new();
        for assignment in &simple.assignments {
            let value = frame.assigned_value(assignment);
            if argv.is_empty() {
                frame.state.set(&assignment.name, value);
            } else {
                shadowed.push((
                    assignment.name.clone(),
                    frame.state.env.binding(&assignment.name),
                ));
                frame.state.env.export(&assignment.name, value);
            }
        }
        let state = frame.state;
        let mut flow = self.redirected(redirects, state, |walker, state| match argv.first() {
            None => {
                // `$(< file)` is `$(cat file)`.
                let mut stdio = walker.machine.stdio();
                if stdio.output_matters()
                    && let [only] = redirects
                    && matches!(only.kind, Redirection::Read(_))
                {
                    let lines = stdio.input();
                    stdio.print(lines);
                }
                Flow::probably_ok(state)
            }
            Some(name) => match state.functions.get(name).cloned() {
                Some(function) => walker.call(&function, &argv, state),
                None => builtins::run_or_start(Frame::new(walker, state), &argv, &simple.declared),
            },
        });
        restore(&mut flow, shadowed);
        flow
    }

    /// Whether it makes no difference which files the command's wildcards match.
    fn ignores_files(&mut self, simple: &Simple, redirects: &[Redirect], state: &State) -> bool {
        let Some(name) = simple.words.first().and_then(|word| word.bare()) else {
            return false;
        };
        programs::only_looks(name)
            && !state.functions.contains_key(name)
            && !self.machine.purpose.watches_reads
            && !self.machine.stdio().output_matters()
            && redirects.iter().all(|redirect| redirect.fd != Some(1))
    }

    fn call(&mut self, function: &Function, argv: &[String], mut state: State) -> Flow {
        let first_local = self.shadowed.len();
        self.shadowed.push(("@".into(), state.env.binding("@")));
        state.set_parameters(&argv[1..]);
        let outer_source = mem::replace(&mut self.machine.recorder.source, function.source.clone());
        let mut flow = self.returnable(&argv[0], state, |walker, state| {
            walker.command(&function.body, state)
        });
        self.machine.recorder.source = outer_source;
        restore(&mut flow, self.shadowed.split_off(first_local));
        flow
    }

    /// Walks the body of a function or a script, which `return` leaves.
    ///
    /// A recursion whose end depends on an open branch is followed twice. One that cannot end runs
    /// into the limit.
    pub fn returnable(
        &mut self,
        name: &str,
        state: State,
        walk: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        let conditional_depth = self.machine.branches.conditional_depth;
        let mut earlier = self.machine.calls.iter().filter(|call| call.name == name);
        let may_have_left = self.jumps.returned.is_reached() || self.jumps.exited.is_reached();
        if let (Some(first), Some(_)) = (earlier.next(), earlier.next())
            && (may_have_left || conditional_depth > first.conditional_depth)
        {
            return Flow::probably_ok(state);
        }
        self.machine.calls.push(Call {
            name: name.to_owned(),
            conditional_depth,
        });
        let outer_returned = mem::take(&mut self.jumps.returned);
        let outer_loops = mem::take(&mut self.jumps.loops);
        let mut flow = walk(self, state);
        flow.join(mem::replace(&mut self.jumps.returned, outer_returned));
        self.jumps.loops = outer_loops;
        self.machine.calls.pop();
        flow
    }

    /// A program of its own, which cannot change the shell. `argv` is not empty.
    pub fn program(&mut self, argv: &[String], state: State) -> Flow {
        let decisions = self.machine.recorder.decisions;
        self.process(&state).exec(argv);
        // Such as a `grep` of the stash list, quiet or not.
        let tests_stash = self.machine.view.git.asked_about_stash.is_some()
            && self.machine.recorder.decisions > decisions;
        if self.machine.budget.is_exceeded() {
            Flow::default()
        } else if tests_stash || is_question(argv) {
            Flow::of(None, state)
        } else {
            Flow::probably_ok(state)
        }
    }
}

/// Whether the command is run for its exit status, so that failure is as likely as success.
fn is_question(argv: &[String]) -> bool {
    let is_quiet = |word: &String| {
        word == "--quiet"
            || (word.starts_with('-') && !word.starts_with("--") && word.contains('q'))
    };
    match base_name(&argv[0]) {
        "test" | "[" | "cmp" | "which" | "pgrep" => true,
        "grep" | "rg" | "diff" => argv.iter().any(is_quiet),
        "git" => {
            argv.iter()
                .any(|word| word == "diff" || word == "rev-parse")
                && argv.iter().any(is_quiet)
        }
        _ => false,
    }
}

fn restore(flow: &mut Flow, shadowed: Vec<(String, Binding)>) {
    for (name, binding) in shadowed.into_iter().rev() {
        for state in flow.states() {
            state.env.bind(&name, binding.clone());
        }
    }
}
