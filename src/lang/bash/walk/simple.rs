//! Simple commands: assignments, functions and programs.

use std::mem;

use super::binding::Binding;
use super::builtins;
use super::flow::Flow;
use super::frame::Frame;
use super::state::{Function, State};
use super::walker::Walker;
use crate::effect::Action;
use crate::lang::bash::syntax::{Redirect, Redirection, Simple};
use crate::lang::bash::{self, Value};
use crate::machine::{FileKind, Host, Lines, Script};
use crate::path::partial::{UNKNOWN, base_name, is_known, join};
use crate::{programs, text};

/// The words of a command that are kept with its [`Action::Start`]: enough for a subcommand and its options.
const KEPT_WORDS: usize = 8;

impl Walker<'_> {
    pub fn simple(&mut self, simple: &Simple, redirects: &[Redirect], state: State) -> Flow {
        let is_only_shown =
            self.output.is_none() && redirects.iter().all(|redirect| redirect.fd != Some(1));
        let name = simple
            .words
            .first()
            .and_then(|word| word.bare())
            .filter(|name| !state.functions.contains_key(*name));
        let ignores_files =
            is_only_shown && !self.options.watches_reads && name.is_some_and(programs::only_looks);
        let mut frame = Frame::new(self, state);
        let argv = if ignores_files {
            // `ls */*/*` would cost much to expand, and change nothing.
            simple
                .words
                .iter()
                .flat_map(|word| bash::fields(word, &mut frame))
                .map(|field| field.text)
                .collect()
        } else {
            frame.arguments(&simple.words)
        };
        let mut hidden = Vec::new();
        for assignment in &simple.assignments {
            let value = frame.assigned_value(assignment);
            if argv.is_empty() {
                frame.state.set(&assignment.name, value);
            } else {
                hidden.push((
                    assignment.name.clone(),
                    frame.state.binding(&assignment.name),
                ));
                frame.state.export(&assignment.name, value);
            }
        }
        let state = frame.state;
        let mut flow = self.redirected(redirects, state, |walker, state| match argv.first() {
            None => {
                // `$(< file)` is `$(cat file)`.
                if walker.output.is_some()
                    && matches!(
                        redirects,
                        [Redirect {
                            kind: Redirection::Read(_),
                            ..
                        }]
                    )
                {
                    let lines = walker.take_input();
                    walker.print(lines);
                }
                Flow::probably_ok(state)
            }
            Some(name) => match state.functions.get(name).cloned() {
                Some(function) => walker.call(&function, &argv, state),
                None => builtins::run_or_start(Frame::new(walker, state), &argv, &simple.declared),
            },
        });
        restore(&mut flow, hidden);
        flow
    }

    fn call(&mut self, function: &Function, argv: &[String], mut state: State) -> Flow {
        let first_local = self.hidden.len();
        self.hidden.push(("@".into(), state.binding("@")));
        state.set("@", Value::list(argv[1..].iter().map(String::as_str)));
        let outer_source = mem::replace(&mut self.source, function.source.clone());
        let mut flow = self.returnable(&argv[0], state, |walker, state| {
            walker.command(&function.body, state)
        });
        self.source = outer_source;
        restore(&mut flow, self.hidden.split_off(first_local));
        flow
    }

    /// Walks the body of a function or a script, which `return` leaves.
    ///
    /// A recursion that hangs on an open branch is followed twice. One that cannot end runs into the limit.
    pub fn returnable(
        &mut self,
        name: &str,
        state: State,
        walk: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        let mut earlier = self.calls.iter().filter(|(called, _)| called == name);
        let may_have_left = self.jumps.returned.is_reached() || self.jumps.exited.is_reached();
        if earlier
            .next()
            .is_some_and(|(_, doubt)| may_have_left || self.doubt > *doubt)
            && earlier.next().is_some()
        {
            return Flow::probably_ok(state);
        }
        self.calls.push((name.to_owned(), self.doubt));
        let outer = (
            mem::take(&mut self.jumps.returned),
            mem::take(&mut self.jumps.loops),
        );
        let mut flow = walk(self, state);
        flow.join(mem::take(&mut self.jumps.returned));
        (self.jumps.returned, self.jumps.loops) = outer;
        self.calls.pop();
        flow
    }

    /// A program of its own, which cannot change the shell.
    pub fn program(&mut self, argv: &[String], state: State) -> Flow {
        let Some(path) = argv.first() else {
            return Flow::ok(state);
        };
        self.step(|walker| {
            walker.record(Action::Start(
                argv.iter()
                    .take(KEPT_WORDS)
                    .map(|word| text::cut(word, 256).into())
                    .collect(),
            ));
            let table = walker.options.table;
            let mut frame = Frame::new(walker, state.clone());
            // `scripts/install` is not install(1).
            let is_installed = path
                .rsplit('/')
                .nth(1)
                .is_none_or(|folder| matches!(folder, "bin" | "sbin" | ".bin" | "gnubin"));
            let is_described = (is_installed && programs::describe(&mut frame, table, argv))
                || frame.run_script_file(argv)
                || (!is_installed && programs::describe(&mut frame, table, argv));
            if !is_described {
                programs::describe_unknown(&mut frame, argv);
            }
            if !frame.has_spoken {
                walker.print(Lines {
                    text: format!("{UNKNOWN}\n").into(),
                    exact: false,
                });
            }
            if is_question(argv) {
                Flow::of(None, state)
            } else {
                Flow::probably_ok(state)
            }
        })
    }
}

impl Frame<'_, '_> {
    /// Runs `argv[0]` as its first line says. Returns false if it is no script, or cannot be read.
    fn run_script_file(&mut self, argv: &[String]) -> bool {
        let Some(path) = self.find_program(&argv[0]) else {
            return false;
        };
        let Some(text) = self.walker.read_script(&self.state, &path) else {
            return false;
        };
        let first_line = text
            .strip_prefix("#!")
            .and_then(|rest| rest.lines().next())
            .unwrap_or("sh");
        let interpreter: Vec<String> = first_line.split_whitespace().map(str::to_owned).collect();
        let args = [std::slice::from_ref(&path), &argv[1..]].concat();
        match interpreter.first().map(|program| base_name(program)) {
            Some("sh" | "bash") | None => self.run_shell(Script::File(&path), &args),
            Some(_) => self.run(".", &[interpreter, args].concat()),
        }
        true
    }

    /// Only the folders that the command itself puts on PATH are searched: the rest hold installed programs.
    fn find_program(&mut self, name: &str) -> Option<String> {
        if name.contains('/') {
            return Some(name.to_owned());
        }
        let (path, inherited) = (
            self.variable("PATH")?,
            std::env::var("PATH").unwrap_or_default(),
        );
        let added = path.split(':').filter(|folder| {
            *path != inherited && !inherited.split(':').any(|known| known == *folder)
        });
        added
            .map(|folder| join(".", &join(folder, name)))
            .find(|file| is_known(file) && self.kind(file, true) == FileKind::File)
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

fn restore(flow: &mut Flow, hidden: Vec<(String, Binding)>) {
    for (name, binding) in hidden.into_iter().rev() {
        flow.states()
            .for_each(|state| state.bind(&name, binding.clone()));
    }
}
