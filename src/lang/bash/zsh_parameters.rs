//! Parameters as zsh expands them. A value is neither split nor matched against files unless a
//! flag asks for it, `$array` is all its elements, and subscripts count from 1.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::expand::{Expander, pattern_of, text_of};
use super::modifiers;
use super::parameters::{counts_as_set, slice, transform};
use super::parse::is_name;
use super::scope::Scope;
use super::syntax::{
    Expansion, Flags, Modifier, Operator, Part, Split, Subject, Word, ZshParameter,
};
use crate::machine::Value;
use crate::path::partial::{UNKNOWN_TEXT, is_known, is_unknown_char};
use crate::path::pattern;

/// A value on its way through the steps of one expansion. One that is unset has no items.
#[derive(Default)]
struct Values {
    items: Vec<Rc<str>>,
    is_array: bool,
    globs: bool,
}

impl Values {
    fn scalar(text: impl Into<Rc<str>>) -> Self {
        Self {
            items: vec![text.into()],
            ..Self::default()
        }
    }

    fn array(items: Vec<Rc<str>>) -> Self {
        Self {
            items,
            is_array: true,
            globs: false,
        }
    }

    fn of(value: &Value) -> Self {
        Self {
            items: value.elements(),
            is_array: matches!(value, Value::Array(_)),
            globs: false,
        }
    }
}

impl Expander<'_> {
    pub(super) fn zsh_parameter(&mut self, parameter: &ZshParameter, quoted: bool) {
        let mut values = evaluate(parameter, quoted, self.scope);
        if !quoted && self.scope.splits_parameters() {
            return self.push_elements(&values.items, false);
        }
        // `x${^a}` is one word for each element, so each gets its turn.
        if parameter.flags.distributes && values.items.len() > 1 {
            let chosen = self.scope.choose(values.items.len());
            values.items = vec![values.items.swap_remove(chosen)];
        }
        for (position, item) in values.items.iter().enumerate() {
            if position > 0 {
                self.end_element();
            }
            if quoted || !item.is_empty() {
                self.push(item, quoted || !values.globs);
            }
        }
    }
}

/// The steps are in the order of the section "Rules" in zshexpn(1).
fn evaluate(parameter: &ZshParameter, quoted: bool, scope: &mut dyn Scope) -> Values {
    let flags = &parameter.flags;
    let mut values = select(parameter, scope);
    if flags.asks_if_set {
        return Values::scalar(UNKNOWN_TEXT);
    }
    let is_positional = matches!(&parameter.subject, Subject::Name(name) if name == "@");
    let stays_apart = is_positional
        || flags.has('@')
        || flags.counts
        || flags.join.is_some()
        || parameter
            .subscripts
            .iter()
            .any(|word| word.bare() == Some("@"));
    if quoted && values.is_array && !stays_apart {
        let separators = scope.get("IFS").text().unwrap_or(" ".into());
        values = Values::scalar(values.items.join(separators.get(..1).unwrap_or("")));
    }
    if let Some(operator) = &parameter.operator {
        values = operate(values, operator, parameter, is_positional, scope);
    }
    if values.items.is_empty() && !values.is_array {
        values = Values::scalar(scope.unset_value());
    }
    if let Some(filter) = &parameter.filter {
        let sought = pattern_of(filter, scope);
        values
            .items
            .retain(|item| pattern::try_match(&sought, item) != Some(!flags.has('M')));
    }
    for modifier in &parameter.modifiers {
        modify(&mut values, modifier, scope);
    }
    if flags.counts {
        return count(&values);
    }
    if let Some(separator) = &flags.join
        && scope.spend(separator.len() * values.items.len())
    {
        values = Values::scalar(values.items.join(separator));
    }
    if let Some(how) = &flags.split {
        values = split(&values.items.join(" "), how, scope);
    }
    apply_letters(&mut values, flags, scope);
    values.globs |= flags.globs;
    values
}

