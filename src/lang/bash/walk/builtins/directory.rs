//! `cd`, `pushd` and `popd`.

use std::rc::Rc;

use crate::lang::bash::Scope;
use crate::lang::bash::walk::flow::Flow;
use crate::lang::bash::walk::frame::Frame;
use crate::machine::{FileKind, Host, Lines};
use crate::path::partial::{is_known, join};

/// Nothing is known of this place, and no `..` leads out of it.
const NOWHERE: &str = "/\0";

pub fn cd(mut frame: Frame, args: &[String]) -> Flow {
    let (options, operands) = args.split_at(
        args.iter()
            .take_while(|arg| arg.len() > 1 && arg.starts_with('-'))
            .count(),
    );
    let target: Rc<str> = match operands.first().map(String::as_str) {
        None => frame.get("HOME").text().unwrap_or_default(),
        Some("-") => {
            let previous = frame
                .previous_dir()
                .map_or(NOWHERE.into(), |dir| dir.logical);
            frame.print(Lines::exact([&previous, "\n"].concat()));
            previous
        }
        Some(path) => path.into(),
    };
    enter(frame, &target, options.iter().any(|option| option == "-P"))
}

pub fn pushd(mut frame: Frame, args: &[String]) -> Flow {
    let here = Rc::clone(&frame.state.cwd);
    let Some(target) = args.iter().find(|arg| *arg != "--") else {
        // Alone, it swaps the top two directories.
        let Some(top) = Rc::make_mut(&mut frame.state.stack).last_mut() else {
            return Flow::failed(frame.state);
        };
        frame.state.cwd = std::mem::replace(top, Rc::clone(&here));
        frame.state.previous = here;
        return Flow::ok(frame.state);
    };
    let mut flow = enter(frame, target, false);
    flow.ok
        .iter_mut()
        .for_each(|state| Rc::make_mut(&mut state.stack).push(Rc::clone(&here)));
    flow
}

pub fn popd(mut frame: Frame) -> Flow {
    let Some(top) = Rc::make_mut(&mut frame.state.stack).pop() else {
        return Flow::failed(frame.state);
    };
    frame.state.previous = std::mem::replace(&mut frame.state.cwd, top);
    Flow::ok(frame.state)
}

fn enter(mut frame: Frame, target: &str, is_physical: bool) -> Flow {
    // `cd link/..` goes back the way that it came, if that place exists.
    let spelled = join(&frame.state.dir().logical, target);
    let mut logical = if is_known(&spelled) {
        path_clean::clean(&spelled).to_string_lossy().into_owned()
    } else {
        spelled
    };
    let mut kind = frame.kind(&logical, true);
    if is_physical || (kind == FileKind::Missing && target.contains("..")) {
        logical = frame.resolve(target);
        kind = frame.kind(&logical, true);
    }
    let physical = frame.resolve(&logical);
    let (stayed, mut moved) = (frame.state.clone(), frame.state);
    match kind {
        FileKind::Dir | FileKind::Unknown => {
            moved.move_to(&logical, &physical);
            Flow {
                ok: Some(moved),
                failed: None,
                faltered: (kind == FileKind::Unknown).then_some(stayed),
            }
        }
        // It will fail, but what follows `&&` is still judged by its absolute paths, in case the folder appears.
        _ => {
            moved.move_to(NOWHERE, NOWHERE);
            Flow {
                ok: Some(moved),
                failed: Some(stayed),
                faltered: None,
            }
        }
    }
}
