//! Whole texts: the call's command, `eval`, `sh -c`, and shell scripts.

use std::rc::Rc;

use super::flow::Flow;
use super::frame::Frame;
use super::state::State;
use super::walker::Walker;
use crate::effect::{Report, Span};
use crate::lang::bash::parse::{Parsed, Problem, parse};
use crate::lang::bash::syntax::Dialect;
use crate::limits::Exceeded;
use crate::machine::{Process, Script, Value, Walk};
use crate::path::partial::{is_known, starts_unknown};
use crate::programs;

/// Walks the call's own command, and returns where its heredoc bodies are.
pub fn run_command(process: &mut Process, dialect: Dialect, text: &str) -> Vec<Span> {
    let parsed = parse(text, dialect);
    let state = State::new(&process.env, dialect);
    Walker::new(process).at(&(0..text.len()), |walker| {
        walker.subshell(&state, |walker, state| {
            walker.parsed(text, &parsed, true, state)
        })
    });
    parsed.heredoc_bodies
}

/// Walks `script` in a new shell. `args` starts with `$0`.
pub fn run_script(process: &mut Process, dialect: Dialect, script: Script, args: &[String]) {
    let mut state = State::new(&process.env, dialect);
    if let Some((name, args)) = args.split_first() {
        state.set("0", Value::Text(name.as_str().into()));
        state.set_parameters(args);
    }
    Walker::new(process).subshell(&state, |walker, state| match script {
        Script::Text(text) => walker.run_text(text, state),
        Script::File(path) => walker.run_file(path, args.get(1..).unwrap_or_default(), state),
    });
    process.machine.streams.is_output_described = true;
}

impl Walker<'_> {
    /// Walks `text` in the present shell.
    pub fn run_text(&mut self, text: &str, state: State) -> Flow {
        self.run_source(text.into(), true, state)
    }

    /// Walks a script file in the present shell. One that cannot be followed counts as an unknown
    /// program.
    pub fn run_file(&mut self, path: &str, args: &[String], mut state: State) -> Flow {
        if let Some(flow) = self.follow_file(path, &state) {
            return flow;
        }
        let argv = [&[path.to_owned()], args].concat();
        programs::describe_unknown(&mut self.process(&state), &argv);
        state.env.unset_is_unknown = true;
        Flow::probably_ok(state)
    }

    fn follow_file(&mut self, path: &str, state: &State) -> Option<Flow> {
        let text = self.process(state).read_script(path)?;
        let resolved = self.machine.files(&state.env).resolve(path);
        let is_by_agent = self.machine.view.is_written_by_command(&resolved);
        let mut inner = state.clone();
        let own_name = if state.is_zsh() { "0" } else { "BASH_SOURCE" };
        inner.set(own_name, Value::Text(path.into()));
        let mut flow = self.script(&resolved, |walker| {
            walker.returnable(&resolved, inner, |walker, state| {
                walker.run_source(text, is_by_agent, state)
            })
        })?;
        for after in flow.states() {
            after.env.bind(own_name, state.env.binding(own_name));
        }
        Some(flow)
    }

    fn run_source(&mut self, text: Rc<str>, is_by_agent: bool, mut state: State) -> Flow {
        if !self.machine.budget.spend(text.len()) {
            return Flow::default();
        }
        // Unknown code may set any variable.
        state.env.unset_is_unknown |= !is_known(&text) && text.lines().any(starts_unknown);
        let parsed = parse(&text, state.options.dialect);
        let outer = self.machine.recorder.source.replace(Rc::clone(&text));
        let flow = self.step(|walker| walker.parsed(&text, &parsed, is_by_agent, state));
        self.machine.recorder.source = outer;
        flow
    }

    /// After a syntax error, the paths in the text are reported only if the agent wrote it, since
    /// only then can the agent correct it.
    fn parsed(&mut self, text: &str, parsed: &Parsed, is_by_agent: bool, state: State) -> Flow {
        match parsed.problem {
            None => return self.list(&parsed.list, state),
            Some(Problem::TooDeep) => self.machine.budget.exceed(Exceeded::Nesting),
            Some(Problem::TooManyCommands) => self.machine.budget.exceed(Exceeded::Steps),
            Some(Problem::Syntax { .. }) => {}
        }
        let state = self
            .list(&parsed.list, state.clone())
            .next()
            .unwrap_or(state);
        self.each_reading(state, |walker, state| {
            let mut frame = Frame::new(walker, state);
            frame.effects().report(Report::UnseenCode);
            if is_by_agent && let Some(Problem::Syntax { expected, at }) = parsed.problem {
                let line = 1 + text[..at].matches('\n').count();
                frame.mention_paths(text, &format!("expected {expected} on line {line}").into());
            }
            Flow::probably_ok(frame.state)
        })
    }
}
