//! The commands that change the shell itself.
//!
//! Each takes the [`Frame`] in which its words were expanded, changes its state, and returns how it
//! may end. A name that is no builtin starts a program.

mod control;
mod directory;
mod input;
mod test;
mod variables;
mod zsh;

pub use test::double_brackets;

use super::flow::Flow;
use super::frame::Frame;
use crate::lang::bash::syntax::Assignment;
use crate::machine::{Lines, Value, Walk};
use crate::programs;
use crate::programs::options::{Style, scan_with};

/// Runs a builtin, or else starts a program. `declared` are the assignments that follow `export`
/// and its kin.
pub fn run_or_start(frame: Frame, argv: &[String], declared: &[Assignment]) -> Flow {
    if frame.state.is_zsh() && !argv.is_empty() {
        return zsh::run(frame, argv, declared, run_common);
    }
    run_common(frame, argv, declared)
}

fn run_common(mut frame: Frame, argv: &[String], declared: &[Assignment]) -> Flow {
    let Some((name, args)) = argv.split_first() else {
        return Flow::ok(frame.state);
    };
    match name.as_str() {
        "cd" | "chdir" => directory::cd(frame, args),
        "pushd" => directory::pushd(frame, args),
        "popd" => directory::popd(frame),
        "pwd" => {
            let dir = frame.state.env.dir();
            let path = if args.iter().any(|arg| arg == "-P") {
                &dir.physical
            } else {
                &dir.logical
            };
            let line = Lines::exact([path, "\n"].concat());
            frame.stdio().print(line);
            Flow::ok(frame.state)
        }
        "declare" | "export" | "local" | "readonly" | "typeset" => {
            variables::declare(frame, argv, declared)
        }
        "unset" => variables::unset(frame, args),
        "set" => variables::set(frame, args),
        "shopt" => variables::shopt(frame, args),
        "shift" => variables::shift(frame, args),
        "let" | "getopts" => variables::forget(frame, argv),
        "printf" if args.len() > 1 && args[0] == "-v" => {
            frame
                .state
                .set(&args[1], Value::Text(programs::format(&args[2..]).into()));
            Flow::ok(frame.state)
        }
        "read" => input::read(frame, argv),
        "mapfile" | "readarray" => input::mapfile(frame, argv),
        "test" | "[" => test::single_brackets(frame, argv),
        "eval" => frame.walker.run_text(&args.join(" "), frame.state),
        "source" | "." => control::source(frame, args),
        "trap" => control::trap(frame, args),
        "builtin" | "command" | "exec" => prefix(frame, argv),
        "noglob" | "nocorrect" | "-" if frame.state.is_zsh() => prefix(frame, argv),
        "exit" | "return" | "break" | "continue" => control::jump(frame, name, args.first()),
        "true" | ":" => Flow::ok(frame.state),
        "false" => Flow::failed(frame.state),
        "type" | "hash" => Flow::of(None, frame.state),
        "alias" | "bg" | "bind" | "caller" | "compgen" | "complete" | "dirs" | "disown"
        | "emulate" | "fg" | "help" | "history" | "jobs" | "setopt" | "times" | "ulimit"
        | "umask" | "unalias" | "unsetopt" | "wait" => Flow::probably_ok(frame.state),
        _ => frame.walker.program(argv, frame.state),
    }
}

/// `builtin`, `command` and `exec`, which all pass over functions.
fn prefix(frame: Frame, argv: &[String]) -> Flow {
    let args = scan_with(&argv[1..], &["-v,-V -a="], Style::LAUNCHER);
    let mut command = args.command(0);
    if args.has("-v") {
        command.insert(0, "which".into());
    }
    let Frame { walker, state, .. } = frame;
    let flow = walker.step(|walker| run_or_start(Frame::new(walker, state), &command, &[]));
    if argv[0] != "exec" || command.is_empty() {
        return flow;
    }
    walker.jumps.exited.join(flow);
    Flow::default()
}
