//! The builtins that run other code, or jump.

use std::rc::Rc;

use crate::effect::Access;
use crate::lang::bash::Value;
use crate::lang::bash::walk::flow::{Flow, merge};
use crate::lang::bash::walk::frame::Frame;
use crate::machine::Host;
use crate::path::partial::dir_name;
use crate::programs::options::{Style, scan_with};

pub fn source(mut frame: Frame, args: &[String]) -> Flow {
    let Some((path, args)) = args.split_first() else {
        return Flow::failed(frame.state);
    };
    frame.access(Access::Read, path);
    if path.ends_with("bin/activate") {
        let environment = frame.resolve(dir_name(dir_name(path)));
        frame.set_variable("VIRTUAL_ENV", Some(&environment));
    }
    let parameters = frame.state.binding("@");
    if !args.is_empty() {
        frame
            .state
            .set("@", Value::list(args.iter().map(String::as_str)));
    }
    let mut flow = frame.walker.run_file(path, args, frame.state);
    flow.states()
        .filter(|_| !args.is_empty())
        .for_each(|state| state.bind("@", parameters.clone()));
    // What its last line gives is seldom the point, and `source env && make` must not lose `make`.
    flow.next().map(Flow::probably_ok).unwrap_or_default()
}

/// Traps are walked when their shell ends, with the variables that it has by then.
pub fn trap(mut frame: Frame, args: &[String]) -> Flow {
    let args = &args[usize::from(args.first().is_some_and(|first| first == "--"))..];
    match args {
        [action, signals @ ..]
            if action == "-" && signals.iter().any(|signal| signal == "EXIT") =>
        {
            frame.state.traps = Rc::default()
        }
        [action, _, ..] if !action.starts_with('-') => {
            Rc::make_mut(&mut frame.state.traps).push(action.as_str().into())
        }
        _ => {}
    }
    Flow::ok(frame.state)
}

/// `builtin`, `command` and `exec`, which all pass over functions.
pub fn prefix(frame: Frame, argv: &[String]) -> Flow {
    let args = scan_with(&argv[1..], &["-v,-V -a="], Style::LAUNCHER);
    let mut command = args.command(0);
    if args.has("-v") {
        command.insert(0, "which".into());
    }
    let Frame { walker, state, .. } = frame;
    let flow = walker.step(|walker| super::run_or_start(Frame::new(walker, state), &command, &[]));
    if argv[0] != "exec" || command.is_empty() {
        return flow;
    }
    walker.jumps.exited.join(flow);
    Flow::default()
}

pub fn jump(frame: Frame, name: &str, argument: Option<&String>) -> Flow {
    let number = argument.and_then(|number| number.parse::<usize>().ok());
    let Frame { walker, state, .. } = frame;
    match name {
        "exit" => walker
            .jumps
            .exited
            .join(Flow::of(number.map(|code| code == 0), state)),
        "return" if !walker.calls.is_empty() => walker
            .jumps
            .returned
            .join(Flow::of(number.map(|code| code == 0), state)),
        "return" => return Flow::failed(state),
        _ => {
            let level = walker.jumps.loops.len().saturating_sub(number.unwrap_or(1));
            let Some(target) = walker.jumps.loops.get_mut(level) else {
                return Flow::ok(state);
            };
            merge(
                if name == "break" {
                    &mut target.broke
                } else {
                    &mut target.continued
                },
                Some(state),
            );
        }
    }
    Flow::default()
}
