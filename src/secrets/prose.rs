//! Secrets after a name in any text: settings, JSON, headers, queries, SQL, sentences and tables.

use std::ops::Range;

use super::names::{self, Strength};
use super::scan::{end_of, is_among};
use super::secret::Secret;
use super::{forms, values};

/// How far after a name its value may start.
const REACH_BYTES: usize = 300;
const REACH_WORDS: usize = 8;
const QUOTES: [char; 3] = ['"', '\'', '`'];

pub fn find(text: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    let (mut at, mut before) = (0, "");
    while let Some(offset) = text[at..].find(is_name_char) {
        let start = at + offset;
        at = end_of(text, start, |c| !is_name_char(c));
        let word = &text[start..at];
        let secret = forms::issued_token(word, start)
            .or_else(|| forms::private_key(text, start))
            .or_else(|| forms::in_url(text, at));
        if let Some(secret) = secret {
            at = at.max(secret.span.end);
            found.push(secret);
        } else {
            for secret in after_name(text, start..at, before) {
                // Each name inside a long value would lead to a pass over the rest of it.
                if secret.span.len() > REACH_BYTES {
                    at = at.max(secret.span.end);
                }
                found.push(secret);
            }
        }
        before = word;
    }
    found
}

pub fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

fn after_name(text: &str, span: Range<usize>, before: &str) -> Vec<Secret> {
    let name = &text[span.clone()];
    let strength = if name.eq_ignore_ascii_case("identified") {
        Some(Strength::Password)
    } else {
        names::strength(name, before)
    };
    let Some(strength) = strength else {
        return Vec::new();
    };
    let rest = &text[span.end..];
    if text[..span.start].ends_with('$') || rest.starts_with('/') || rest.starts_with("::") {
        return Vec::new();
    }
    let rest = &rest[..rest.floor_char_boundary(REACH_BYTES)];
    let mut found = Vec::from_iter(assigned(name, strength, rest));
    if !name.eq_ignore_ascii_case("identified") {
        // In a sentence, these are ordinary words.
        let strength = if is_among(name, "pass pwd cookie") {
            Strength::Hint
        } else {
            strength
        };
        found.extend(in_sentence(strength, rest));
        found.extend(in_column(strength, &text[..span.start], rest));
    }
    let reach = span.end + rest.len();
    let place = |secret: Secret| {
        let mut secret = secret.moved(span.end);
        if secret.span.end == reach {
            let limit = text.floor_char_boundary(reach + 20 * REACH_BYTES);
            secret.span.end = end_of(&text[..limit], reach, |c| {
                c.is_whitespace() || QUOTES.contains(&c)
            });
        }
        secret
    };
    found.into_iter().map(place).collect()
}

/// The value in `NAME=value`, `"name": "value"`, `<name>value`, `PASSWORD 'value'` and similar
/// forms.
fn assigned(name: &str, strength: Strength, rest: &str) -> Option<Secret> {
    let value = after_separator(name, strength, rest)?;
    let separator = &rest[..rest.len() - value.len()];
    let is_header = is_among(name, "authorization proxy-authorization");
    let value = match value.split_once(' ') {
        Some((scheme, credentials)) if is_header && scheme.chars().all(char::is_alphabetic) => {
            credentials
        }
        _ => value,
    };
    let start = rest.len() - value.len() + usize::from(value.starts_with("\\\""));
    let quote = rest[start..].chars().next().filter(|c| QUOTES.contains(c));
    let span = match quote {
        Some(quote) => start + 1..closing_quote(rest, start + 1, quote, value.starts_with('\\')),
        None if name.eq_ignore_ascii_case("cookie") => {
            start..end_of(rest, start, |c| c == '\n' || QUOTES.contains(&c))
        }
        None => start..bare_end(rest, start, separator),
    };
    let value = &rest[span.clone()];
    if quote.is_none() && !values::is_generated(value) {
        // `token: handle expiry` is a sentence, and `token = read()` is code.
        let goes_on = rest[span.end..]
            .strip_prefix(' ')
            .is_some_and(|next| next.starts_with(char::is_lowercase));
        let is_sentence =
            separator.ends_with(": ") && goes_on && value.chars().all(char::is_alphabetic);
        let is_code = value.contains("env.")
            || value.split_once(['(', '[']).is_some_and(|(callee, _)| {
                callee.chars().all(is_name_char) && !callee.contains(char::is_numeric)
            });
        if is_code
            || (is_sentence && !is_header)
            || value.starts_with('$') && !value.contains(char::is_numeric)
        {
            return None;
        }
    }
    let mut suspect = values::judge(value.trim_end_matches(['.', ',']), strength)?;
    let is_variable = separator == "=" && !name.contains(char::is_lowercase);
    let is_string = matches!(quote, Some('"' | '\''));
    suspect.looks_real |= strength == Strength::Password
        && (is_variable || is_string)
        && values::is_plain_password(value);
    Some(suspect.at(span))
}

