//! From one statement, whose variables are already replaced, to its tree.

use crate::limits;

pub enum Node {
    /// The text still has its quotes.
    Simple(String, Vec<Redirect>),
    Block(Vec<(Operator, Node)>, Vec<Redirect>),
    If {
        is_negated: bool,
        test: Test,
        then: Box<Node>,
        otherwise: Option<Box<Node>>,
    },
    For {
        /// What stands between `for` and the variable, such as `/r` and its folder.
        options: Vec<String>,
        variable: String,
        set: String,
        body: Box<Node>,
    },
}

/// What joins a command to the one before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Then,
    And,
    Or,
    Pipe,
}

pub enum Test {
    Exists(String),
    Equal(String, String),
    Other,
}

pub struct Redirect {
    pub is_input: bool,
    pub path: String,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Problem {
    /// A parenthesis is open, so the statement goes on in the next line.
    Unclosed,
    TooDeep,
}

pub fn parse(text: &str) -> Result<Node, Problem> {
    let mut parser = Parser {
        rest: text,
        depth: 0,
        open_blocks: 0,
    };
    Ok(Node::Block(parser.list(true)?, Vec::new()))
}

/// Splits at spaces outside quotes, and drops the quotes. Built-in commands have `more` separators.
pub fn words(text: &str, more: &[char]) -> Vec<String> {
    let mut is_quoted = false;
    let pieces = text.split(|c: char| {
        is_quoted ^= c == '"';
        !is_quoted && (c.is_whitespace() || more.contains(&c))
    });
    let pieces = pieces.filter(|piece| !piece.is_empty());
    pieces.map(|piece| piece.replace('"', "")).collect()
}

struct Parser<'a> {
    rest: &'a str,
    depth: u32,
    open_blocks: u32,
}

