//! One command of any kind, and the compound commands that branch.

use std::rc::Rc;

use super::builtins;
use super::flow::{Flow, merge};
use super::frame::Frame;
use super::state::{Function, State};
use super::walker::Walker;
use crate::lang::bash::expand::{pattern_of, text_of};
use crate::lang::bash::scope::Scope;
use crate::lang::bash::syntax::{Arm, Command, CommandKind, List, Word};
use crate::machine::Walk;
use crate::path::pattern;

impl Walker<'_> {
    pub fn command(&mut self, command: &Command, state: State) -> Flow {
        self.at(&command.span, |walker| match &command.kind {
            CommandKind::Simple(simple) => walker.each_reading(state, |walker, state| {
                walker.simple(simple, &command.redirects, state)
            }),
            kind if command.redirects.is_empty() => {
                walker.step(|walker| walker.compound(kind, state))
            }
            kind => walker.each_reading(state, |walker, state| {
                walker.redirected(&command.redirects, state, |walker, state| {
                    walker.compound(kind, state)
                })
            }),
        })
    }

    fn compound(&mut self, kind: &CommandKind, mut state: State) -> Flow {
        match kind {
            CommandKind::Simple(simple) => self.simple(simple, &[], state),
            CommandKind::Group(list) => self.list(list, state),
            CommandKind::Subshell(list) => {
                self.subshell(&state, |walker, state| walker.list(list, state))
            }
            CommandKind::If {
                branches,
                otherwise,
            } => self.conditional(branches, otherwise.as_ref(), state),
            CommandKind::Case { subject, arms } => {
                self.each_reading(state, |walker, state| walker.case(subject, arms, state))
            }
            CommandKind::While {
                until,
                condition,
                body,
            } => self.while_loop(state, body, |walker, state| {
                let flow = walker.list(condition, state);
                if *until { flow.negated() } else { flow }
            }),
            CommandKind::For { names, words, body } => self.each_reading(state, |walker, state| {
                walker.for_loop(names, words.as_deref(), body, state)
            }),
            CommandKind::Repeat { count, body } => {
                self.each_reading(state, |walker, state| walker.repeat(count, body, state))
            }
            CommandKind::Always { body, afterwards } => self.always(body, afterwards, state),
            CommandKind::ArithmeticFor { header, body } => {
                self.while_loop(state, body, |walker, state| {
                    walker.arithmetic(header, state)
                })
            }
            CommandKind::Arithmetic(expression) => self.arithmetic(expression, state),
            CommandKind::Test(words) => self.each_reading(state, |walker, state| {
                walker.machine.note_decision();
                builtins::double_brackets(Frame::new(walker, state), words)
            }),
            CommandKind::Function { name, body } => {
                let function = Function {
                    body: Rc::clone(body),
                    source: self.machine.recorder.source.clone(),
                };
                Rc::make_mut(&mut state.functions).insert(name.clone(), function);
                Flow::ok(state)
            }
        }
    }

    /// If `body` jumps away, `afterwards` still runs, and is judged in the state before it.
    fn always(&mut self, body: &List, afterwards: &List, state: State) -> Flow {
        if let Some(state) = self.list(body, state.clone()).next() {
            return self.list(afterwards, state);
        }
        self.list(afterwards, state);
        Flow::default()
    }

    fn arithmetic(&mut self, expression: &Word, state: State) -> Flow {
        self.each_reading(state, |walker, state| {
            let mut frame = Frame::new(walker, state);
            let expression = text_of(expression, &mut frame);
            frame.calculate(&expression);
            frame.walker.machine.note_decision();
            Flow::of(None, frame.state)
        })
    }

    fn conditional(
        &mut self,
        branches: &[(List, List)],
        otherwise: Option<&List>,
        state: State,
    ) -> Flow {
        let mut flow = Flow::default();
        let mut untaken = Some(state);
        let mut is_certain = true;
        for (condition, body) in branches {
            let Some(state) = untaken else { break };
            let mut answer = self.branch(is_certain, |walker| walker.list(condition, state));
            untaken = answer.take_failure();
            is_certain &= answer.ok.is_none() || untaken.is_none();
            self.machine.note_decision();
            if let Some(state) = answer.ok {
                flow.join(self.branch(is_certain, |walker| walker.list(body, state)));
            }
        }
        match (untaken, otherwise) {
            (Some(state), Some(body)) => {
                self.machine.note_decision();
                flow.join(self.branch(is_certain, |walker| walker.list(body, state)))
            }
            (untaken, _) => merge(&mut flow.ok, untaken),
        }
        flow
    }

    fn case(&mut self, subject: &Word, arms: &[Arm], state: State) -> Flow {
        let mut frame = Frame::new(self, state);
        let subject = text_of(subject, &mut frame);
        let mut flow = Flow::default();
        let mut is_certain = true;
        let mut falls_in = None;
        for arm in arms {
            let answers: Vec<_> = arm
                .patterns
                .iter()
                .map(|word| pattern::try_match(&pattern_of(word, &mut frame), &subject))
                .collect();
            let surely_matches = answers.contains(&Some(true));
            is_certain &= surely_matches || !answers.contains(&None);
            let mut start = falls_in.take();
            if answers.iter().any(|answer| *answer != Some(false)) {
                merge(&mut start, Some(frame.state.clone()));
            }
            let Some(start) = start else { continue };
            frame.walker.machine.note_decision();
            let ending = frame
                .walker
                .branch(is_certain, |walker| walker.list(&arm.body, start));
            if arm.goes_on {
                falls_in = ending.next();
                merge(&mut flow.ok, falls_in.clone());
                continue;
            }
            flow.join(ending);
            if surely_matches {
                return flow;
            }
        }
        merge(&mut flow.ok, Some(frame.state));
        flow
    }
}
