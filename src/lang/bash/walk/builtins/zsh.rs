//! The builtins that only zsh has, or that it reads otherwise than bash.

use super::{directory, variables};
use crate::lang::bash::scope::Scope;
use crate::lang::bash::syntax::Assignment;
use crate::lang::bash::walk::flow::Flow;
use crate::lang::bash::walk::frame::Frame;
use crate::machine::{Lines, Value};
use crate::path::partial::{UNKNOWN_FOLDER, is_known};
use crate::programs::options::{Style, scan_with};
use crate::{escapes, programs};

/// `argv` is not empty. A command that zsh reads as bash does goes to `run_common`.
pub fn run(
    mut frame: Frame,
    argv: &[String],
    declared: &[Assignment],
    run_common: fn(Frame, &[String], &[Assignment]) -> Flow,
) -> Flow {
    let (name, args) = (argv[0].as_str(), &argv[1..]);
    match (name, args) {
        ("cd" | "chdir", [old, new]) if !old.starts_with('-') => {
            let here = &frame.state.env.dir().logical;
            if !is_known(old) || !is_known(here) {
                return directory::cd(frame, &[UNKNOWN_FOLDER.to_owned()]);
            }
            if !here.contains(old.as_str()) {
                return Flow::failed(frame.state);
            }
            let target = here.replacen(old.as_str(), new, 1);
            directory::cd(frame, &[target])
        }
        ("pushd", [quiet, rest @ ..]) if quiet == "-q" => directory::pushd(frame, rest),
        ("print", _) => print(frame, args),
        // zsh's `echo` decodes escapes unless it is told not to.
        ("echo", [first, ..]) if first != "-E" && args.iter().any(|arg| arg.contains('\\')) => {
            let argv = [&["echo".to_owned(), "-e".to_owned()], args].concat();
            frame.walker.program(&argv, frame.state)
        }
        ("whence" | "where", _) => {
            let mut argv = vec!["which".to_owned()];
            argv.extend(args.iter().filter(|arg| !arg.starts_with('-')).cloned());
            frame.walker.program(&argv, frame.state)
        }
        ("set", [flag, name, elements @ ..]) if flag == "-A" => {
            frame
                .state
                .set(name, Value::list(elements.iter().map(String::as_str)));
            Flow::ok(frame.state)
        }
        ("shift", [array]) if matches!(frame.get(array), Value::Array(_)) => {
            let rest = frame.get(array).elements().into_iter().skip(1);
            frame.state.set(array, Value::list(rest));
            Flow::ok(frame.state)
        }
        ("setopt" | "unsetopt", _) => {
            for option in args {
                variables::switch(&mut frame.state, option, name == "setopt");
            }
            Flow::ok(frame.state)
        }
        ("emulate", _) => {
            if let Some(shell) = args.iter().find(|arg| !arg.starts_with('-')) {
                frame.state.options.splits_parameters = shell != "zsh";
            }
            Flow::ok(frame.state)
        }
        // The module zsh/files has builtins such as `zf_rm`.
        _ if name.starts_with("zf_") => {
            let argv = [&[name["zf_".len()..].to_owned()], args].concat();
            frame.walker.program(&argv, frame.state)
        }
        ("integer" | "float", _) => variables::declare(frame, argv, declared),
        (
            "autoload" | "bindkey" | "compdef" | "disable" | "enable" | "functions" | "limit"
            | "rehash" | "unfunction" | "unhash" | "unlimit" | "zle" | "zmodload" | "zstyle",
            _,
        ) => Flow::probably_ok(frame.state),
        _ => run_common(frame, argv, declared),
    }
}

fn print(mut frame: Frame, args: &[String]) -> Flow {
    let args = scan_with(
        args,
        &["-r,-R -l,-N -n -f= -v= -u= -C,-x,-X="],
        Style::LAUNCHER,
    );
    let words = args.command(usize::from(args.operands.first() == Some(&"-")));
    let mut text = words.join(if args.has("-l") { "\n" } else { " " });
    if let Some(template) = args.value("-f") {
        text = programs::format(&[vec![template.to_owned()], words].concat());
    } else if !args.has("-r") {
        text = escapes::decode(&text);
    }
    if let Some(name) = args.value("-v") {
        frame.state.set(name, Value::Text(text.into()));
    } else if args.value("-u").is_none_or(|descriptor| descriptor == "1") {
        if !args.has("-n") && !args.has("-f") {
            text.push('\n');
        }
        frame.stdio().print(Lines::exact(text));
    }
    Flow::ok(frame.state)
}
