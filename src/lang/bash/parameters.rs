//! `${...}` and its operators.

use std::rc::Rc;

use super::expand::{Expander, pattern_of, text_of};
use super::parse::is_name;
use super::scope::Scope;
use super::syntax::{Operator, Parameter, Word};
use crate::machine::Value;
use crate::path::partial::{UNKNOWN_TEXT, is_known};
use crate::path::pattern;

/// Trying a wildcard at every position is slow, and a longer value is no path.
const LONGEST_MATCHED: usize = 1024;

impl Expander<'_> {
    pub(super) fn parameter(&mut self, parameter: &Parameter, quoted: bool) {
        let selector = parameter
            .index
            .as_ref()
            .map_or(Some(parameter.name.as_str()), Word::bare);
        let is_list = matches!(selector, Some("@" | "*"));
        let mut values = select(self.scope, parameter, is_list);
        match &parameter.operator {
            None => {}
            Some(Operator::Fallback { sign, colon, word }) => {
                let is_set = counts_as_set(&values, *colon, self.scope);
                match (sign, is_set) {
                    (b'-', false) | (b'+', true) => {
                        self.push_expanded("", quoted);
                        return self.word(word, true);
                    }
                    (b'=', false) => {
                        values = vec![text_of(word, self.scope)];
                        self.scope
                            .set(&parameter.name, Value::Text(Rc::clone(&values[0])));
                    }
                    // The shell stops here, so no path is made from the empty value.
                    (b'?', false) => values = vec![UNKNOWN_TEXT.into()],
                    (b'+', false) if is_list => values.clear(),
                    (b'+', false) => values = vec!["".into()],
                    _ => {}
                }
            }
            Some(Operator::Slice(range)) => {
                let is_positional = is_list && parameter.index.is_none();
                values = slice(&values, &text_of(range, self.scope), is_positional, is_list)
            }
            Some(operator) => transform(&mut values, operator, self.scope),
        }
        match (&values[..], selector) {
            ([], _) if !is_list => {
                let unset = self.scope.unset_value();
                self.push_expanded(unset, quoted);
            }
            (_, Some("*")) if quoted => {
                let separators = self.scope.get("IFS").text().unwrap_or(" ".into());
                self.push_expanded(&values.join(separators.get(..1).unwrap_or("")), true);
            }
            _ => self.push_elements(&values, quoted),
        }
    }
}

/// With a `colon` in the operator, an empty value counts as unset.
pub fn counts_as_set(values: &[Rc<str>], colon: bool, scope: &mut dyn Scope) -> bool {
    match values {
        [] => false,
        [only] if &**only == UNKNOWN_TEXT => scope.choose(2) == 0,
        [only] => !(colon && only.is_empty()),
        _ => true,
    }
}

/// The values that the name, the subscript and the prefix pick out.
fn select(scope: &mut dyn Scope, parameter: &Parameter, is_list: bool) -> Vec<Rc<str>> {
    let value = scope.get(&parameter.name);
    let values = match &parameter.index {
        _ if is_list => value.elements(),
        Some(index) => element(&value, &text_of(index, scope), scope)
            .into_iter()
            .collect(),
        None => value.text().into_iter().collect(),
    };
    match parameter.prefix {
        None => values,
        Some(b'#') if !values.iter().all(|text| is_known(text)) => vec![UNKNOWN_TEXT.into()],
        Some(b'#') if is_list => vec![values.len().to_string().into()],
        Some(b'#') => vec![values.concat().chars().count().to_string().into()],
        Some(_) if is_list => value
            .entries()
            .iter()
            .map(|(key, _)| key.as_str().into())
            .collect(),
        Some(_) => {
            let named = |name: Rc<str>| {
                if is_known(&name) {
                    scope.get(&name).text()
                } else {
                    Some(name)
                }
            };
            values.into_iter().filter_map(named).collect()
        }
    }
}

fn element(array: &Value, index: &str, scope: &mut dyn Scope) -> Option<Rc<str>> {
    let entries = array.entries();
    // In an indexed array, `a[i]` means `a[$i]`.
    let is_key = entries.iter().any(|(key, _)| key == index);
    let named = if !is_key && is_name(index) {
        scope.get(index).text()
    } else {
        None
    };
    let index = named.as_deref().unwrap_or(index);
    let position = entries
        .iter()
        .position(|(key, _)| key == index)
        .or_else(|| match index.parse::<isize>() {
            Ok(from_end @ ..0) => entries.len().checked_add_signed(from_end),
            Ok(_) if entries.iter().all(|(_, text)| is_known(text)) => None,
            _ if entries.is_empty() => None,
            // The subscript is arithmetic, or the array's length is unknown.
            _ => Some(scope.choose(entries.len())),
        });
    position.map(|position| Rc::clone(&entries[position].1))
}

