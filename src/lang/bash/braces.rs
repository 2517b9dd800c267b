//! Brace expansion: `{a,b}` and `{1..9}`.

use std::rc::Rc;

use super::parse::is_name;
use super::syntax::{Expansion, Parameter, Part, Word};
use crate::limits::{self, Exceeded};
use crate::path::partial::UNKNOWN_TEXT;

/// Numbers cannot steer a path elsewhere, so the middle of a longer run is left as one unknown
/// word.
const WHOLE_SEQUENCE: u64 = 32;

/// A word cut at each unquoted `{`, `,` and `}`.
#[derive(Clone)]
enum Piece<'a> {
    Text(&'a str),
    Part(&'a Part),
}

/// The words that `word` stands for, or `None` if it has no braces.
pub fn expand(word: &Word) -> Result<Option<Vec<Word>>, Exceeded> {
    let bare_has = |wanted: &dyn Fn(&str) -> bool| {
        word.0
            .iter()
            .any(|part| matches!(part, Part::Bare(text) if wanted(text)))
    };
    if !bare_has(&|text| text.contains('{'))
        || !bare_has(&|text| text.contains(',') || text.contains(".."))
    {
        return Ok(None);
    }
    let mut pieces = Vec::new();
    for part in &word.0 {
        let Part::Bare(text) = part else {
            pieces.push(Piece::Part(part));
            continue;
        };
        for run in text.split_inclusive(['{', ',', '}']) {
            let (plain, mark) = run.split_at(run.trim_end_matches(['{', ',', '}']).len());
            pieces.extend(
                [plain, mark]
                    .into_iter()
                    .filter(|text| !text.is_empty())
                    .map(Piece::Text),
            );
        }
    }
    words(&pieces, 0).map(Some)
}

fn words(pieces: &[Piece], depth: u32) -> Result<Vec<Word>, Exceeded> {
    if depth > limits::NESTING {
        return Err(Exceeded::Nesting);
    }
    let mut heads = vec![Word::default()];
    let mut unclosed = 0;
    let mut at = 0;
    while let Some(piece) = pieces.get(at) {
        let mut tails = None;
        if matches!(piece, Piece::Text("{")) {
            if let Some(choices) = choices(&pieces[at + 1..]) {
                tails = group(&choices, depth)?;
                at += tails
                    .as_ref()
                    .map_or(0, |_| choices.iter().map(|choice| choice.len() + 1).sum());
            }
            unclosed += u32::from(tails.is_none());
        }
        at += 1;
        match tails {
            _ if unclosed > limits::NESTING => return Err(Exceeded::Nesting),
            Some(tails) if too_large(&heads, &tails) => return Err(Exceeded::Braces),
            Some(tails) => {
                heads = heads
                    .iter()
                    .flat_map(|head| tails.iter().map(|tail| joined(head, tail)))
                    .collect()
            }
            None => heads.iter_mut().for_each(|head| match piece {
                Piece::Text(text) => append(head, text),
                Piece::Part(part) => head.0.push((*part).clone()),
            }),
        }
        if heads.len().saturating_mul(pieces.len()) > limits::BRACE_WORDS * 100 {
            return Err(Exceeded::Braces);
        }
    }
    Ok(heads)
}

/// The comma-separated choices up to the `}` that closes a group.
fn choices<'p, 'a>(pieces: &'p [Piece<'a>]) -> Option<Vec<&'p [Piece<'a>]>> {
    let (mut choices, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, piece) in pieces.iter().enumerate() {
        match piece {
            Piece::Text("{") => depth += 1,
            Piece::Text("}") if depth > 0 => depth -= 1,
            Piece::Text(mark @ ("," | "}")) if depth == 0 => {
                choices.push(&pieces[start..at]);
                start = at + 1;
                if *mark == "}" {
                    return Some(choices);
                }
            }
            _ => {}
        }
    }
    None
}

/// `None` for braces that are only text, such as `{}`.
fn group(choices: &[&[Piece]], depth: u32) -> Result<Option<Vec<Word>>, Exceeded> {
    match choices {
        [[Piece::Text(range)]] => sequence(range).transpose(),
        [_] => Ok(None),
        _ => {
            let mut all = Vec::new();
            for choice in choices {
                all.extend(words(choice, depth + 1)?);
                if all.len() > limits::BRACE_WORDS {
                    return Err(Exceeded::Braces);
                }
            }
            Ok(Some(all))
        }
    }
}

fn sequence(range: &str) -> Option<Result<Vec<Word>, Exceeded>> {
    let mut bounds = range.splitn(3, "..");
    let (first, last) = (bounds.next()?, bounds.next()?);
    let step = bounds
        .next()
        .map_or(Some(1), |step| step.parse::<i64>().ok())?
        .unsigned_abs()
        .max(1);
    let letter = |text: &str| {
        text.parse::<char>()
            .ok()
            .filter(char::is_ascii_alphabetic)
            .map(|c| i64::from(c as u8))
    };
    let letters = letter(first).zip(letter(last));
    let (from, to) = letters.or_else(|| first.parse().ok().zip(last.parse().ok()))?;
    let steps = from.abs_diff(to) / step;
    if steps >= limits::SEQUENCE_LENGTH {
        return Some(Err(Exceeded::Braces));
    }
    let is_padded = [first, last]
        .iter()
        .any(|bound| bound.len() > 1 && bound.starts_with('0'));
    let width = if is_padded {
        first.len().max(last.len()).min(64)
    } else {
        0
    };
    let item = |number: u64| {
        let value = i128::from(from) + i128::from(number * step) * if from <= to { 1 } else { -1 };
        if letters.is_some() {
            char::from(value as u8).to_string()
        } else {
            format!("{value:0width$}")
        }
    };
    let items = if steps < WHOLE_SEQUENCE {
        (0..=steps).map(item).collect()
    } else {
        vec![item(0), UNKNOWN_TEXT.into(), item(steps)]
    };
    Some(Ok(items
        .into_iter()
        .map(|text| Word(vec![Part::Bare(text)]))
        .collect()))
}

fn too_large(heads: &[Word], tails: &[Word]) -> bool {
    let bytes = |words: &[Word]| -> usize {
        words
            .iter()
            .flat_map(|word| &word.0)
            .map(|part| {
                if let Part::Bare(text) = part {
                    text.len()
                } else {
                    1
                }
            })
            .sum()
    };
    heads.len() * tails.len() > limits::BRACE_WORDS
        || bytes(heads) * tails.len() + bytes(tails) * heads.len() > limits::EXPANDED_BYTES
}

fn joined(head: &Word, tail: &Word) -> Word {
    let mut word = head.clone();
    for part in &tail.0 {
        match part {
            Part::Bare(text) => append(&mut word, text),
            other => word.0.push(other.clone()),
        }
    }
    word
}

/// Bash expands braces as text, so `$v{1,2}` is `$v1 $v2`.
fn append(word: &mut Word, mut text: &str) {
    if let Some(Part::Expansion {
        expansion,
        quoted: false,
    }) = word.0.last_mut()
        && let Expansion::Parameter(Parameter {
            name,
            is_braced: false,
            ..
        }) = &**expansion
        && is_name(name)
    {
        let more;
        (more, text) = text.split_at(
            text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .unwrap_or(text.len()),
        );
        *expansion = Rc::new(Expansion::Parameter(Parameter {
            name: [name, more].concat(),
            ..Parameter::default()
        }));
    }
    word.push_bare(text);
}
