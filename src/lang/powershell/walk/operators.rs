//! Binary operators, as far as they build a path or decide a branch.

use std::rc::Rc;

use regex_lite::{Regex, RegexBuilder};

use super::value::{self, Item, Value, as_number, as_text, from_truth, truth};
use super::walker::Walker;
use crate::path::partial::{UNKNOWN_TEXT, is_all_unknown, is_known};
use crate::path::pattern;

/// A longer range ends in one unknown number.
const LONGEST_RANGE: usize = 8;
/// Longer text is a file's contents and no path, so it is not worth searching.
pub const LONGEST_SEARCHED: usize = 4096;

impl Walker<'_> {
    pub fn operate(&mut self, left: Value, operator: &str, right: Value) -> Value {
        let result = match operator {
            "+" => add(left, right),
            "??" if left.is_empty() => right,
            "??" if is_known(&as_text(&left)) => left,
            "??" => self.one_of(vec![left, right]),
            "-" => match (as_number(&left), as_number(&right)) {
                (Some(left), Some(right)) => vec![Item::Number(left.wrapping_sub(right))],
                _ => value::unknown(),
            },
            ".." => range(&left, &right),
            "f" => value::text(format(&as_text(&left), &right)),
            "join" => join(&left, &as_text(&right)),
            "as" => left,
            "and" | "or" => {
                let decisive = Some(operator == "or");
                match (truth(&left), truth(&right)) {
                    (_, right) if right == decisive => from_truth(decisive),
                    (Some(_), right) => from_truth(right),
                    (None, _) => value::unknown(),
                }
            }
            "replace" | "creplace" | "ireplace" | "split" | "csplit" => {
                search(&left, operator, &right).unwrap_or_else(value::unknown)
            }
            _ => from_truth(compare(&left, operator, &right)),
        };
        self.bounded(result)
    }
}

fn add(mut left: Value, right: Value) -> Value {
    match (&mut left[..], &right[..]) {
        ([Item::Number(a)], [Item::Number(b)]) => vec![Item::Number(a.wrapping_add(*b))],
        ([Item::Table(a)], [Item::Table(b)]) => {
            Rc::make_mut(a).extend(b.iter().take(LONGEST_SEARCHED).cloned());
            left
        }
        ([Item::Text(a)], _) => value::text([a, as_text(&right).as_str()].concat()),
        _ => value::array([left, right].concat()),
    }
}

pub fn join(items: &[Item], separator: &str) -> Value {
    if items.len() * separator.len() > LONGEST_SEARCHED * 16 {
        return value::unknown();
    }
    value::text(value::joined(items, separator))
}

fn range(first: &[Item], last: &[Item]) -> Value {
    let (Some(first), Some(last)) = (as_number(first), as_number(last)) else {
        return value::unknown();
    };
    let numbers = first.min(last)..=first.max(last);
    let mut items: Value = numbers.take(LONGEST_RANGE).map(Item::Number).collect();
    if items.len() == LONGEST_RANGE {
        items.extend(value::unknown());
    }
    items
}

/// `'{0}\{1:d2}' -f …`.
pub fn format(template: &str, items: &[Item]) -> String {
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap_or("").to_owned();
    for piece in pieces {
        let (place, after) = piece.split_once('}').unwrap_or((piece, ""));
        let item = place
            .parse()
            .ok()
            .and_then(|number: usize| items.get(number));
        match item {
            Some(item) if text.len() < LONGEST_SEARCHED => text.push_str(&item.text()),
            _ => text.push_str(UNKNOWN_TEXT),
        }
        text.push_str(after);
    }
    text
}

/// `-replace` and `-split`.
fn search(items: &[Item], operator: &str, arguments: &[Item]) -> Option<Value> {
    let sought = arguments.first()?.text();
    let replacement = arguments.get(1).map_or("".into(), Item::text);
    let texts: Vec<_> = items.iter().map(Item::text).collect();
    let size = texts.iter().map(|text| text.len()).sum::<usize>();
    let is_too_much = size.max(sought.len()).max(replacement.len()) > LONGEST_SEARCHED / 4;
    if is_too_much || !is_known(&sought) || texts.iter().all(|text| is_all_unknown(text)) {
        return None;
    }
    let regex = small_regex(&sought, !operator.starts_with('c'))?;
    let mut results = Value::new();
    for text in texts {
        if operator.ends_with("split") {
            results.extend(regex.split(&text).flat_map(value::text));
        } else {
            results.extend(value::text(regex.replace_all(&text, &*replacement)));
        }
    }
    Some(results)
}

fn small_regex(sought: &str, ignores_case: bool) -> Option<Regex> {
    let mut builder = RegexBuilder::new(sought);
    builder.case_insensitive(ignores_case).size_limit(1 << 16);
    builder.build().ok()
}

pub fn compare(left: &[Item], operator: &str, right: &[Item]) -> Option<bool> {
    if let (Some(a), Some(b)) = (as_number(left), as_number(right)) {
        match operator {
            "lt" => return Some(a < b),
            "le" => return Some(a <= b),
            "gt" => return Some(a > b),
            "ge" => return Some(a >= b),
            _ => {}
        }
    }
    if let "in" | "notin" | "contains" | "notcontains" = operator {
        let (list, item) = if operator.ends_with("in") {
            (right, left)
        } else {
            (left, right)
        };
        let equal = |other: &Item| compare(item, "eq", std::slice::from_ref(other));
        let results: Option<Vec<bool>> = list.iter().map(equal).collect();
        return Some(results?.contains(&true) != operator.starts_with("not"));
    }
    let (a, b) = (as_text(left).to_lowercase(), as_text(right).to_lowercase());
    // On a list the operators filter, and a file may stand for none.
    let is_plain = |value: &[Item]| !matches!(value, [_, _, ..] | [Item::File(_)]);
    if !is_plain(left) || !is_plain(right) || !is_known(&a) || !is_known(&b) {
        return None;
    }
    let is_match = match operator {
        "eq" | "ne" => a == b,
        _ if a.len().max(b.len()) > LONGEST_SEARCHED => return None,
        "like" | "notlike" => pattern::matches(&b.replace('\\', "/"), &a.replace('\\', "/")),
        "match" | "notmatch" => small_regex(&as_text(right), true)?.is_match(&a),
        _ => return None,
    };
    Some(is_match != operator.starts_with('n'))
}
