//! Redirects: the writes that the shell itself makes, and where a command's input and output go.

use std::mem;

use super::flow::Flow;
use super::frame::Frame;
use super::state::State;
use super::walker::Walker;
use crate::effect::Access;
use crate::lang::bash::expand::text_of;
use crate::lang::bash::syntax::{Redirect, Redirection, Word};
use crate::machine::{Input, Lines, Walk};
use crate::path::partial::is_known;

#[derive(Default)]
struct Redirected {
    input: Option<Input>,
    output: Option<Sink>,
}

enum Sink {
    Nowhere,
    /// `effect` is the position of the write among the effects.
    File {
        path: String,
        append: bool,
        effect: usize,
    },
}

impl Walker<'_> {
    pub fn redirected(
        &mut self,
        redirects: &[Redirect],
        state: State,
        walk: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        let mut streams = Redirected::default();
        let mut state = state;
        for redirect in redirects {
            state = self.at(&redirect.span, |walker| {
                let mut frame = Frame::new(walker, state);
                frame.redirect(redirect, &mut streams);
                frame.state
            });
        }
        let outer_input = streams
            .input
            .map(|input| mem::replace(&mut self.machine.streams.input, input));
        let flow = match streams.output {
            None => walk(self, state),
            Some(Sink::Nowhere) => self.capture(false, |walker| walk(walker, state)).0,
            Some(Sink::File {
                path,
                append,
                effect,
            }) => {
                let (flow, lines) = self.capture(true, |walker| walk(walker, state));
                self.machine.recorder.set_text(effect, lines.text.clone());
                self.machine.view.store(&path, lines.text, append);
                flow
            }
        };
        if let Some(input) = outer_input {
            self.machine.streams.input = input;
        }
        flow
    }
}

impl Frame<'_, '_> {
    fn redirect(&mut self, redirect: &Redirect, streams: &mut Redirected) {
        let input = match &redirect.kind {
            Redirection::Read(word) => {
                let path = self.file_name(word);
                self.effects().touch(Access::Read, &path, None);
                Input::File(self.effects().resolve(&path, true))
            }
            Redirection::HereString(word) => {
                Input::new(Lines::exact([&text_of(word, self), "\n"].concat()))
            }
            Redirection::Heredoc(body) => Input::new(Lines::exact(
                body.get().map_or("".into(), |body| text_of(body, self)),
            )),
            Redirection::Write(word) | Redirection::Append(word) | Redirection::Duplicate(word) => {
                let sink = self.open_for_writing(word, &redirect.kind);
                if redirect.fd == Some(1) {
                    streams.output = Some(sink);
                }
                return;
            }
        };
        // `read -u 3` is followed as if it read standard input.
        if redirect.fd == Some(0) || streams.input.is_none() {
            streams.input = Some(input);
        }
    }

    fn open_for_writing(&mut self, word: &Word, kind: &Redirection) -> Sink {
        let path = self.file_name(word);
        let is_descriptor =
            !is_known(&path) || path.chars().all(|c| c.is_ascii_digit() || c == '-');
        if matches!(kind, Redirection::Duplicate(_)) && is_descriptor {
            return Sink::Nowhere;
        }
        let append = matches!(kind, Redirection::Append(_));
        let effect = self.walker.machine.recorder.effects.len();
        match self.effects().touch(Access::Write, &path, None) {
            Some(path) => Sink::File {
                path,
                append,
                effect,
            },
            None => Sink::Nowhere,
        }
    }

    /// Bash gives up if the word comes to several names. zsh writes them all, so each gets its
    /// turn.
    fn file_name(&mut self, word: &Word) -> String {
        let mut names = self.arguments(std::slice::from_ref(word));
        if names.is_empty() {
            String::new()
        } else {
            names.swap_remove(self.walker.machine.branches.choose(names.len()))
        }
    }
}
