//! `%NAME%`, `!NAME!`, a batch file's `%1`, and a loop's `%f`.

use super::walk::{State, Walker};
use crate::machine::Value;
use crate::path::partial::{UNKNOWN_TEXT, base_name, dir_name, join};
use crate::path::{Flavour, windows_spelling};

/// Longer text is not run by cmd, which takes lines of 8191 characters.
const LONGEST_EXPANSION: usize = 1 << 20;

impl Walker<'_> {
    /// Replaces the variables that stand between two of `mark`.
    pub fn expand(&mut self, text: &str, mark: char, state: &State) -> String {
        let mut expanded = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once(mark) {
            if expanded.len() > LONGEST_EXPANSION {
                return expanded + UNKNOWN_TEXT;
            }
            expanded.push_str(before);
            let (value, left) = self
                .reference(after, mark, state)
                .unwrap_or((mark.into(), after));
            expanded.push_str(&value);
            rest = left;
        }
        expanded + rest
    }

    /// The value of the reference that `text` starts with, and the text that follows it.
    fn reference<'t>(&self, text: &'t str, mark: char, state: &State) -> Option<(String, &'t str)> {
        let is_batch = !state.arguments.is_empty();
        if is_batch && mark == '%' {
            if let Some(rest) = text.strip_prefix('%') {
                return Some(("%".into(), rest));
            }
            if let Some(rest) = text.strip_prefix('*') {
                let all: Vec<_> = state.arguments[1..].iter().map(|it| quoted(it)).collect();
                return Some((all.join(" "), rest));
            }
            if let Some((modifiers, digit, rest)) = split_modifiers(text, |c| c.is_ascii_digit()) {
                let argument = state.arguments.get(digit as usize - '0' as usize);
                let value = argument.map(|it| self.modified(it, modifiers, state));
                return Some((value.unwrap_or_default(), rest));
            }
        }
        let (name, rest) = text.split_once(mark)?;
        let (name, edit) = name.split_once(':').unwrap_or((name, ""));
        if name.is_empty() || name.contains([' ', '"', '\\', '\n']) {
            return None;
        }
        let value = match self.variable(name, state) {
            Some(value) => match edit.split_once('=') {
                Some((old, new)) if !old.is_empty() && new.len() <= old.len() => {
                    value.replace(old, new)
                }
                _ if edit.is_empty() => value,
                _ => UNKNOWN_TEXT.into(),
            },
            None if is_batch => String::new(),
            None => return None,
        };
        Some((value, rest))
    }

    fn variable(&self, name: &str, state: &State) -> Option<String> {
        let uppercase = name.to_uppercase();
        for name in [&uppercase, name] {
            match &*state.env.binding(name).values {
                [Value::Unset] => {}
                [Value::Text(text)] => return Some(self.native(text)),
                _ => return Some(UNKNOWN_TEXT.into()),
            }
        }
        match uppercase.as_str() {
            "CD" => Some(self.native(&state.env.dir().logical)),
            "DATE" | "TIME" | "RANDOM" | "ERRORLEVEL" => Some(UNKNOWN_TEXT.into()),
            // From WSL, Windows' own variables cannot be seen.
            _ if !self.machine.view.disk.platform.is_windows() => Some(UNKNOWN_TEXT.into()),
            _ => None,
        }
    }

    /// Replaces the variables of the running loops.
    pub fn fill_in(&self, text: &str, state: &State) -> String {
        let value_of = |name| self.loops.iter().rfind(|(own, _)| *own == name);
        let mut pieces = text.split('%');
        let mut filled = pieces.next().unwrap_or("").to_owned();
        for piece in pieces {
            if filled.len() < LONGEST_EXPANSION
                && let Some((modifiers, name, rest)) =
                    split_modifiers(piece, |c| value_of(c).is_some())
                && let Some((_, value)) = value_of(name)
            {
                filled.extend([&self.modified(value, modifiers, state), rest]);
            } else {
                filled.extend(["%", piece]);
            }
        }
        filled
    }

    /// Applies modifiers such as `~dp`, which pick parts of the full path.
    fn modified(&self, value: &str, modifiers: &str, state: &State) -> String {
        match modifiers {
            "" => return quoted(value),
            "~" => return value.to_owned(),
            _ => {}
        }
        let full = self.machine.files(&state.env).spelled(value);
        if modifiers.contains('f') {
            return self.native(&full);
        }
        let name = base_name(&full);
        let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
        let folder = self.native(&join(dir_name(&full), ""));
        let (drive, folder) = folder.split_at(folder.find(':').map_or(0, |colon| colon + 1));
        let parts = [('d', drive), ('p', folder), ('n', stem), ('x', extension)];
        let parts = parts.iter().filter(|(name, _)| modifiers.contains(*name));
        parts.map(|(_, part)| *part).collect()
    }

    /// cmd would take `/c/work` for switches.
    fn native(&self, path: &str) -> String {
        match self.machine.view.disk.platform.bash_flavour() {
            Flavour::Posix => path.to_owned(),
            _ if path.len() > "/c".len() => windows_spelling(path),
            _ => path.to_owned(),
        }
    }
}

/// Splits `~dp0rest` into `~dp`, `0` and `rest`.
fn split_modifiers(text: &str, is_name: impl Fn(char) -> bool) -> Option<(&str, char, &str)> {
    let longest = match text.strip_prefix('~') {
        Some(rest) => text.len() - rest.trim_start_matches(|c| "fdpnxs".contains(c)).len(),
        None => 0,
    };
    (0..=longest).rev().find_map(|at| {
        let name = text[at..].chars().next().filter(|c| is_name(*c))?;
        Some((&text[..at], name, &text[at + name.len_utf8()..]))
    })
}

fn quoted(word: &str) -> String {
    if word.contains([' ', '&', '(', ')']) {
        format!("\"{word}\"")
    } else {
        word.to_owned()
    }
}