impl Parser<'_> {
    fn list(&mut self, spans_lines: bool) -> Result<Vec<(Operator, Node)>, Problem> {
        let mut list = vec![(Operator::Then, self.command()?)];
        loop {
            let operator = if self.take("&&") {
                Operator::And
            } else if self.take("||") {
                Operator::Or
            } else if self.take("|") {
                Operator::Pipe
            } else if self.take("&") || (spans_lines && self.take("\n")) {
                Operator::Then
            } else {
                return Ok(list);
            };
            list.push((operator, self.command()?));
        }
    }

    fn command(&mut self) -> Result<Node, Problem> {
        if self.depth >= limits::NESTING {
            return Err(Problem::TooDeep);
        }
        self.depth += 1;
        self.rest = self.rest.trim_start_matches([' ', '\t', '\r', '@']);
        let node = if self.keyword("rem") || self.take(":") {
            self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
            Node::Simple(String::new(), Vec::new())
        } else if self.take("(") {
            self.block()?
        } else if self.keyword("if") {
            self.condition()?
        } else if self.keyword("for") {
            self.repetition()?
        } else {
            let (text, redirects) = self.simple(false);
            Node::Simple(text, redirects)
        };
        self.depth -= 1;
        Ok(node)
    }

    fn block(&mut self) -> Result<Node, Problem> {
        self.open_blocks += 1;
        let list = self.list(true)?;
        self.open_blocks -= 1;
        if !self.take(")") {
            return Err(Problem::Unclosed);
        }
        Ok(Node::Block(list, self.simple(true).1))
    }

    /// The body of `if` and `for` takes the rest of the line.
    fn body(&mut self) -> Result<Box<Node>, Problem> {
        Ok(Box::new(Node::Block(self.list(false)?, Vec::new())))
    }

    fn condition(&mut self) -> Result<Node, Problem> {
        let ignores_case = self.keyword("/i");
        let is_negated = self.keyword("not");
        let test = if self.keyword("exist") {
            Test::Exists(self.word(&[]))
        } else if self.keyword("defined") || self.keyword("errorlevel") {
            self.word(&[]);
            Test::Other
        } else {
            let left = self.word(&['=']);
            let is_equality = self.take("==") || self.word(&[]).eq_ignore_ascii_case("equ");
            let right = self.word(&[]);
            match (is_equality, ignores_case) {
                (false, _) => Test::Other,
                (true, false) => Test::Equal(left, right),
                (true, true) => Test::Equal(left.to_lowercase(), right.to_lowercase()),
            }
        };
        let then = self.body()?;
        let mut otherwise = None;
        if self.keyword("else") {
            otherwise = Some(self.body()?);
        }
        Ok(Node::If {
            is_negated,
            test,
            then,
            otherwise,
        })
    }

    fn repetition(&mut self) -> Result<Node, Problem> {
        let mut options = Vec::new();
        while !self.keyword("in") {
            let start = self.rest.len();
            options.push(self.word(&[]));
            if self.rest.len() == start {
                break;
            }
        }
        let variable = options.pop().unwrap_or_default();
        self.take("(");
        let mut is_quoted = false;
        let is_end = |c| {
            is_quoted ^= c == '"';
            c == ')' && !is_quoted
        };
        let (set, rest) = self.rest.split_once(is_end).ok_or(Problem::Unclosed)?;
        self.rest = rest;
        self.keyword("do");
        Ok(Node::For {
            options,
            variable,
            set: set.to_owned(),
            body: self.body()?,
        })
    }

    /// A redirect may stand anywhere in a command, also in the middle of a word.
    fn simple(&mut self, stops_at_else: bool) -> (String, Vec<Redirect>) {
        let (mut text, mut redirects) = (String::new(), Vec::new());
        let mut is_quoted = false;
        while let Some(c) = self.rest.chars().next() {
            let is_else = stops_at_else && self.starts_with_keyword("else");
            if c == '\n' || (!is_quoted && (self.ends_command(c) || is_else)) {
                break;
            }
            self.rest = &self.rest[c.len_utf8()..];
            is_quoted ^= c == '"';
            match c {
                '^' if !is_quoted => text.extend(self.next_char()),
                '<' | '>' if !is_quoted => {
                    let before = text.strip_suffix(|c: char| c.is_ascii_digit());
                    if before.is_some_and(|before| before.is_empty() || before.ends_with(' ')) {
                        text.pop();
                    }
                    self.take(">");
                    let is_handle = self.take("&");
                    let path = self.word(&[]);
                    if !is_handle {
                        let is_input = c == '<';
                        redirects.push(Redirect { is_input, path });
                    }
                }
                c => text.push(c),
            }
        }
        (text, redirects)
    }

    fn word(&mut self, more_ends: &[char]) -> String {
        self.skip_spaces();
        let mut word = String::new();
        let mut is_quoted = false;
        while let Some(c) = self.rest.chars().next() {
            let is_end = c.is_whitespace() || "<>".contains(c) || more_ends.contains(&c);
            if c == '\n' || (!is_quoted && (is_end || self.ends_command(c))) {
                break;
            }
            self.next_char();
            match c {
                '"' => is_quoted = !is_quoted,
                '^' if !is_quoted => word.extend(self.next_char()),
                c => word.push(c),
            }
        }
        word
    }

    fn ends_command(&self, c: char) -> bool {
        c == '&' || c == '|' || (c == ')' && self.open_blocks > 0)
    }

    fn next_char(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn skip_spaces(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\r']);
    }

    fn take(&mut self, token: &str) -> bool {
        self.skip_spaces();
        let rest = self.rest.strip_prefix(token);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn starts_with_keyword(&self, keyword: &str) -> bool {
        let split = self.rest.split_at_checked(keyword.len());
        split.is_some_and(|(word, rest)| {
            word.eq_ignore_ascii_case(keyword) && rest.starts_with([' ', '\t', '('])
        })
    }

    fn keyword(&mut self, keyword: &str) -> bool {
        self.skip_spaces();
        let is_there = self.starts_with_keyword(keyword);
        if is_there {
            self.rest = &self.rest[keyword.len()..];
        }
        is_there
    }
}
