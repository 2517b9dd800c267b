//! Showing other people's text without letting it act.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

/// `text` on one line, with everything that a terminal would obey spelled out.
pub fn inert(text: &str) -> Cow<'_, str> {
    if !text.contains(acts_on_terminal) {
        return text.into();
    }
    let spell = |c: char| {
        if acts_on_terminal(c) {
            c.escape_default().to_string()
        } else {
            c.to_string()
        }
    };
    text.chars().map(spell).collect::<String>().into()
}

/// Prints an error and its causes on stderr.
pub fn report(error: &anyhow::Error) {
    for line in format!("treefence: {error:#}").lines() {
        _ = writeln!(io::stderr(), "{}", inert(line));
    }
}

/// Control characters, and the marks that reorder or break a line.
pub fn acts_on_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// At most the first `limit` bytes of `text`, with `…` where more followed.
pub fn cut(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        text.into()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(limit)]).into()
    }
}

/// "1 file" or "2 files".
pub fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// `path` as one word of a shell command.
pub fn quoted(path: &Path) -> String {
    shell_words::quote(&path.to_string_lossy()).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_direction_marks_are_spelled_out() {
        assert_eq!(
            inert("a\x1b[2J\n\u{9b}\u{202e}設"),
            r"a\u{1b}[2J\n\u{9b}\u{202e}設"
        );
    }

    #[test]
    fn cutting_keeps_characters_whole() {
        assert_eq!(cut("設計", 4), "設…");
        assert_eq!(cut("設計", 6), "設計");
    }
}
