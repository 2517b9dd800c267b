//! Code inside code: `eval`, `sh -c`, and shell scripts.

use std::io::ErrorKind;
use std::rc::Rc;

use super::flow::Flow;
use super::frame::Frame;
use super::state::State;
use super::walker::Walker;
use crate::effect::{Report, Span};
use crate::lang::bash::{self, Parsed, Problem, Scope, Value};
use crate::limits::{self, Exceeded};
use crate::machine::{Host, Script};
use crate::path::partial::{UNKNOWN, is_known};
use crate::programs;

impl Walker<'_> {
    /// Walks the call's own command, and returns where its heredoc bodies are.
    pub fn command_line(&mut self, text: &str, state: State) -> Vec<Span> {
        let parsed = bash::parse(text);
        self.origin.span = 0..text.len();
        self.subshell(&state, |walker, state| {
            walker.parsed(text, &parsed, true, state)
        });
        parsed.heredoc_bodies
    }

    /// Walks `text` in the present shell.
    pub fn run_text(&mut self, text: &str, state: State) -> Flow {
        self.run_source(text.into(), true, state)
    }

    pub fn child_shell(&mut self, script: Script, args: &[String], parent: &State) {
        let mut state = parent.for_child();
        if let Some((name, args)) = args.split_first() {
            state.set("0", Value::Text(name.as_str().into()));
            state.set("@", Value::list(args.iter().map(String::as_str)));
        }
        self.subshell(&state, |walker, state| match script {
            Script::Text(text) => walker.run_text(text, state),
            Script::File(path) => walker.run_file(path, args.get(1..).unwrap_or_default(), state),
        });
    }

    /// Walks a script file in the present shell. One that cannot be followed counts as an unknown program.
    pub fn run_file(&mut self, path: &str, args: &[String], state: State) -> Flow {
        let resolved = self.resolve(&state, path, true);
        let is_fresh = self.view.is_fresh(&resolved);
        if let Some(text) = self
            .read_script(&state, path)
            .filter(|_| !self.abandoned.contains(&resolved))
        {
            let outer_limit = self.step_limit;
            if !is_fresh {
                self.step_limit = outer_limit.min(self.steps + limits::SCRIPT_STEPS);
            }
            let mut inner = state.clone();
            inner.set("BASH_SOURCE", Value::Text(path.into()));
            let mut flow = self.returnable(&resolved, inner, |walker, state| {
                walker.run_source(text, is_fresh, state)
            });
            flow.states()
                .for_each(|after| after.bind("BASH_SOURCE", state.binding("BASH_SOURCE")));
            self.step_limit = outer_limit;
            let is_too_long = matches!(self.exceeded, Some(Exceeded::Steps | Exceeded::Branches));
            if is_fresh || !is_too_long || self.steps > outer_limit {
                return flow;
            }
            self.exceeded = None;
            self.abandoned.push(resolved);
        }
        let mut frame = Frame::new(self, state);
        programs::describe_unknown(&mut frame, &[&[path.to_owned()], args].concat());
        frame.state.options.unset_is_unknown = true;
        Flow::probably_ok(frame.state)
    }

    pub fn read_script(&mut self, state: &State, path: &str) -> Option<Rc<str>> {
        let resolved = self.resolve(state, path, true);
        if matches!(resolved.as_str(), "/dev/stdin" | "/dev/fd/0" | "/dev/null") {
            return Frame::new(self, state.clone()).contents(path);
        }
        let text = self.view.contents(&resolved);
        if text
            .as_ref()
            .is_err_and(|error| error.kind() == ErrorKind::InvalidInput)
        {
            self.exceed(Exceeded::NotAFile(path.to_owned()));
        }
        text.ok()
    }

    fn run_source(&mut self, text: Rc<str>, is_agents: bool, mut state: State) -> Flow {
        if !Frame::new(self, state.clone()).spend(text.len()) {
            return Flow::default();
        }
        // Unknown code may set any variable.
        state.options.unset_is_unknown |=
            !is_known(&text) && text.lines().any(|line| line.starts_with(UNKNOWN));
        let parsed = bash::parse(&text);
        let outer = self.source.replace(Rc::clone(&text));
        let flow = self.step(|walker| walker.parsed(&text, &parsed, is_agents, state));
        self.source = outer;
        flow
    }

    /// Only text that the agent wrote can be sent back to it for rewriting.
    fn parsed(&mut self, text: &str, parsed: &Parsed, is_agents: bool, state: State) -> Flow {
        match parsed.problem {
            None => return self.list(&parsed.list, state),
            Some(Problem::TooDeep) => self.exceed(Exceeded::Nesting),
            Some(Problem::TooManyCommands) => self.exceed(Exceeded::Steps),
            Some(Problem::Syntax { .. }) => {}
        }
        let state = self
            .list(&parsed.list, state.clone())
            .next()
            .unwrap_or(state);
        self.each_reading(state, |walker, state| {
            let mut frame = Frame::new(walker, state);
            frame.report(Report::UnseenCode);
            if let Some(Problem::Syntax { expected, at }) =
                parsed.problem.as_ref().filter(|_| is_agents)
            {
                let line = 1 + text[..*at].matches('\n').count();
                frame.mention_paths(text, &format!("expected {expected} on line {line}").into());
            }
            Flow::probably_ok(frame.state)
        })
    }
}