fn after_separator<'a>(name: &str, strength: Strength, rest: &'a str) -> Option<&'a str> {
    if name.eq_ignore_ascii_case("identified") {
        let by = rest.to_ascii_lowercase().find(" by ")?;
        return Some(&rest[by + " by ".len()..]).filter(|value| value.starts_with(['\'', '"']));
    }
    if strength == Strength::Password {
        let mut values = [" is ", " ", "("]
            .into_iter()
            .filter_map(|gap| rest.strip_prefix(gap));
        if let Some(value) = values.find(|value| value.starts_with(['\'', '"'])) {
            return Some(value);
        }
    }
    if name == "Bearer" && rest.starts_with(' ') && !rest[1..].starts_with("token") {
        return Some(&rest[1..]);
    }
    let after = rest
        .trim_start_matches(['"', '\'', '\\', '`', '*', ']'])
        .trim_start_matches([' ', '\t']);
    let mut separators = ["=>", ":=", ":-", "==", "=", ":"].into_iter();
    match separators.find_map(|separator| after.strip_prefix(separator)) {
        Some(value) => Some(
            value
                .strip_prefix("** ")
                .unwrap_or(value)
                .trim_start_matches([' ', '\t']),
        ),
        None => rest.strip_prefix('>').filter(|value| value.contains("</")),
    }
}

/// `is_escaped` says that the string is inside another, and so ends with a backslash and a quote.
fn closing_quote(text: &str, start: usize, quote: char, is_escaped: bool) -> usize {
    let mut chars = text[start..].char_indices();
    while let Some((offset, c)) = chars.next() {
        if c == quote || c == '\n' {
            return start + offset;
        }
        if c == '\\'
            && chars
                .next()
                .is_some_and(|(_, next)| is_escaped && next == quote)
        {
            return start + offset;
        }
    }
    text.len()
}

fn bare_end(text: &str, start: usize, separator: &str) -> usize {
    let end = end_of(text, start, |c| {
        c.is_whitespace() || QUOTES.contains(&c) || (c == '<' && separator == ">")
    });
    // `&` and `;` may be part of a password, unless another `name=` follows.
    let starts_a_pair = |at: &usize| {
        let name_end = end_of(&text[..end], at + 1, |c| !is_name_char(c));
        name_end > at + 1 && text[name_end..end].starts_with('=')
    };
    let mut marks = text[start..end]
        .match_indices(['&', ';', ','])
        .map(|(offset, _)| start + offset);
    let end = marks.find(starts_a_pair).unwrap_or(end);
    start
        + text[start..end]
            .trim_end_matches([';', ',', ')', '}'])
            .len()
}

/// Values among the next words, as in `the password for staging is ...` or `| password | ... |`.
fn in_sentence(strength: Strength, rest: &str) -> Vec<Secret> {
    let mut end = end_of(rest, 0, |c| c == '\n');
    if end < rest.len() && rest[..end].trim_matches([' ', '*', '\r']) == ":" {
        end = end_of(rest, end + 1, |c| c == '\n');
    }
    let line = &rest[..end];
    let mut found = Vec::new();
    // In `the password field is ...`, what follows is not the password.
    let first = words(line).next().map_or("", |span| &line[span]);
    let is_subject = is_among(first, "is was has for of on to at")
        || line
            .trim_start_matches([' ', '*', '`'])
            .starts_with(['|', '(']);
    let mut previous = 0..0;
    for span in words(line).take(REACH_WORDS) {
        let (word, gap) = (&line[span.clone()], &line[previous.end..span.start]);
        let is_introduced =
            gap.contains([':', '=', '|']) || is_among(&line[previous], "is was to now");
        previous = span.clone();
        let is_located = word.starts_with("//") || (word.contains('/') && word.contains('.'));
        let is_commit = values::is_hex(word) && matches!(word.len(), 7..=12 | 40);
        let strength = if is_subject && is_introduced && !is_commit {
            strength
        } else {
            strength.min(Strength::Weak)
        };
        if !is_located
            && let Some(suspect) = values::judge(word, strength)
            && (suspect.looks_real || values::is_generated(word))
        {
            found.push(suspect.at(span));
        }
    }
    found
}

/// The values below a name in the heading of a Markdown table.
fn in_column(strength: Strength, before: &str, rest: &str) -> Vec<Secret> {
    let mut rows = rest.split_inclusive('\n');
    let (Some(heading), Some(rule)) = (rows.next(), rows.next()) else {
        return Vec::new();
    };
    if !rule.starts_with('|') || !rule.contains("--") {
        return Vec::new();
    }
    let column = before
        .bytes()
        .rev()
        .take(REACH_BYTES)
        .take_while(|byte| *byte != b'\n')
        .filter(|byte| *byte == b'|')
        .count();
    let mut found = Vec::new();
    let mut row_start = heading.len() + rule.len();
    for row in rows.take_while(|row| row.starts_with('|')) {
        let start: usize = row.split_inclusive('|').take(column).map(str::len).sum();
        let cell = &row[start..end_of(row, start, |c| c == '|')];
        if let Some(span) = words(cell).next()
            && let Some(suspect) = values::judge(&cell[span.clone()], strength)
        {
            found.push(suspect.at(span).moved(row_start + start));
        }
        row_start += row.len();
    }
    found
}

/// The words of `line` without the punctuation around them.
pub fn words(line: &str) -> impl Iterator<Item = Range<usize>> {
    let is_gap = |c: char| c.is_whitespace() || QUOTES.contains(&c) || "|,;:=()[]{}<>".contains(c);
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + line[at..].find(|c| !is_gap(c) && c != '*')?;
        at = end_of(line, start, is_gap);
        let mut word = &line[start..at];
        // The next pair of a query is no part of this value.
        if line[at..].starts_with('=')
            && let Some((value, _)) = word.rsplit_once('&')
        {
            word = value;
        }
        Some(start..start + word.trim_end_matches(['.', '*', '\\']).len())
    })
}
