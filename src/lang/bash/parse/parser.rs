//! The position in the text, and the small steps that every rule takes.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::effect::Span;
use crate::lang::bash::syntax::{Dialect, Word};
use crate::limits;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    Syntax { expected: &'static str, at: usize },
    TooDeep,
    TooManyCommands,
}

pub(super) type Result<T> = std::result::Result<T, Problem>;

/// A heredoc whose body has not been reached yet.
pub(super) struct Waiting {
    pub delimiter: String,
    pub expands: bool,
    pub strips_tabs: bool,
    pub body: Rc<OnceCell<Word>>,
}

/// Whether `text` can name a variable.
pub fn is_name(text: &str) -> bool {
    !text.is_empty() && name_length(text) == text.len()
}

pub(super) fn name_length(text: &str) -> usize {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return 0;
    }
    text.bytes()
        .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
        .count()
}

/// Whether `byte` ends an unquoted word.
pub(super) fn is_separator(byte: u8) -> bool {
    matches!(
        byte,
        b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')'
    )
}

#[derive(Default)]
pub(super) struct Parser<'a> {
    pub text: &'a str,
    pub dialect: Dialect,
    pub at: usize,
    pub depth: u32,
    pub commands: u32,
    pub in_substitution: bool,
    /// Heredocs whose bodies start after the next newline.
    pub waiting: Vec<Waiting>,
    pub bodies: Vec<Span>,
}

impl<'a> Parser<'a> {
    pub(super) fn is_zsh(&self) -> bool {
        self.dialect == Dialect::Zsh
    }

    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        if found {
            self.at += token.len();
        }
        found
    }

    /// Takes the next byte if it is one of `choices`.
    pub(super) fn eat_one_of(&mut self, choices: &[u8]) -> Option<u8> {
        let byte = self.peek().filter(|byte| choices.contains(byte))?;
        self.at += 1;
        Some(byte)
    }

    pub(super) fn take(&mut self, length: usize) -> &'a str {
        let taken = &self.rest()[..length];
        self.at += length;
        taken
    }

    pub(super) fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        self.take(self.rest().bytes().take_while(|byte| wanted(*byte)).count())
    }

    pub(super) fn take_char(&mut self) -> &'a str {
        self.take(self.rest().chars().next().map_or(0, char::len_utf8))
    }

    pub(super) fn expect(&mut self, token: &'static str) -> Result<()> {
        if self.eat(token) {
            Ok(())
        } else {
            self.fail(token)
        }
    }

    pub(super) fn fail<T>(&self, expected: &'static str) -> Result<T> {
        Err(Problem::Syntax {
            expected,
            at: self.at,
        })
    }

    /// The next word, if it is short enough to be a reserved one.
    pub(super) fn keyword(&self) -> &'a str {
        let length = self
            .rest()
            .bytes()
            .take(10)
            .take_while(|byte| !is_separator(*byte))
            .count();
        self.rest().get(..length).unwrap_or("")
    }

    pub(super) fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.keyword() == keyword && self.eat(keyword)
    }

    pub(super) fn expect_keyword(&mut self, keyword: &'static str) -> Result<()> {
        if self.eat_keyword(keyword) {
            Ok(())
        } else {
            self.fail(keyword)
        }
    }

    /// Skips blanks, line continuations and a comment, but no newline.
    pub(super) fn skip_blanks(&mut self) {
        while self.eat_one_of(b" \t").is_some() || self.eat("\\\n") {}
        if self.peek() == Some(b'#') {
            self.take_while(|byte| byte != b'\n');
        }
    }

    pub(super) fn skip_lines(&mut self) -> Result<()> {
        self.skip_blanks();
        while self.eat("\n") {
            self.heredoc_bodies()?;
            self.skip_blanks();
        }
        Ok(())
    }

    /// Every recursion goes through here, which bounds the stack.
    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == limits::NESTING {
            return Err(Problem::TooDeep);
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }
}
