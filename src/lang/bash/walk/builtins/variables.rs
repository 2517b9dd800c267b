//! The builtins that set variables, positional parameters and options.

use std::rc::Rc;

use crate::lang::bash::scope::Scope;
use crate::lang::bash::syntax::Assignment;
use crate::lang::bash::walk::flow::Flow;
use crate::lang::bash::walk::frame::Frame;
use crate::lang::bash::walk::state::State;
use crate::machine::{Binding, Value};
use crate::path::partial::starts_unknown;
use crate::programs::options::scan;

pub fn declare(mut frame: Frame, argv: &[String], assignments: &[Assignment]) -> Flow {
    let args = scan(argv, "-x -g -n -i -A -f,-F,-p");
    if args.has("-A") {
        let names = assignments
            .iter()
            .map(|assignment| assignment.name.as_str());
        frame.walker.associative.extend(
            names
                .chain(args.operands.iter().copied())
                .map(str::to_owned),
        );
    }
    let exports = (argv[0] == "export" && !args.has("-n")) || args.has("-x");
    let is_local = !frame.walker.machine.calls.is_empty()
        && !matches!(argv[0].as_str(), "export" | "readonly")
        && !args.has("-g");
    let mut values: Vec<(&str, Option<Value>)> = Vec::new();
    for assignment in assignments {
        values.push((&assignment.name, Some(frame.assigned_value(assignment))));
    }
    // Quoted or computed ones, such as `export "$name=$value"`.
    let variables = if args.has("-f") {
        &[]
    } else {
        &args.operands[..]
    };
    for operand in variables {
        frame.state.env.unset_is_unknown |= starts_unknown(operand);
        values.push(
            operand
                .split_once('=')
                .map_or((operand, None), |(name, text)| {
                    (name, Some(Value::Text(text.into())))
                }),
        );
    }
    for (name, value) in values {
        let old = frame.state.env.binding(name);
        let values: Rc<[Value]> = match value {
            Some(_) if args.has("-i") => [Value::unknown()].into(),
            // A reference is taken as a copy.
            Some(Value::Text(other)) if args.has("-n") && argv[0] != "export" => {
                frame.state.env.binding(&other).values
            }
            Some(value) => [value].into(),
            None if is_local => [Value::Unset].into(),
            None => Rc::clone(&old.values),
        };
        frame.state.env.bind(
            name,
            Binding {
                values,
                exported: exports || old.exported || frame.state.options.export_all,
            },
        );
        if is_local {
            frame.walker.shadowed.push((name.to_owned(), old));
        }
    }
    Flow::ok(frame.state)
}

pub fn unset(mut frame: Frame, args: &[String]) -> Flow {
    for name in args.iter().filter(|arg| !arg.starts_with('-')) {
        if args[0] == "-f" {
            Rc::make_mut(&mut frame.state.functions).remove(name);
        } else {
            frame.state.set(name, Value::Unset);
        }
    }
    Flow::ok(frame.state)
}

pub fn set(mut frame: Frame, args: &[String]) -> Flow {
    let mut rest = args;
    while let [word, after @ ..] = rest
        && word != "--"
        && word.starts_with(['-', '+'])
    {
        rest = after;
        let is_on = word.starts_with('-');
        word[1..]
            .matches(char::is_alphabetic)
            .for_each(|letter| switch(&mut frame.state, letter, is_on));
        if let ([name, after @ ..], true) = (rest, word.ends_with('o')) {
            switch(&mut frame.state, name, is_on);
            rest = after;
        }
    }
    if let Some(first) = rest.first() {
        frame
            .state
            .set_parameters(&rest[usize::from(first == "--")..]);
    }
    Flow::ok(frame.state)
}

pub fn shopt(mut frame: Frame, args: &[String]) -> Flow {
    if let [mode, names @ ..] = args
        && matches!(mode.as_str(), "-s" | "-u")
    {
        names
            .iter()
            .for_each(|name| switch(&mut frame.state, name, mode == "-s"));
    }
    Flow::probably_ok(frame.state)
}

/// zsh ignores case and underscores in an option's name, and takes `no` in front for its opposite.
pub fn switch(state: &mut State, name: &str, is_on: bool) {
    let plain = if name.len() > 1 {
        name.to_lowercase().replace('_', "")
    } else {
        name.to_owned()
    };
    let (name, is_on) = match plain.strip_prefix("no") {
        Some(opposite) => (opposite, !is_on),
        None => (plain.as_str(), is_on),
    };
    let options = &mut state.options;
    match name {
        "e" | "errexit" => options.exit_on_error = is_on,
        "a" | "allexport" => options.export_all = is_on,
        "u" => state.env.unset_is_unknown |= is_on,
        "unset" => state.env.unset_is_unknown |= !is_on,
        "shwordsplit" => options.splits_parameters = is_on,
        "dotglob" | "globdots" => options.dot_glob = is_on,
        "nullglob" => options.null_glob = is_on,
        "globstar" => options.glob_star = is_on,
        _ => {}
    }
}

pub fn shift(mut frame: Frame, args: &[String]) -> Flow {
    let parameters = frame.get("@").elements();
    let count = match args.first().map(|count| count.parse()) {
        None => 1,
        Some(Ok(count)) => count,
        // As after `getopts`: `shift $((OPTIND - 1))`.
        Some(Err(_))
            if parameters
                .first()
                .is_none_or(|first| !first.starts_with('-')) =>
        {
            0
        }
        Some(Err(_)) => 1 + frame.choose(parameters.len()),
    };
    let Some(rest) = parameters.get(count..) else {
        return Flow::failed(frame.state);
    };
    frame.state.set("@", Value::list(rest.iter().cloned()));
    Flow::ok(frame.state)
}

/// `let` and `getopts`, whose results are not worked out.
pub fn forget(mut frame: Frame, argv: &[String]) -> Flow {
    if argv[0] == "let" {
        frame.calculate(&argv[1..].join(" "));
        return Flow::probably_ok(frame.state);
    }
    let parameters = frame.get("@").elements();
    if let Some(name) = argv.get(2) {
        frame.state.set(name, Value::unknown());
    }
    if parameters
        .first()
        .is_none_or(|first| !first.starts_with('-') && !starts_unknown(first))
    {
        return Flow::failed(frame.state);
    }
    let values = parameters.into_iter().map(Value::Text).collect();
    frame.state.env.bind(
        "OPTARG",
        Binding {
            values,
            exported: false,
        },
    );
    Flow::of(None, frame.state)
}
