//! The builtins that run other code, or jump.

use std::rc::Rc;

use crate::effect::Access;
use crate::lang::bash::scope::Scope;
use crate::lang::bash::walk::flow::{Flow, merge};
use crate::lang::bash::walk::frame::Frame;
use crate::machine::Value;
use crate::path::partial::dir_name;

pub fn source(mut frame: Frame, args: &[String]) -> Flow {
    let Some((path, args)) = args.split_first() else {
        return Flow::failed(frame.state);
    };
    frame.effects().access(Access::Read, path);
    if path.ends_with("bin/activate") {
        let environment = frame.files().resolve(dir_name(dir_name(path)));
        // The script may not exist yet, so what it does is done here.
        let old_path = frame.get("PATH").text().unwrap_or_default();
        let env = &mut frame.state.env;
        env.export(
            "PATH",
            Value::Text(format!("{environment}/bin:{old_path}").into()),
        );
        env.export("VIRTUAL_ENV", Value::Text(environment.into()));
    }
    let parameters = frame.state.env.binding("@");
    if !args.is_empty() {
        frame.state.set_parameters(args);
    }
    let mut flow = frame.walker.run_file(path, args, frame.state);
    if !args.is_empty() {
        for state in flow.states() {
            state.env.bind("@", parameters.clone());
        }
    }
    // The status of its last line is ignored, so that `make` in `source env && make` is walked.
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

pub fn jump(frame: Frame, name: &str, argument: Option<&String>) -> Flow {
    let number = argument.and_then(|number| number.parse::<usize>().ok());
    let Frame { walker, state, .. } = frame;
    match name {
        "exit" => walker
            .jumps
            .exited
            .join(Flow::of(number.map(|code| code == 0), state)),
        "return" if !walker.machine.calls.is_empty() => walker
            .jumps
            .returned
            .join(Flow::of(number.map(|code| code == 0), state)),
        "return" => return Flow::failed(state),
        _ => {
            let level = walker.jumps.loops.len().saturating_sub(number.unwrap_or(1));
            let Some(target) = walker.jumps.loops.get_mut(level) else {
                return Flow::ok(state);
            };
            let waiting = if name == "break" {
                &mut target.broke
            } else {
                &mut target.continued
            };
            merge(waiting, Some(state));
        }
    }
    Flow::default()
}
