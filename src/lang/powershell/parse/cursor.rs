//! The parser's place in the text, and the small steps that all its parts take.

use crate::effect::Span;
use crate::limits;

/// PowerShell takes typographic dashes and quotes for plain ones.
pub const DASHES: [char; 4] = ['-', '–', '—', '―'];
pub const SINGLE_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];
pub const DOUBLE_QUOTES: [char; 4] = ['"', '“', '”', '„'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    Syntax { expected: &'static str, at: usize },
    TooDeep,
    TooLong,
}

pub type Result<T> = std::result::Result<T, Problem>;

pub type OnWord<'a> = &'a dyn Fn(&str, &str);

pub struct Parser<'a> {
    pub text: &'a str,
    pub at: usize,
    depth: u32,
    nodes: u32,
    pub here_strings: Vec<Span>,
    /// Is told the role and the text of each word, which lets a test compare them with pwsh's.
    pub on_word: Option<OnWord<'a>>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            depth: 0,
            nodes: 0,
            here_strings: Vec::new(),
            on_word: None,
        }
    }

    /// For the word from `start` to here.
    pub fn note_word(&self, role: &str, start: usize) {
        if let Some(on_word) = self.on_word {
            on_word(role, &self.text[start..self.at]);
        }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub fn next(&mut self) -> Option<char> {
        let next = self.peek()?;
        self.at += next.len_utf8();
        Some(next)
    }

    pub fn sees(&self, text: &str) -> bool {
        self.rest().starts_with(text)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_there = self.sees(text);
        if is_there {
            self.at += text.len();
        }
        is_there
    }

    /// Takes `text`, which may stand on a later line.
    pub fn expect(&mut self, text: &'static str) -> Result<()> {
        self.skip_lines();
        if self.eat(text) {
            return Ok(());
        }
        Err(self.problem(text))
    }

    pub fn problem(&self, expected: &'static str) -> Problem {
        Problem::Syntax {
            expected,
            at: self.at,
        }
    }

    pub fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c| !is_wanted(c)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Skips spaces, comments and escaped line ends.
    pub fn skip_blanks(&mut self) {
        loop {
            self.take_while(|c| (c.is_whitespace() || c == '\u{feff}') && !is_line_end(c));
            if self.sees("<#") {
                self.at += self
                    .rest()
                    .find("#>")
                    .map_or(self.rest().len(), |end| end + 2);
            } else if self.sees("#") {
                self.take_while(|c| !is_line_end(c));
            } else if !self.eat("`\r\n") && !self.eat("`\n") {
                return;
            }
        }
    }

    pub fn skip_lines(&mut self) {
        self.skip_blanks();
        while !self.take_while(is_line_end).is_empty() {
            self.skip_blanks();
        }
    }

    /// The keyword that would start here, in lower case.
    pub fn peek_keyword(&self) -> String {
        let rest = self.rest();
        let length = rest
            .bytes()
            .take(12)
            .take_while(u8::is_ascii_alphabetic)
            .count();
        if !ends_word(&rest[length..]) {
            return String::new();
        }
        rest[..length].to_ascii_lowercase()
    }

    /// Takes `keyword`, which may stand on a later line.
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        let start = self.at;
        self.skip_lines();
        let is_there = self.peek_keyword() == keyword;
        self.at = if is_there {
            self.at + keyword.len()
        } else {
            start
        };
        is_there
    }

    /// The text between the bracket here and its partner.
    pub fn bracketed(&mut self, open: char, close: &'static str) -> Result<&'a str> {
        let start = self.at;
        let mut depth = 0;
        while let Some(c) = self.next() {
            if c == open {
                depth += 1;
            } else if close.starts_with(c) {
                depth -= 1;
            } else if c == '\'' || c == '"' {
                self.take_while(|inside| inside != c);
                self.next();
            }
            if depth == 0 {
                return Ok(self.text.get(start + 1..self.at - 1).unwrap_or(""));
            }
        }
        Err(self.problem(close))
    }

    /// Every recursion goes through here.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.nodes += 1;
        if self.nodes > 4 * limits::STEPS {
            return Err(Problem::TooLong);
        }
        // A bracket is a statement and an operand.
        if self.depth == 2 * limits::NESTING {
            return Err(Problem::TooDeep);
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }
}

pub fn is_line_end(c: char) -> bool {
    c == '\n' || c == '\r'
}

/// Whether an argument without quotes ends in front of `rest`.
pub fn ends_word(rest: &str) -> bool {
    let next = rest.chars().next();
    next.is_none_or(|c| c.is_whitespace() || "{}();,|&".contains(c))
}

pub fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
