//! Redirects and heredocs.

use std::cell::OnceCell;
use std::mem;
use std::rc::Rc;

use super::parser::{Parser, Result, Waiting, name_length};
use super::words::Context;
use super::zsh_compounds::number_range_length;
use crate::effect::Span;
use crate::lang::bash::syntax::{Part, Redirect, Redirection, Word};

/// Longer operators come before those that they start with.
const OPERATORS: [&str; 12] = [
    "&>>", "&>", "<<<", "<<-", "<<", "<>", "<&", "<", ">>", ">|", ">&", ">",
];

impl Parser<'_> {
    /// A redirect, if one follows the next blanks.
    pub(super) fn redirect(&mut self) -> Result<Option<Redirect>> {
        self.skip_blanks();
        let start = self.at;
        let (descriptor, after) = self.rest().split_at(descriptor_length(self.rest()));
        let is_redirect =
            after.starts_with(['<', '>']) || (descriptor.is_empty() && after.starts_with("&>"));
        if !is_redirect
            || after[1..].starts_with('(')
            || (self.is_zsh() && number_range_length(after).is_some())
        {
            return Ok(None);
        }
        self.take(descriptor.len());
        let Some(operator) = OPERATORS.into_iter().find(|operator| self.eat(operator)) else {
            return Ok(None);
        };
        if self.is_zsh() && !operator.starts_with('<') {
            // `>>&` takes errors along, and `!` or `|` overrides `noclobber`.
            self.eat("&");
            self.eat_one_of(b"!|");
        }
        self.skip_blanks();
        let target_start = self.at;
        let Some(target) = self.next_word()? else {
            return self.fail("a file name");
        };
        let kind = match operator {
            "<" => Redirection::Read(target),
            "<<<" => Redirection::HereString(target),
            "<<" | "<<-" => self.heredoc(target_start..self.at, operator == "<<-"),
            ">>" | "&>>" | "<>" => Redirection::Append(target),
            ">&" | "<&" => Redirection::Duplicate(target),
            _ => Redirection::Write(target),
        };
        let fd = if descriptor.is_empty() {
            Some(u32::from(!operator.starts_with('<')))
        } else {
            descriptor.parse().ok()
        };
        Ok(Some(Redirect {
            fd,
            kind,
            span: start..self.at,
        }))
    }

    fn heredoc(&mut self, delimiter: Span, strips_tabs: bool) -> Redirection {
        let spelled = &self.text[delimiter];
        let delimiter =
            shell_words::split(spelled).map_or_else(|_| spelled.to_owned(), |words| words.concat());
        let body = Rc::new(OnceCell::new());
        let expands = !spelled.contains(['\'', '"', '\\']);
        self.waiting.push(Waiting {
            delimiter,
            expands,
            strips_tabs,
            body: Rc::clone(&body),
        });
        Redirection::Heredoc(body)
    }

    /// Reads the bodies that start here, at the beginning of a line.
    pub(super) fn heredoc_bodies(&mut self) -> Result<()> {
        for heredoc in mem::take(&mut self.waiting) {
            let span = self.skip_body(&heredoc);
            self.bodies.push(span.clone());
            let mut body = Word(vec![Part::Quoted(self.text[span.clone()].into())]);
            if heredoc.expands {
                let (text, at, depth, commands) = (
                    &self.text[..span.end],
                    span.start,
                    self.depth,
                    self.commands,
                );
                let mut inner = Parser {
                    text,
                    at,
                    depth,
                    commands,
                    dialect: self.dialect,
                    ..Parser::default()
                };
                body = inner.word(Context::HEREDOC)?;
                self.commands = inner.commands;
            }
            if heredoc.strips_tabs {
                strip_tabs(&mut body);
            }
            heredoc.body.get_or_init(|| body);
        }
        Ok(())
    }

    /// Moves past a body and its delimiter. As in bash, the end of the text ends a body too.
    fn skip_body(&mut self, heredoc: &Waiting) -> Span {
        let start = self.at;
        while self.peek().is_some() {
            let end = self.at;
            if heredoc.strips_tabs {
                self.take_while(|byte| byte == b'\t');
            }
            let line = self
                .take(memchr::memchr(b'\n', self.rest().as_bytes()).unwrap_or(self.rest().len()));
            match line.strip_prefix(&heredoc.delimiter) {
                Some("") => _ = self.eat("\n"),
                Some(after) if self.in_substitution && after.starts_with(')') => {
                    self.at -= after.len()
                }
                _ => {
                    self.eat("\n");
                    continue;
                }
            }
            return start..end;
        }
        start..self.at
    }
}

/// The length of the `2` or `{name}` that may stand before a redirect.
fn descriptor_length(text: &str) -> usize {
    match text
        .strip_prefix('{')
        .map(|inner| (inner, name_length(inner)))
    {
        Some((inner, length @ 1..)) if inner[length..].starts_with('}') => length + 2,
        _ => text.bytes().take_while(u8::is_ascii_digit).count(),
    }
}

fn strip_tabs(body: &mut Word) {
    for (number, part) in body.0.iter_mut().enumerate() {
        if let Part::Quoted(text) = part {
            let lines = text.split_inclusive('\n').enumerate();
            let stripped = lines.map(|(row, line)| {
                if row > 0 || number == 0 {
                    line.trim_start_matches('\t')
                } else {
                    line
                }
            });
            *text = stripped.collect::<String>().into();
        }
    }
}
