//! `test`, `[` and `[[`. An answer of `None` sends the walk down both branches.

use crate::lang::bash;
use crate::lang::bash::syntax::Word;
use crate::lang::bash::walk::compounds::matches;
use crate::lang::bash::walk::flow::Flow;
use crate::lang::bash::walk::frame::Frame;
use crate::machine::{FileKind, Host};
use crate::path::partial::{UNKNOWN, is_known};

pub fn single_brackets(mut frame: Frame, argv: &[String]) -> Flow {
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
            bash::pattern_of(word, &mut frame)
        } else {
            bash::text_of(word, &mut frame).to_string()
        });
    }
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let mut all = |terms: &[&str]| {
        combine(
            terms
                .split(|word| *word == "&&")
                .map(|term| answer(&mut frame, term, true)),
            false,
        )
    };
    let answer = if texts.contains(&"(") {
        None
    } else {
        combine(texts.split(|word| *word == "||").map(&mut all), true)
    };
    Flow::of(answer, frame.state)
}

/// One `decisive` answer settles it: true for `||`, false for `&&`.
fn combine(answers: impl Iterator<Item = Option<bool>>, decisive: bool) -> Option<bool> {
    let answers: Vec<_> = answers.collect();
    if answers.contains(&Some(decisive)) {
        Some(decisive)
    } else {
        (!answers.contains(&None)).then_some(!decisive)
    }
}

fn answer(frame: &mut Frame, words: &[&str], has_patterns: bool) -> Option<bool> {
    let is_negated = words.len() > 1 && words[0] == "!";
    let equal = |left: &str, right: &str| {
        if has_patterns {
            matches(right, left)
        } else {
            (is_known(left) && is_known(right)).then_some(left == right)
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
            let tests = [
                ("-eq", order.is_eq()),
                ("-ne", order.is_ne()),
                ("-lt", order.is_lt()),
            ];
            let more = [
                ("-le", order.is_le()),
                ("-gt", order.is_gt()),
                ("-ge", order.is_ge()),
            ];
            tests
                .into_iter()
                .chain(more)
                .find_map(|(name, holds)| (name == operator).then_some(holds))
        }
        _ => None,
    };
    answer.map(|holds| holds != is_negated)
}

fn is_empty(text: &str) -> Option<bool> {
    if text.chars().all(|c| c == UNKNOWN) {
        text.is_empty().then_some(true)
    } else {
        Some(false)
    }
}

/// What exists is evidence. What is missing may be there by the time the command runs.
fn file_test(frame: &mut Frame, operator: &str, path: &str) -> Option<bool> {
    let asks_for_link = matches!(operator, "-L" | "-h");
    match (operator, frame.kind(path, !asks_for_link)) {
        (_, FileKind::Missing | FileKind::Unknown) => None,
        ("-L" | "-h", kind) => Some(kind == FileKind::Link),
        ("-e", _) => Some(true),
        ("-d", kind) => Some(kind == FileKind::Dir),
        ("-f", kind) => Some(kind == FileKind::File),
        _ => None,
    }
}
