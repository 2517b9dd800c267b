//! Reads a program once from top to bottom, and gives each expression the paths that it may stand for.

use std::collections::HashMap;

use super::calls;
use super::helpers::Helpers;
use super::values::{Call, Values, combine};
use crate::limits;
use crate::machine::Process;
use crate::path::partial::{UNKNOWN_TEXT, dir_name, join, starts_unknown};
use crate::programs::tokens::{Syntax, Token, tokens};

struct Reader<'a, 'h, 'm> {
    process: &'h mut Process<'m>,
    syntax: Syntax,
    args: &'a [String],
    rest: &'a [Token<'a>],
    variables: HashMap<&'a str, Values>,
    helpers: Helpers<'a>,
    depth: u32,
}

pub fn read(process: &mut Process, syntax: Syntax, program: &str, args: &[String]) {
    let tokens = tokens(program, syntax);
    let (variables, helpers) = Default::default();
    let mut reader = Reader {
        process,
        syntax,
        args,
        rest: &tokens,
        variables,
        helpers,
        depth: 0,
    };
    while !reader.rest.is_empty() {
        reader.statement();
    }
}

impl<'a> Reader<'a, '_, '_> {
    fn eat(&mut self, mark: u8) -> bool {
        let found = self.rest.first() == Some(&Token::Mark(mark));
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    /// Takes at least one token.
    fn statement(&mut self) -> Values {
        match self.rest {
            [
                Token::Name(_),
                Token::Mark(b'='),
                Token::Mark(b'=' | b'>' | b'~'),
                ..,
            ] => self.rest = &self.rest[3..],
            [
                Token::Name("def" | "function"),
                Token::Name(name),
                Token::Mark(b'('),
                rest @ ..,
            ] => self.define(name, rest),
            [
                Token::Name(name),
                Token::Mark(b'=') | Token::Name("of"),
                rest @ ..,
            ]
            | [
                Token::Name("for"),
                Token::Name(name),
                Token::Name("in"),
                rest @ ..,
            ]
            | [
                Token::Name(name),
                Token::Mark(b':'),
                Token::Name("str" | "Path"),
                Token::Mark(b'='),
                rest @ ..,
            ] => {
                self.rest = rest;
                let values = self.expression();
                self.variables.insert(name, values);
            }
            before => {
                let values = self.expression();
                if self.rest.len() == before.len() {
                    self.rest = before.get(1..).unwrap_or_default();
                }
                return values;
            }
        }
        Values::new()
    }

    /// `rest` starts with the parameters.
    fn define(&mut self, function: &'a str, rest: &'a [Token<'a>]) {
        let parameters;
        (parameters, self.rest) = rest.split_at(
            rest.iter()
                .take_while(|token| **token != Token::Mark(b')'))
                .count(),
        );
        for parameter in parameters.split(|token| *token == Token::Mark(b',')) {
            if let Some(Token::Name(name)) = parameter.first() {
                self.variables
                    .insert(name, self.helpers.parameter(function));
            }
        }
    }

    fn expression(&mut self) -> Values {
        if self.depth == limits::NESTING {
            return Values::new();
        }
        self.depth += 1;
        let mut values = self.operand();
        loop {
            let glue: fn(&str, &str) -> String = match () {
                () if self.eat(b'/') => join,
                () if self.eat(b'+') || (self.syntax == Syntax::Perl && self.eat(b'.')) => {
                    |a, b| [a, b].concat()
                }
                () => break,
            };
            values = combine(&values, &self.operand(), glue);
        }
        self.depth -= 1;
        values
    }

    /// A literal, a variable or a bracket, with the calls and attributes that follow it.
    fn operand(&mut self) -> Values {
        let Some((first, rest)) = self.rest.split_first() else {
            return Values::new();
        };
        let mut owner = "";
        let mut values = match *first {
            Token::Mark(b'(' | b'[') => Values::new(),
            Token::Mark(_) => return Values::new(),
            Token::Text { text, interpolates } => {
                self.rest = rest;
                if interpolates {
                    self.interpolate(text)
                } else {
                    combine(&[String::new()], &[text], |_, text| text.into())
                }
            }
            Token::Name(name) => {
                self.rest = rest;
                owner = name;
                self.after_name("", name, Values::new())
                    .or_else(|| self.variables.get(name).cloned())
                    .unwrap_or_default()
            }
        };
        if let Token::Mark(open) = *first {
            self.rest = rest;
            values = self
                .arguments(if open == b'(' { b')' } else { b']' })
                .0
                .into_iter()
                .flat_map(or_unknown)
                .collect();
        }
        while let [Token::Mark(b'.'), Token::Name(name), rest @ ..] = self.rest
            && self.syntax != Syntax::Perl
        {
            self.rest = rest;
            let parent = (*name == "parent").then(|| {
                values
                    .iter()
                    .map(|path| dir_name(path).to_owned())
                    .collect()
            });
            values = self
                .after_name(owner, name, values)
                .or(parent)
                .unwrap_or_default();
            owner = name;
        }
        values
    }

    /// The value of a call of `name`, or of `argv[n]`. `None` if neither follows.
    fn after_name(&mut self, owner: &'a str, name: &'a str, receiver: Values) -> Option<Values> {
        if let (
            "argv" | "ARGV" | "$ARGV",
            [
                Token::Mark(b'['),
                Token::Name(index),
                Token::Mark(b']'),
                rest @ ..,
            ],
        ) = (name, self.rest)
        {
            self.rest = rest;
            let index = index
                .parse::<usize>()
                .ok()?
                .checked_sub((name == "argv").into())?;
            return Some(self.args.get(index).cloned().into_iter().collect());
        }
        let takes_bare_arguments = matches!(self.syntax, Syntax::Perl | Syntax::Ruby)
            && calls::acts(name)
            && matches!(self.rest.first(), Some(Token::Name(_) | Token::Text { .. }));
        let end = if self.eat(b'(') {
            b')'
        } else {
            takes_bare_arguments.then_some(b';')?
        };
        let (args, named) = self.arguments(end);
        let call = Call {
            owner,
            name,
            receiver,
            args,
            named,
        };
        let own = self
            .helpers
            .call(name, &call.args)
            .filter(|_| owner.is_empty());
        for (access, path) in own.unwrap_or_else(|| calls::touched(self.syntax, &call)) {
            if !starts_unknown(&path) && !self.helpers.keep_for_later(access, &path) {
                self.process.effects().access(access, &path);
            }
        }
        calls::run(self.process, self.syntax, &call);
        Some(calls::value(self.process, &call))
    }

    fn arguments(&mut self, end: u8) -> (Vec<Values>, Vec<(&'a str, Values)>) {
        let (mut args, mut named) = (Vec::new(), Vec::new());
        let mut starts_argument = true;
        let is_over = |reader: &Self| {
            end == b';'
                && matches!(
                    reader.rest,
                    [Token::Name("or" | "do") | Token::Mark(b'{' | b'}'), ..]
                )
        };
        while !self.rest.is_empty() && !is_over(self) && !self.eat(end) {
            match self.rest {
                [Token::Mark(b','), rest @ ..] => (self.rest, starts_argument) = (rest, true),
                [Token::Name("my" | "new" | "await"), rest @ ..] => self.rest = rest,
                [Token::Name(name), Token::Mark(b'='), rest @ ..] if starts_argument => {
                    (self.rest, starts_argument) = (rest, false);
                    named.push((*name, self.expression()));
                }
                _ => {
                    let values = self.statement();
                    args.extend(std::mem::take(&mut starts_argument).then_some(values));
                }
            }
        }
        (args, named)
    }

    /// Fills in `{name}`, `${name}`, `#{name}` or `$name`, as the language has it.
    fn interpolate(&self, text: &str) -> Values {
        let opener = match self.syntax {
            Syntax::Python => "{",
            Syntax::Ruby => "#{",
            Syntax::JavaScript => "${",
            Syntax::Perl | Syntax::Awk => "$",
        };
        let mut pieces = text.split(opener);
        let mut values = combine(
            &[String::new()],
            &[pieces.next().unwrap_or("")],
            |_, text| text.into(),
        );
        for piece in pieces {
            let plain_end = || {
                piece
                    .find(|c: char| !c.is_alphanumeric() && c != '_')
                    .unwrap_or(piece.len())
            };
            let (name, after) = if opener == "$" {
                piece.split_at(plain_end())
            } else {
                piece.split_once('}').unwrap_or((piece, ""))
            };
            let variable = self
                .variables
                .get(name)
                .or_else(|| self.variables.get(format!("${name}").as_str()));
            values = combine(
                &values,
                variable.map_or(&[][..], Vec::as_slice),
                |before, value| [before, value, after].concat(),
            );
        }
        values
    }
}

fn or_unknown(values: Values) -> Values {
    if values.is_empty() {
        vec![UNKNOWN_TEXT.into()]
    } else {
        values
    }
}