/// What the name or the nested expansion, and then the subscripts, pick out.
fn select(parameter: &ZshParameter, scope: &mut dyn Scope) -> Values {
    let flags = &parameter.flags;
    let mut subscripts = &parameter.subscripts[..];
    let mut values = match &parameter.subject {
        Subject::Nested(word) => values_of(word, flags.split.is_some(), scope),
        Subject::Name(name) if name.is_empty() => Values::default(),
        Subject::Name(name) if scope.is_associative(name) => {
            let key = subscripts.split_off_first().map(|key| text_of(key, scope));
            look_up(&scope.get(name), key.as_deref(), flags)
        }
        Subject::Name(name) => {
            let mut values = Values::of(&scope.get(name));
            values.is_array |= name == "@";
            values
        }
    };
    for subscript in subscripts {
        values = pick(values, &text_of(subscript, scope), scope);
    }
    match values.items.first() {
        Some(name) if flags.has('P') && is_known(name) => Values::of(&scope.get(name)),
        _ => values,
    }
}

/// A word inside an expansion, which keeps the elements of an array apart.
fn values_of(word: &Word, as_list: bool, scope: &mut dyn Scope) -> Values {
    if let [Part::Expansion { expansion, quoted }] = &word.0[..] {
        match &**expansion {
            Expansion::ZshParameter(inner) => return evaluate(inner, *quoted, scope),
            Expansion::Command(list) if *quoted => {
                return Values::scalar(scope.substitute(list, as_list));
            }
            Expansion::Command(list) => {
                return split(&scope.substitute(list, true), &Split::Words, scope);
            }
            _ => {}
        }
    }
    Values {
        globs: word.bare().is_some(),
        ..Values::scalar(text_of(word, scope))
    }
}

fn look_up(map: &Value, key: Option<&str>, flags: &Flags) -> Values {
    let entries = map.entries();
    if let Some(key) = key
        && is_known(key)
        && !key.starts_with(['@', '*', '('])
    {
        let found = entries
            .iter()
            .filter(|(own, _)| own == key || !is_known(own));
        return Values {
            items: found.map(|(_, text)| Rc::clone(text)).collect(),
            ..Values::default()
        };
    }
    let mut items = Vec::new();
    for (key, text) in entries.iter() {
        if flags.has('k') {
            items.push(key.as_str().into());
        }
        if flags.has('v') || !flags.has('k') {
            items.push(Rc::clone(text));
        }
    }
    Values::array(items)
}

/// Elements of an array, or characters of a text.
fn pick(mut values: Values, subscript: &str, scope: &mut dyn Scope) -> Values {
    if matches!(subscript, "@" | "*") || values.items.is_empty() {
        return values;
    }
    let (first, last) = subscript.split_once(',').unwrap_or((subscript, subscript));
    let is_range = subscript.contains(',');
    let is_all_known = values.items.iter().all(|item| is_known(item));
    let length = if values.is_array {
        values.items.len()
    } else {
        values.items[0].chars().count()
    };
    let range = match (
        position(first, length, scope),
        position(last, length, scope),
    ) {
        (Some(first), Some(last)) => {
            Some(first.saturating_sub(1).min(last).min(length)..last.min(length))
        }
        _ => None,
    };
    match range {
        Some(range) if !values.is_array && is_all_known => {
            let kept = values.items[0].chars().take(range.end).skip(range.start);
            return Values::scalar(kept.collect::<String>());
        }
        _ if !values.is_array => return Values::scalar(UNKNOWN_TEXT),
        Some(range) if is_all_known || !range.is_empty() => {
            values.items = values.items[range].to_vec()
        }
        // The subscript is arithmetic or a search, or the array's length is unknown.
        _ if is_range => {}
        _ => return Values::scalar(values.items.swap_remove(scope.choose(length))),
    }
    values.is_array = is_range;
    values
}

