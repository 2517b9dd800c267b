//! A recursive-descent parser for bash. It never goes back, so its time is linear in the text.

mod commands;
mod compounds;
mod dollars;
mod redirects;
mod spelling;
mod words;

pub use spelling::{Spelled, pipelines};

use super::syntax::List;
use crate::effect::Span;
use crate::limits;

#[derive(Debug)]
pub struct Parsed {
    /// Everything before the problem, if there is one: bash runs that much.
    pub list: List,
    pub heredoc_bodies: Vec<Span>,
    pub problem: Option<Problem>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    Syntax { expected: &'static str, at: usize },
    TooDeep,
    TooManyCommands,
}

type Result<T> = std::result::Result<T, Problem>;

pub fn parse(text: &str) -> Parsed {
    let mut parser = Parser {
        text,
        ..Parser::default()
    };
    let mut list = List::new();
    let whole = parser
        .list_into(&mut list)
        .and_then(|()| match parser.peek() {
            None => parser.heredoc_bodies(),
            Some(_) => parser.fail("a command"),
        });
    Parsed {
        list,
        heredoc_bodies: parser.bodies,
        problem: whole.err(),
    }
}

/// Whether `text` can name a variable.
pub fn is_name(text: &str) -> bool {
    !text.is_empty() && name_length(text) == text.len()
}

fn name_length(text: &str) -> usize {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return 0;
    }
    text.bytes()
        .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
        .count()
}

/// Whether `byte` ends an unquoted word.
fn is_separator(byte: u8) -> bool {
    matches!(
        byte,
        b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')'
    )
}

#[derive(Default)]
struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: u32,
    commands: u32,
    in_substitution: bool,
    /// Heredocs whose bodies start after the next newline.
    waiting: Vec<redirects::Waiting>,
    bodies: Vec<Span>,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        if found {
            self.at += token.len();
        }
        found
    }

    /// Takes the next byte if it is one of `choices`.
    fn eat_one_of(&mut self, choices: &[u8]) -> Option<u8> {
        let byte = self.peek().filter(|byte| choices.contains(byte))?;
        self.at += 1;
        Some(byte)
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken = &self.rest()[..length];
        self.at += length;
        taken
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        self.take(self.rest().bytes().take_while(|byte| wanted(*byte)).count())
    }

    fn take_char(&mut self) -> &'a str {
        self.take(self.rest().chars().next().map_or(0, char::len_utf8))
    }

    fn expect(&mut self, token: &'static str) -> Result<()> {
        if self.eat(token) {
            Ok(())
        } else {
            self.fail(token)
        }
    }

    fn fail<T>(&self, expected: &'static str) -> Result<T> {
        Err(Problem::Syntax {
            expected,
            at: self.at,
        })
    }

    /// The next word, if it is short enough to be a reserved one.
    fn keyword(&self) -> &'a str {
        let length = self
            .rest()
            .bytes()
            .take(10)
            .take_while(|byte| !is_separator(*byte))
            .count();
        self.rest().get(..length).unwrap_or("")
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.keyword() == keyword && self.eat(keyword)
    }

    fn expect_keyword(&mut self, keyword: &'static str) -> Result<()> {
        if self.eat_keyword(keyword) {
            Ok(())
        } else {
            self.fail(keyword)
        }
    }

    /// Skips blanks, line continuations and a comment, but no newline.
    fn skip_blanks(&mut self) {
        while self.eat_one_of(b" \t").is_some() || self.eat("\\\n") {}
        if self.peek() == Some(b'#') {
            self.take_while(|byte| byte != b'\n');
        }
    }

    fn skip_lines(&mut self) -> Result<()> {
        self.skip_blanks();
        while self.eat("\n") {
            self.heredoc_bodies()?;
            self.skip_blanks();
        }
        Ok(())
    }

    /// Every recursion goes through here, which bounds the stack.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == limits::NESTING {
            return Err(Problem::TooDeep);
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }
}
