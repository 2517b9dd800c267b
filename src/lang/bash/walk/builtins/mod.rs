//! The commands that change the shell itself.

mod control;
mod directory;
mod input;
mod test;
mod variables;

pub use test::double_brackets;

use super::flow::Flow;
use super::frame::Frame;
use crate::lang::bash::Value;
use crate::lang::bash::syntax::Assignment;
use crate::machine::{Host, Lines};
use crate::programs;

/// Runs a builtin, or else starts a program. `declared` are the assignments that follow `export` and its kin.
pub fn run_or_start(mut frame: Frame, argv: &[String], declared: &[Assignment]) -> Flow {
    let Some((name, args)) = argv.split_first() else {
        return Flow::ok(frame.state);
    };
    match name.as_str() {
        "cd" | "chdir" => directory::cd(frame, args),
        "pushd" => directory::pushd(frame, args),
        "popd" => directory::popd(frame),
        "pwd" => {
            let dir = frame.state.dir();
            let path = if args.iter().any(|arg| arg == "-P") {
                &dir.physical
            } else {
                &dir.logical
            };
            frame.print(Lines::exact([path, "\n"].concat()));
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
        "builtin" | "command" | "exec" => control::prefix(frame, argv),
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