/// The place, counted from 1, that a sum of numbers and variables stands for.
pub fn position(subscript: &str, length: usize, scope: &mut dyn Scope) -> Option<usize> {
    let mut number = 0isize;
    let sum = subscript.replace(' ', "").replace('-', "+-");
    for term in sum.strip_prefix('+').unwrap_or(&sum).split('+') {
        let value = if is_name(term) {
            scope.get(term).text()?
        } else {
            term.into()
        };
        number = number.checked_add(value.parse().ok()?)?;
    }
    if number < 0 {
        return Some((length + 1).saturating_add_signed(number));
    }
    Some(number.unsigned_abs())
}

fn operate(
    mut values: Values,
    operator: &Operator,
    parameter: &ZshParameter,
    is_positional: bool,
    scope: &mut dyn Scope,
) -> Values {
    match operator {
        Operator::Fallback { sign, colon, word } => {
            match (sign, counts_as_set(&values.items, *colon, scope)) {
                (b'-', false) | (b'+', true) => return values_of(word, false, scope),
                (b'=', false) => {
                    let text = text_of(word, scope);
                    if let Subject::Name(name) = &parameter.subject {
                        scope.set(name, Value::Text(Rc::clone(&text)));
                    }
                    return Values::scalar(text);
                }
                // The shell stops here, so no path is made from the empty value.
                (b'?', false) => return Values::scalar(UNKNOWN_TEXT),
                (b'+', false) => return Values::scalar(""),
                _ => {}
            }
        }
        Operator::Slice(range) => {
            values.items = slice(
                &values.items,
                &text_of(range, scope),
                is_positional,
                values.is_array,
            )
        }
        operator => transform(&mut values.items, operator, scope),
    }
    values
}

fn modify(values: &mut Values, modifier: &Modifier, scope: &mut dyn Scope) {
    for item in &mut values.items {
        if scope.spend(item.len() + 1) {
            *item = modifiers::apply(modifier, item, scope);
        }
    }
}

fn count(values: &Values) -> Values {
    if !values.items.iter().all(|item| is_known(item)) {
        return Values::scalar(UNKNOWN_TEXT);
    }
    if values.is_array {
        return Values::scalar(values.items.len().to_string());
    }
    Values::scalar(values.items.concat().chars().count().to_string())
}

fn split(text: &str, how: &Split, scope: &mut dyn Scope) -> Values {
    if !scope.spend(text.len() * 8) {
        return Values::default();
    }
    let mut items: Vec<Rc<str>> = match how {
        Split::At(separator) => text.split(separator.as_str()).map(Rc::from).collect(),
        Split::Words => {
            let separators = scope.get("IFS").text().unwrap_or(" \t\n".into());
            let is_separator = |c| !is_unknown_char(c) && separators.contains(c);
            text.split(is_separator).map(Rc::from).collect()
        }
    };
    items.retain(|item| !item.is_empty());
    Values::array(items)
}

fn apply_letters(values: &mut Values, flags: &Flags, scope: &mut dyn Scope) {
    for letter in flags.letters.chars() {
        if !scope.spend(values.items.len()) {
            return;
        }
        match letter {
            'L' => modify(values, &Modifier::Lower, scope),
            'U' => modify(values, &Modifier::Upper, scope),
            'q' => modify(values, &Modifier::Quote, scope),
            'Q' => modify(values, &Modifier::Unquote, scope),
            'u' => {
                let mut seen = BTreeSet::new();
                values.items.retain(|item| seen.insert(Rc::clone(item)));
            }
            'o' | 'O' => {
                if !flags.has('a') {
                    values.items.sort();
                }
                if letter == 'O' {
                    values.items.reverse();
                }
            }
            // `${(%):-%x}` is how a script finds its own file.
            '%' if matches!(&values.items[..], [only] if matches!(&**only, "%x" | "%N")) => {
                *values = Values::of(&scope.get("0"))
            }
            '%' | 'e' | 'l' | 'r' | 't' | '#' => *values = Values::scalar(UNKNOWN_TEXT),
            _ => {}
        }
    }
}
