//! `test`, `[` and `[[`. An answer of `None` sends the walk down both branches.

use crate::lang::bash::expand::{pattern_of, text_of};
use crate::lang::bash::syntax::Word;
use crate::lang::bash::walk::flow::Flow;
use crate::lang::bash::walk::frame::Frame;
use crate::machine::FileKind;
use crate::path::partial::{is_all_unknown, is_known};
use crate::path::pattern;

pub fn single_brackets(mut frame: Frame, argv: &[String]) -> Flow {
    frame.walker.machine.note_decision();
    let end = argv.len() - usize::from(argv[0] == "[" && argv.len() > 1);
    let words: Vec<&str> = argv[1..end].iter().map(String::as_str).collect();
    let answer = answer(&mut frame, &words, false);
    Flow::of(answer, frame.state)
}

pub fn double_brackets(mut frame: Frame, words: &[Word]) -> Flow {
    let mut texts: Vec<String> = Vec::new();
    for word in words {
        let is_pattern = texts
            .last()
            .is_some_and(|operator| matches!(operator.as_str(), "=" | "==" | "!="));
        texts.push(if is_pattern {
            pattern_of(word, &mut frame)
        } else {
            text_of(word, &mut frame).to_string()
        });
    }
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let all_hold = |terms: &[&str]| {
        let terms = terms.split(|word| *word == "&&");
        combine(terms.map(|term| answer(&mut frame, term, true)), false)
    };
    let answer = if texts.contains(&"(") {
        None
    } else {
        combine(texts.split(|word| *word == "||").map(all_hold), true)
    };
    Flow::of(answer, frame.state)
}

/// One `decisive` answer settles it: true for `||`, false for `&&`.
fn combine(answers: impl Iterator<Item = Option<bool>>, decisive: bool) -> Option<bool> {
    let answers: Vec<_> = answers.collect();
    if answers.contains(&Some(decisive)) {
        Some(decisive)
    } else if answers.contains(&None) {
        None
    } else {
        Some(!decisive)
    }
}

fn answer(frame: &mut Frame, words: &[&str], has_patterns: bool) -> Option<bool> {
    let is_negated = words.len() > 1 && words[0] == "!";
    let equal = |left: &str, right: &str| {
        if has_patterns {
            pattern::try_match(right, left)
        } else if is_known(left) && is_known(right) {
            Some(left == right)
        } else {
            None
        }
    };
    let answer = match words[is_negated.into()..] {
        [] => Some(false),
        [text] | ["-n", text] => is_empty(text).map(|is_empty| !is_empty),
        ["-z", text] => is_empty(text),
        [operator, path] => file_test(frame, operator, path),
        [left, "=" | "==", right] => equal(left, right),
        [left, "!=", right] => equal(left, right).map(|equal| !equal),
        [left, operator, right] => {
            let order = left.parse::<i64>().ok()?.cmp(&right.parse().ok()?);
            match operator {
                "-eq" => Some(order.is_eq()),
                "-ne" => Some(order.is_ne()),
                "-lt" => Some(order.is_lt()),
                "-le" => Some(order.is_le()),
                "-gt" => Some(order.is_gt()),
                "-ge" => Some(order.is_ge()),
                _ => None,
            }
        }
        _ => None,
    };
    answer.map(|holds| holds != is_negated)
}

fn is_empty(text: &str) -> Option<bool> {
    if is_all_unknown(text) {
        return None;
    }
    Some(text.is_empty())
}

/// A missing file gives no answer, since it may be there by the time the command runs.
fn file_test(frame: &mut Frame, operator: &str, path: &str) -> Option<bool> {
    let asks_for_link = matches!(operator, "-L" | "-h");
    match (operator, frame.files().kind(path, !asks_for_link)) {
        (_, FileKind::Missing | FileKind::Unknown) => None,
        ("-L" | "-h", kind) => Some(kind == FileKind::Link),
        ("-e", _) => Some(true),
        ("-d", kind) => Some(kind == FileKind::Dir),
        ("-f", kind) => Some(kind == FileKind::File),
        _ => None,
    }
}