pub fn slice(values: &[Rc<str>], range: &str, is_positional: bool, is_list: bool) -> Vec<Rc<str>> {
    let bounds = |length: usize| {
        let number = |text: &str| text.trim_matches([' ', '(', ')']).parse::<isize>().ok();
        let (offset, count) = range
            .split_once(':')
            .map_or((range, None), |(offset, count)| (offset, Some(count)));
        let offset = if offset.is_empty() {
            0
        } else {
            number(offset)?
        };
        let start = match offset {
            ..0 => length.saturating_add_signed(offset),
            _ => offset
                .unsigned_abs()
                .saturating_sub(is_positional.into())
                .min(length),
        };
        let end = match count.map_or(Some(isize::MAX), number)? {
            from_end @ ..0 => length.saturating_add_signed(from_end),
            count => start.saturating_add_signed(count),
        };
        Some(start..end.clamp(start, length))
    };
    if is_list {
        return values[bounds(values.len()).unwrap_or(0..values.len())].to_vec();
    }
    let part = |text: &Rc<str>| match bounds(text.chars().count()) {
        Some(range) if is_known(text) => text
            .chars()
            .take(range.end)
            .skip(range.start)
            .collect::<String>()
            .into(),
        _ => UNKNOWN_TEXT.into(),
    };
    values.iter().map(part).collect()
}

/// The operators that change each value by itself.
pub fn transform(values: &mut [Rc<str>], operator: &Operator, scope: &mut dyn Scope) {
    let (sought, with) = match operator {
        Operator::Trim { pattern, .. } | Operator::Other(pattern) => {
            (pattern_of(pattern, scope), "".into())
        }
        Operator::Replace { pattern, with, .. } => {
            (pattern_of(pattern, scope), text_of(with, scope))
        }
        _ => (String::new(), "".into()),
    };
    for value in values {
        let changed = match operator {
            _ if value.len() > LONGEST_MATCHED || !is_known(&sought) => None,
            Operator::Trim {
                from_end, longest, ..
            } => Some(replace_end(value, &sought, *from_end, *longest, "")),
            Operator::Replace {
                anchor: Some(end @ (b'#' | b'%')),
                ..
            } => Some(replace_end(value, &sought, *end == b'%', true, &with)),
            Operator::Replace { anchor, .. } if scope.spend(value.len() * with.len()) => {
                Some(replace(value, &sought, anchor.is_some(), &with))
            }
            Operator::Case { upper, all } => {
                let (head, tail) = value.split_at(if *all {
                    value.len()
                } else {
                    value.ceil_char_boundary(1)
                });
                Some(
                    if *upper {
                        head.to_uppercase()
                    } else {
                        head.to_lowercase()
                    } + tail,
                )
            }
            Operator::Other(_) if sought == "@Q" => Some(shell_words::quote(value).into_owned()),
            _ => None,
        };
        *value = changed.map_or_else(|| UNKNOWN_TEXT.into(), Rc::from);
    }
}

/// Replaces the shortest or longest match at one end of `text`.
fn replace_end(text: &str, sought: &str, from_end: bool, longest: bool, with: &str) -> String {
    let mut cuts = (0..=text.len()).filter(|at| text.is_char_boundary(*at));
    let fits =
        |at: &usize| pattern::matches(sought, if from_end { &text[*at..] } else { &text[..*at] });
    let cut = if from_end == longest {
        cuts.find(fits)
    } else {
        cuts.rfind(fits)
    };
    match cut {
        Some(at) if from_end => [&text[..at], with].concat(),
        Some(at) => [with, &text[at..]].concat(),
        None => text.to_owned(),
    }
}

fn replace(text: &str, sought: &str, all: bool, with: &str) -> String {
    if let Some(literal) = pattern::literal(sought) {
        let count = if literal.is_empty() {
            0
        } else if all {
            usize::MAX
        } else {
            1
        };
        return text.replacen(&literal, with, count);
    }
    let (mut result, mut rest) = (String::new(), text);
    let starts_here = format!("{sought}*");
    while let Some(first) = rest.chars().next() {
        let mut ends = (1..=rest.len()).filter(|end| rest.is_char_boundary(*end));
        if pattern::matches(&starts_here, rest)
            && let Some(end) = ends.rfind(|end| pattern::matches(sought, &rest[..*end]))
        {
            result.push_str(with);
            rest = &rest[end..];
            if !all {
                break;
            }
        } else {
            result.push(first);
            rest = &rest[first.len_utf8()..];
        }
    }
    result + rest
}
