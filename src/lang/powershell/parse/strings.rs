//! Quoted strings, here-strings, words and variables.

use super::cursor::{DOUBLE_QUOTES, Parser, Result, SINGLE_QUOTES, ends_word, is_name_char};
use crate::lang::powershell::syntax::{Expr, Part};

impl Parser<'_> {
    /// After its `$`. Empty if no name follows.
    pub fn variable_name(&mut self) -> Result<String> {
        if self.eat("{") {
            let name = self.take_while(|c| c != '}').to_owned();
            self.expect("}")?;
            return Ok(name);
        }
        let start = self.at;
        if self.take_while(is_name_char).is_empty() {
            _ = self.eat("?") || self.eat("$") || self.eat("^");
        } else if self
            .rest()
            .strip_prefix(':')
            .is_some_and(|name| name.starts_with(is_name_char))
        {
            self.next();
            self.take_while(is_name_char);
        }
        Ok(self.text[start..self.at].to_owned())
    }

    /// An argument without quotes at its start.
    pub fn word(&mut self) -> Result<Expr> {
        if ends_word(self.rest()) {
            return Err(self.problem("a word"));
        }
        let mut parts = Vec::new();
        let mut has_quotes = false;
        while !ends_word(self.rest()) && !self.sees("`\n") && !self.sees("`\r") {
            if self.rest().starts_with(SINGLE_QUOTES) || self.rest().starts_with(DOUBLE_QUOTES) {
                self.push_quoted(&mut parts)?;
                has_quotes = true;
            } else {
                self.push_expanded(&mut parts, |c| {
                    c.is_ascii_alphanumeric() || "/\\.-_".contains(c)
                })?;
            }
        }
        Ok(if has_quotes {
            Expr::Text(parts)
        } else {
            Expr::Word(parts)
        })
    }

    pub fn quoted(&mut self) -> Result<Expr> {
        let mut parts = Vec::new();
        self.push_quoted(&mut parts)?;
        Ok(Expr::Text(parts))
    }

    fn push_quoted(&mut self, parts: &mut Vec<Part>) -> Result<()> {
        let is_single = self.next().is_some_and(|c| SINGLE_QUOTES.contains(&c));
        let quotes: &[char] = if is_single {
            &SINGLE_QUOTES
        } else {
            &DOUBLE_QUOTES
        };
        loop {
            if self.rest().is_empty() {
                return Err(self.problem("the end of the string"));
            } else if self.rest().starts_with(quotes) {
                self.next();
                // A quote that is doubled stands for itself.
                if !self.rest().starts_with(quotes) {
                    return Ok(());
                }
                push_text(
                    parts,
                    self.next().unwrap_or_default().encode_utf8(&mut [0; 4]),
                );
            } else if is_single {
                push_text(parts, self.take_while(|c| !quotes.contains(&c)));
            } else {
                self.push_expanded(parts, |c| c != '$' && c != '`' && !quotes.contains(&c))?;
            }
        }
    }

    /// After its `@`.
    pub fn here_string(&mut self) -> Result<Expr> {
        let closer = match self.next() {
            Some('\'') => "\n'@",
            Some('"') => "\n\"@",
            _ => return Err(self.problem("a value")),
        };
        self.take_while(|c| c != '\n' && c.is_whitespace());
        let (true, Some(length)) = (self.sees("\n"), self.rest().find(closer)) else {
            return Err(self.problem("the end of the here-string"));
        };
        let end = self.at + length;
        let start = end.min(self.at + 1);
        self.here_strings.push(start..end + 1);
        let mut parts = Vec::new();
        if closer == "\n'@" {
            push_text(&mut parts, &self.text[start..end]);
        } else {
            let whole = self.text;
            let earlier = self.here_strings.len();
            (self.text, self.at) = (&whole[..end], start);
            while !self.rest().is_empty() {
                self.push_expanded(&mut parts, |c| c != '$' && c != '`')?;
            }
            self.here_strings.truncate(earlier);
            self.text = whole;
        }
        self.at = end + closer.len();
        Ok(Expr::Text(parts))
    }

    /// Takes one escape, variable or `$(…)`, or else one character and the plain ones after it.
    fn push_expanded(
        &mut self,
        parts: &mut Vec<Part>,
        is_plain: impl Fn(char) -> bool,
    ) -> Result<()> {
        let start = self.at;
        if self.eat("$(") {
            let block = self.nested(|parser| parser.block_until(")"))?;
            parts.push(Part::Value(Expr::Group(block)));
        } else if self.eat("$") {
            match self.nested(Self::variable_name)? {
                name if name.is_empty() => push_text(parts, "$"),
                name => parts.push(Part::Value(Expr::Variable(name))),
            }
        } else if self.eat("`") {
            let escaped = match self.next() {
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                other => other.unwrap_or('`'),
            };
            push_text(parts, escaped.encode_utf8(&mut [0; 4]));
        } else {
            self.next();
            self.take_while(is_plain);
            push_text(parts, &self.text[start..self.at]);
        }
        Ok(())
    }
}

fn push_text(parts: &mut Vec<Part>, text: &str) {
    match parts.last_mut() {
        Some(Part::Literal(last)) => last.push_str(text),
        _ => parts.push(Part::Literal(text.to_owned())),
    }
}
