//! Lists, pipelines, simple commands and assignments.

use super::parser::{Parser, Problem, Result, name_length};
use super::words::Context;
use crate::lang::bash::syntax::{
    Assigned, Assignment, Chain, Command, CommandKind, Joint, List, Pipeline, Simple, Word,
};
use crate::limits;

const LIST_ENDS: [&str; 8] = ["then", "elif", "else", "fi", "do", "done", "esac", "}"];
const DECLARERS: [&str; 5] = ["declare", "export", "local", "readonly", "typeset"];

impl Parser<'_> {
    pub(super) fn list(&mut self) -> Result<List> {
        let mut list = List::new();
        self.nested(|parser| parser.list_into(&mut list))?;
        Ok(list)
    }

    pub(super) fn list_into(&mut self, list: &mut List) -> Result<()> {
        loop {
            self.skip_lines()?;
            if matches!(self.peek(), None | Some(b')' | b';'))
                || LIST_ENDS.contains(&self.keyword())
                || (self.is_zsh() && self.keyword() == "end")
            {
                return Ok(());
            }
            let mut chain = self.chain()?;
            chain.background = self.eat("&");
            if chain.background && self.is_zsh() {
                self.eat_one_of(b"!|");
            }
            let ends_arm = matches!(self.rest().as_bytes(), [b';', b';' | b'&' | b'|', ..]);
            let is_ended =
                chain.background || self.peek() == Some(b'\n') || (!ends_arm && self.eat(";"));
            list.push(chain);
            if !is_ended {
                return Ok(());
            }
        }
    }

    pub(super) fn chain(&mut self) -> Result<Chain> {
        let mut chain = Chain {
            first: self.pipeline()?,
            rest: Vec::new(),
            background: false,
        };
        loop {
            let joint = if self.eat("&&") {
                Joint::And
            } else if self.eat("||") {
                Joint::Or
            } else {
                return Ok(chain);
            };
            self.skip_lines()?;
            chain.rest.push((joint, self.pipeline()?));
        }
    }

    fn pipeline(&mut self) -> Result<Pipeline> {
        let mut negated = false;
        loop {
            if self.eat_keyword("!") {
                negated = !negated;
            } else if self.eat_keyword("time") {
                self.eat_keyword("-p");
            } else {
                break;
            }
        }
        let mut commands = vec![self.command()?];
        while !self.rest().starts_with("||") && (self.eat("|&") || self.eat("|")) {
            self.skip_lines()?;
            commands.push(self.command()?);
        }
        Ok(Pipeline { negated, commands })
    }

    /// One command with its redirects, and the blanks after it.
    pub(super) fn command(&mut self) -> Result<Command> {
        self.commands += 1;
        if self.commands > limits::STEPS {
            return Err(Problem::TooManyCommands);
        }
        self.skip_blanks();
        let start = self.at;
        let Some(kind) = self.compound()? else {
            return self.simple();
        };
        let mut command = Command {
            kind,
            redirects: Vec::new(),
            span: start..self.at,
        };
        while let Some(redirect) = self.redirect()? {
            command.redirects.push(redirect);
        }
        Ok(command)
    }

    fn simple(&mut self) -> Result<Command> {
        let mut span = self.at..self.at;
        let mut simple = Simple::default();
        let mut redirects = Vec::new();
        loop {
            let declares = simple
                .words
                .first()
                .and_then(Word::bare)
                .is_some_and(|name| DECLARERS.contains(&name));
            if let Some(redirect) = self.redirect()? {
                redirects.push(redirect);
            } else if (simple.words.is_empty() || declares)
                && let Some(assignment) = self.assignment()?
            {
                if declares {
                    simple.declared.push(assignment);
                } else {
                    simple.assignments.push(assignment);
                }
            } else if let Some(word) = self.argument(!simple.words.is_empty())? {
                simple.words.push(word);
            } else {
                break;
            }
            span.end = self.at;
        }
        if span.is_empty() {
            return self.fail("a command");
        }
        let kind = match (&simple.words[..], self.peek()) {
            ([name], Some(b'(')) => self.function(name)?,
            _ => CommandKind::Simple(simple),
        };
        Ok(Command {
            kind,
            redirects,
            span,
        })
    }

    /// The next word of a simple command. In zsh a `}` ends the command wherever it stands, and an
    /// argument may start with a group, as in `(a|b).txt`.
    fn argument(&mut self, follows_name: bool) -> Result<Option<Word>> {
        self.skip_blanks();
        if self.is_zsh() && self.peek() == Some(b'}') {
            return Ok(None);
        }
        if follows_name && self.is_at_zsh_group() {
            return self.word_from_group().map(Some);
        }
        let mut word = self.next_word()?;
        if self.is_zsh()
            && let Some(word) = &mut word
        {
            self.leave_closing_brace(word);
        }
        Ok(word)
    }

    pub(super) fn words(&mut self) -> Result<Vec<Word>> {
        std::iter::from_fn(|| self.argument(true).transpose()).collect()
    }

    fn assignment(&mut self) -> Result<Option<Assignment>> {
        let length = name_length(self.rest());
        if length == 0 || !starts_assignment(&self.rest()[length..]) {
            return Ok(None);
        }
        let name = self.take(length).to_owned();
        let index = self.index()?;
        let append = self.eat("+");
        self.expect("=")?;
        let value = if self.eat("(") {
            self.array()?
        } else {
            Assigned::Word(self.word(Context::PLAIN)?)
        };
        Ok(Some(Assignment {
            name,
            index,
            append,
            value,
        }))
    }

    fn array(&mut self) -> Result<Assigned> {
        let mut elements = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat(")") {
                return Ok(Assigned::Array(elements));
            }
            if self.peek() == Some(b'[') && starts_assignment(self.rest()) {
                let key = self.index()?;
                self.eat("+");
                self.expect("=")?;
                elements.push((key, self.word(Context::PLAIN)?));
            } else {
                let Some(word) = self.next_word()? else {
                    return self.fail(")");
                };
                elements.push((None, word));
            }
        }
    }

    /// A subscript, if one is next.
    pub(super) fn index(&mut self) -> Result<Option<Word>> {
        if !self.eat("[") {
            return Ok(None);
        }
        let index = self.word(Context::INDEX)?;
        self.expect("]")?;
        Ok(Some(index))
    }
}

/// Whether `text` starts with `=` or `+=`, perhaps after a subscript.
fn starts_assignment(text: &str) -> bool {
    const LONGEST_SUBSCRIPT: usize = 500;
    let mut depth = 0;
    let closes = |byte| {
        depth += i32::from(byte == b'[') - i32::from(byte == b']');
        depth == 0
    };
    let subscript = if text.starts_with('[') {
        text.bytes().take(LONGEST_SUBSCRIPT).position(closes)
    } else {
        None
    };
    let after = subscript.map_or(text, |end| &text[end + 1..]);
    after.starts_with('=') || after.starts_with("+=")
}
