//! Pipelines, commands and their arguments.

use super::cursor::{
    DASHES, DOUBLE_QUOTES, Parser, Result, SINGLE_QUOTES, ends_word, is_line_end, is_name_char,
};
use crate::lang::powershell::syntax::{Argument, Expr, Link, Redirect, Stage, Statement, Work};

const ASSIGNMENTS: [&str; 7] = ["=", "+=", "-=", "*=", "/=", "%=", "??="];

impl Parser<'_> {
    pub fn chain_or_assignment(&mut self) -> Result<Statement> {
        let first = self.stage(true)?;
        let assignment = ASSIGNMENTS.iter().find(|operator| self.sees(operator));
        let mut pipeline = match (first.work, assignment) {
            (Work::Expression(target), Some(operator)) => {
                self.at += operator.len();
                self.skip_lines();
                return Ok(Statement::Assign {
                    target,
                    operator: operator
                        .strip_suffix('=')
                        .filter(|it| !it.is_empty())
                        .map(Into::into),
                    value: self.statement()?.into(),
                    span: first.span.start..self.at,
                });
            }
            (work, _) => vec![Stage { work, ..first }],
        };
        let (mut chain, mut link) = (Vec::new(), Link::And);
        loop {
            while self.eat_pipe() {
                pipeline.push(self.stage(false)?);
            }
            chain.push((link, pipeline));
            if self.eat("&&") {
                link = Link::And;
            } else if self.eat("||") {
                link = Link::Or;
            } else if self.eat("&") || self.is_at_statement_end() {
                return Ok(Statement::Chain(chain));
            } else {
                return Err(self.problem("the end of the statement"));
            }
            self.skip_lines();
            pipeline = vec![self.stage(true)?];
        }
    }

    /// A `|` may end one line or start the next.
    fn eat_pipe(&mut self) -> bool {
        let start = self.at;
        self.skip_lines();
        if self.sees("||") || !self.eat("|") {
            self.at = start;
            return false;
        }
        self.skip_lines();
        true
    }

    fn stage(&mut self, is_first: bool) -> Result<Stage> {
        if !is_first || !self.starts_expression() {
            return self.nested(Self::command);
        }
        let start = self.at;
        let work = Work::Expression(self.expression()?);
        let mut redirects = Vec::new();
        let mut end = self.at;
        self.skip_blanks();
        while self.redirect(&mut redirects)? {
            end = self.at;
            self.skip_blanks();
        }
        Ok(Stage {
            work,
            redirects,
            span: start..end,
        })
    }

    fn starts_expression(&self) -> bool {
        let rest = self.rest();
        if rest.starts_with(|c: char| c.is_ascii_digit()) {
            // `7z` and `2to3` are commands.
            let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
            let unit = after.get(..2).unwrap_or("").to_ascii_lowercase();
            return !after.starts_with(|c: char| c.is_alphabetic() || c == '\\')
                || rest.starts_with("0x")
                || matches!(unit.as_str(), "kb" | "mb" | "gb");
        }
        rest.starts_with(['$', '(', '@', '[', '{', ',', '!', '+'])
            || rest.starts_with(DASHES)
            || rest.starts_with(SINGLE_QUOTES)
            || rest.starts_with(DOUBLE_QUOTES)
    }

    fn command(&mut self) -> Result<Stage> {
        let start = self.at;
        let after_dot = self.rest().strip_prefix('.').unwrap_or("x");
        let is_sourced = after_dot.starts_with([' ', '\t', '$', '"', '\'', '{', '(']);
        let has_operator = is_sourced || self.sees("&");
        if has_operator {
            self.next();
            self.skip_blanks();
        }
        let name_start = self.at;
        let name = if has_operator {
            self.argument_value()?
        } else {
            self.word()?
        };
        let (mut arguments, mut redirects) = (Vec::new(), Vec::new());
        let mut end = self.at;
        self.note_word("name", name_start);
        loop {
            self.skip_blanks();
            if self.is_at_statement_end() || self.sees("|") || self.sees("&") {
                break;
            }
            let word_start = self.at;
            if !self.redirect(&mut redirects)? {
                self.nested(|parser| parser.argument(&mut arguments))?;
                self.note_word("argument", word_start);
            }
            end = self.at;
        }
        Ok(Stage {
            work: Work::Command {
                name,
                arguments,
                is_sourced,
            },
            redirects,
            span: start..end,
        })
    }

    /// Returns false if none starts here.
    fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> Result<bool> {
        let stream = match self.rest().as_bytes() {
            [b'>', ..] => Some('1'),
            [b'*' | b'1'..=b'6', b'>', ..] => self.next(),
            _ => return Ok(false),
        };
        if self.eat(">&1") || self.eat(">&2") {
            return Ok(true);
        }
        self.eat(">");
        let appends = self.eat(">");
        self.skip_blanks();
        let start = self.at;
        redirects.push(Redirect {
            target: self.argument_value()?,
            appends,
            takes_output: matches!(stream, Some('1' | '*')),
        });
        self.note_word("redirect", start);
        Ok(true)
    }

    fn argument(&mut self, arguments: &mut Vec<Argument>) -> Result<()> {
        let mut chars = self.rest().chars();
        let (first, second) = (chars.next().unwrap_or(' '), chars.next().unwrap_or(' '));
        if first == '<' {
            return Err(self.problem("an argument"));
        }
        if self.sees("--% ") {
            let words = self
                .take_while(|c| !is_line_end(c) && c != '|')
                .split_whitespace();
            arguments.extend(
                words
                    .skip(1)
                    .map(|word| Argument::Value(Expr::literal(word))),
            );
            return Ok(());
        }
        if first == '@' && is_name_char(second) {
            let start = self.at;
            self.next();
            let name = self.take_while(is_name_char);
            if ends_word(self.rest()) {
                arguments.push(Argument::Splat(name.to_owned()));
                return Ok(());
            }
            self.at = start;
        }
        if DASHES.contains(&first) && second.is_alphabetic() {
            let start = self.at;
            self.next();
            let ends_name = |c: char| c.is_whitespace() || "{}();,|&.[:'\"".contains(c);
            let name = self.take_while(|c| !ends_name(c)).to_owned();
            if self.eat(":") {
                self.skip_blanks();
                arguments.push(Argument::Parameter(name, Some(self.argument_list()?)));
                return Ok(());
            }
            if !self.rest().starts_with([',', '\'', '"']) {
                arguments.push(Argument::Parameter(name, None));
                return Ok(());
            }
            // Such as `-m"text"`, which only a native program takes.
            self.at = start;
        }
        arguments.push(Argument::Value(self.argument_list()?));
        Ok(())
    }

    fn argument_list(&mut self) -> Result<Expr> {
        self.eat(",");
        let mut items = vec![self.argument_value()?];
        while self.eat_after_blanks(",") {
            self.skip_lines();
            items.push(self.nested(Self::argument_value)?);
        }
        if items.len() == 1 {
            return Ok(items.remove(0));
        }
        Ok(Expr::List(items))
    }

    pub fn eat_after_blanks(&mut self, text: &str) -> bool {
        let start = self.at;
        self.skip_blanks();
        let is_there = self.eat(text);
        if !is_there {
            self.at = start;
        }
        is_there
    }

    /// What starts as an expression ends where that does, so `"$dir"\a` is two arguments. Only a
    /// plain variable may go on as a word.
    pub fn argument_value(&mut self) -> Result<Expr> {
        let rest = self.rest();
        let starts_expression = ["(", "$(", "@(", "@{", "@'", "@\"", "{"]
            .iter()
            .any(|start| rest.starts_with(start))
            || rest.starts_with(SINGLE_QUOTES)
            || rest.starts_with(DOUBLE_QUOTES);
        if starts_expression || self.sees_whole_variable()? {
            return self.nested(Self::value_with_suffixes);
        }
        self.word()
    }

    fn sees_whole_variable(&mut self) -> Result<bool> {
        let start = self.at;
        let has_name = self.eat("$") && !self.variable_name()?.is_empty();
        let rest = self.rest();
        self.at = start;
        let has_member = rest
            .strip_prefix('.')
            .is_some_and(|name| name.starts_with(is_name_char));
        Ok(has_name && (ends_word(rest) || rest.starts_with('[') || has_member))
    }
}
