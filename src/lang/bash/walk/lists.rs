//! Lists, `&&` and `||`, and pipelines.

use std::mem;

use super::flow::{Flow, merge};
use super::state::State;
use super::walker::Walker;
use crate::lang::bash::syntax::{Chain, Command, CommandKind, Joint, List, Pipeline};
use crate::machine::{Input, Walk};
use crate::programs;

impl Walker<'_> {
    pub fn list(&mut self, list: &List, state: State) -> Flow {
        let mut flow = Flow::ok(state);
        for chain in list {
            let Some(state) = flow.next() else {
                return Flow::default();
            };
            flow = if chain.background {
                self.subshell(&state, |walker, state| walker.chain(chain, state));
                Flow::ok(state)
            } else {
                self.chain(chain, state)
            };
            let ends_on_failure = flow
                .ok
                .as_ref()
                .is_some_and(|state| state.options.exit_on_error);
            if ends_on_failure
                && chain.rest.is_empty()
                && !std::ptr::eq(chain, &list[list.len() - 1])
            {
                flow.failed = None;
            }
        }
        flow
    }

    fn chain(&mut self, chain: &Chain, state: State) -> Flow {
        let position = self.machine.recorder.effects.len();
        let outer_fallback = self.machine.recorder.fallback_for;
        let mut flow = self.pipeline(&chain.first, state);
        // Once one link may be skipped, so may all that follow.
        let mut checkpoint = None;
        for (joint, pipeline) in &chain.rest {
            let start = if *joint == Joint::And {
                flow.ok.take()
            } else {
                self.machine.note_decision();
                self.machine.recorder.fallback_for = Some(position);
                flow.take_failure()
            };
            let Some(start) = start else { continue };
            if checkpoint.is_none() && (flow.ok.is_some() || flow.failed.is_some()) {
                checkpoint = Some(self.open_branch());
            }
            flow.join(self.pipeline(pipeline, start));
        }
        self.machine.recorder.fallback_for = outer_fallback;
        if let Some(checkpoint) = checkpoint {
            self.close_branch(checkpoint);
        }
        flow
    }

    fn pipeline(&mut self, pipeline: &Pipeline, state: State) -> Flow {
        let flow = match &pipeline.commands[..] {
            [only] => self.command(only, state),
            commands => self.pipe(commands, &state),
        };
        if pipeline.negated {
            flow.negated()
        } else {
            flow
        }
    }

    fn pipe(&mut self, commands: &[Command], state: &State) -> Flow {
        let Some((last, earlier)) = commands.split_last() else {
            return Flow::default();
        };
        // `git log | grep x | head` only shows text, so nobody needs to work that text out.
        let last_user = if self.machine.stdio().output_matters() {
            Some(earlier.len())
        } else {
            commands.iter().rposition(uses_input)
        };
        let mut outer_input = None;
        for (position, command) in earlier.iter().enumerate() {
            let is_used = last_user.is_some_and(|user| position < user);
            let (_, lines) = self.capture(is_used, |walker| {
                walker.subshell(state, |walker, state| walker.command(command, state))
            });
            outer_input.get_or_insert(mem::replace(
                &mut self.machine.streams.input,
                Input::new(lines),
            ));
        }
        // zsh runs the last command in the shell itself.
        let mut flow = if state.is_zsh() {
            self.command(last, state.clone())
        } else {
            self.subshell(state, |walker, state| walker.command(last, state))
        };
        if let Some(input) = outer_input {
            self.machine.streams.input = input;
        }
        // With `pipefail`, any part may fail the whole.
        merge(&mut flow.unlikely_failure, Some(state.clone()));
        flow
    }
}

fn uses_input(command: &Command) -> bool {
    let CommandKind::Simple(simple) = &command.kind else {
        return true;
    };
    let name = simple.words.first().and_then(|word| word.bare());
    !name.is_some_and(programs::only_shows_input)
        || command
            .redirects
            .iter()
            .any(|redirect| redirect.fd == Some(1))
}
