//! `read` and `mapfile`.

use crate::lang::bash::scope::Scope;
use crate::lang::bash::walk::flow::Flow;
use crate::lang::bash::walk::frame::Frame;
use crate::machine::Value;
use crate::path::partial::{UNKNOWN_TEXT, is_known};
use crate::programs::options::scan;

pub fn read(mut frame: Frame, argv: &[String]) -> Flow {
    let options = if frame.state.is_zsh() {
        "-A -d,-u="
    } else {
        "-a= -d,-i,-n,-N,-p,-t,-u="
    };
    let mut args = scan(argv, options);
    let mut array = args.value("-a");
    if args.has("-A") {
        array = args.operands.pop().or(Some("reply"));
    }
    let separators = frame.get("IFS").text().unwrap_or(" \t\n".into());
    let line = frame.stdio().input_line();
    let lines = frame.stdio().whole_input();
    let at_end = if line.is_none() && !is_known(&lines.text) {
        UNKNOWN_TEXT
    } else {
        ""
    };
    let is_certain = lines.exact && line.as_deref().is_none_or(is_known);
    let is_blank = |c: char| c.is_whitespace() && separators.contains(c);
    let mut rest = line.as_deref().unwrap_or(at_end).trim_matches(is_blank);
    if let Some(array) = array {
        frame.state.set(
            array,
            Value::list(
                rest.split(|c| separators.contains(c))
                    .filter(|field| !field.is_empty()),
            ),
        );
    }
    let names = if args.operands.is_empty() {
        &["REPLY"]
    } else {
        &args.operands[..]
    };
    for (position, name) in names.iter().enumerate() {
        // An unknown line may have any number of fields.
        let whole = (rest, if is_known(rest) { "" } else { UNKNOWN_TEXT });
        let is_last = position + 1 == names.len();
        let (field, after) = match rest.split_once(|c| separators.contains(c)) {
            Some(split) if !is_last => split,
            _ => whole,
        };
        frame.state.set(name, Value::Text(field.into()));
        rest = after.trim_start_matches(is_blank);
    }
    match line {
        Some(_) if is_certain => Flow::ok(frame.state),
        Some(_) => Flow::probably_ok(frame.state),
        None => Flow::failed(frame.state),
    }
}

pub fn mapfile(mut frame: Frame, argv: &[String]) -> Flow {
    let args = scan(argv, "-d,-n,-O,-s,-u,-C,-c=");
    let input = frame.stdio().input().text;
    frame.spend(input.len() * 8);
    frame.state.set(
        args.operands.first().unwrap_or(&"MAPFILE"),
        Value::list(input.lines()),
    );
    Flow::ok(frame.state)
}
