//! `cd`, `pushd` and `popd`.

use std::rc::Rc;

use crate::lang::bash::scope::Scope;
use crate::lang::bash::walk::flow::Flow;
use crate::lang::bash::walk::frame::Frame;
use crate::machine::{FileKind, Lines};
use crate::path::partial::UNKNOWN_FOLDER;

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
                .map_or(UNKNOWN_FOLDER.into(), |dir| dir.logical);
            frame
                .stdio()
                .print(Lines::exact([&previous, "\n"].concat()));
            previous
        }
        Some(path) => path.into(),
    };
    enter(frame, &target, options.iter().any(|option| option == "-P"))
}

pub fn pushd(mut frame: Frame, args: &[String]) -> Flow {
    let here = Rc::clone(&frame.state.env.cwd);
    let Some(target) = args.iter().find(|arg| *arg != "--") else {
        // Alone, it swaps the top two directories.
        let Some(top) = Rc::make_mut(&mut frame.state.stack).last_mut() else {
            return Flow::failed(frame.state);
        };
        frame.state.env.cwd = std::mem::replace(top, Rc::clone(&here));
        frame.state.env.previous = here;
        return Flow::ok(frame.state);
    };
    let mut flow = enter(frame, target, false);
    if let Some(state) = &mut flow.ok {
        Rc::make_mut(&mut state.stack).push(here);
    }
    flow
}

pub fn popd(mut frame: Frame) -> Flow {
    let Some(top) = Rc::make_mut(&mut frame.state.stack).pop() else {
        return Flow::failed(frame.state);
    };
    frame.state.env.previous = std::mem::replace(&mut frame.state.env.cwd, top);
    Flow::ok(frame.state)
}

fn enter(frame: Frame, target: &str, is_physical: bool) -> Flow {
    // `cd link/..` leads to the folder that holds the link, not to the parent of its target.
    let here = &frame.state.env.dir().logical;
    let mut logical = frame.walker.machine.view.spelled(here, target);
    let mut kind = frame.files().kind(&logical, true);
    if is_physical || (kind == FileKind::Missing && target.contains("..")) {
        logical = frame.files().resolve(target);
        kind = frame.files().kind(&logical, true);
    }
    let physical = frame.files().resolve(&logical);
    let (stayed, mut moved) = (frame.state.clone(), frame.state);
    match kind {
        FileKind::Dir => {
            moved.env.move_to(&logical, &physical);
            Flow::ok(moved)
        }
        FileKind::Unknown => {
            moved.env.move_to(&logical, &physical);
            Flow {
                ok: Some(moved),
                failed: None,
                unlikely_failure: Some(stayed),
            }
        }
        // It will fail, but what follows `&&` is still judged by its absolute paths, in case the
        // folder appears.
        _ => {
            moved.env.move_to(UNKNOWN_FOLDER, UNKNOWN_FOLDER);
            Flow {
                ok: Some(moved),
                failed: Some(stayed),
                unlikely_failure: None,
            }
        }
    }
}
