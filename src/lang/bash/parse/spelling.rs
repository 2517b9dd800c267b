//! The words of any text with the places where they are spelled, for masking.
//!
//! The parser reads each word. The grammar is left out, so that text with a syntax error, and text
//! that only may be a command, has words too. Words are read as bash reads them, since to zsh the
//! `:t` of `$user:topsecret` is no text. Only the commands inside zsh's own expansions are added.

use std::mem;
use std::ops::Range;

use super::parser::{Parser, is_separator};
use crate::effect::Span;
use crate::lang::bash::syntax::{Dialect, Expansion, List, Operator, Part, Subject, Word};
use crate::path::partial::{UNKNOWN_TEXT, is_unknown_char};

/// A word that fails to parse may cost a pass over all the text, so only so many are tried.
const MOST_FAILURES: u32 = 16;

#[derive(Default)]
pub struct Spelled {
    pub span: Span,
    /// Without quotes and escapes, and with unknown text for each expansion. A comment is one word.
    pub text: String,
    /// The commands inside it.
    pub substitutions: Vec<Span>,
    /// Whether it follows `<<<`.
    pub is_here_string: bool,
    /// Whether it follows another redirect.
    pub is_file: bool,
}

/// The pipelines of `text`, each a list of commands, each a list of words.
pub fn pipelines(text: &str) -> Vec<Vec<Vec<Spelled>>> {
    let mut parser = Parser {
        text,
        ..Parser::default()
    };
    let (mut all, mut pipeline, mut words) = (Vec::new(), Vec::new(), Vec::new());
    let mut failures = 0;
    let mut redirect = "";
    loop {
        while parser.eat_one_of(b" \t").is_some() || parser.eat("\\\n") {}
        let Some(byte) = parser.peek() else { break };
        let rest = parser.rest();
        if !is_separator(byte) || rest.starts_with("<(") || rest.starts_with(">(") {
            let mut word = parser.spelled(&mut failures);
            word.is_here_string = redirect == "<<<";
            word.is_file = !mem::take(&mut redirect).is_empty() && !word.is_here_string;
            words.push(word);
        } else if matches!(byte, b'<' | b'>') || rest.starts_with("&>") {
            redirect = parser.take_while(|byte| matches!(byte, b'<' | b'>' | b'&'));
            parser.eat_one_of(b"!|");
        } else if !rest.starts_with("||") && (parser.eat("|&") || parser.eat("|")) {
            pipeline.push(mem::take(&mut words));
        } else {
            parser.take(if rest.starts_with("||") { 2 } else { 1 });
            // A pipeline goes on after a line that ends in `|`.
            if !words.is_empty() {
                pipeline.push(mem::take(&mut words));
                all.push(mem::take(&mut pipeline));
            }
        }
    }
    pipeline.push(words);
    all.push(pipeline);
    all
}

impl Parser<'_> {
    fn spelled(&mut self, failures: &mut u32) -> Spelled {
        let start = self.at;
        let mut spelled = Spelled::default();
        self.dialect = if self.rest().starts_with("=(") {
            Dialect::Zsh
        } else {
            Dialect::Bash
        };
        if self.eat("#") {
            spelled.text = self.take_while(|byte| byte != b'\n').to_owned();
        } else if *failures < MOST_FAILURES
            && let Ok(Some(word)) = self.next_word()
        {
            spelled.push(&word);
            let source = &self.text[start..self.at];
            if source.contains("${(") || source.contains("${$") || source.contains("${\"") {
                spelled.add_zsh_substitutions(&self.text[..self.at], start);
            }
            let mut ticks = source.match_indices('`').map(|(at, _)| start + at);
            while let (Some(open), Some(close)) = (ticks.next(), ticks.next()) {
                spelled.substitutions.push(open + 1..close);
            }
        } else {
            *failures += 1;
            *self = Parser {
                text: self.text,
                at: start,
                ..Parser::default()
            };
            // A quote that is never closed takes the rest.
            let first = self.take_while(|byte| !byte.is_ascii_whitespace());
            let first = if first.is_empty() {
                self.take_char()
            } else {
                first
            };
            spelled.text = first.to_owned();
            if *failures < MOST_FAILURES
                && let Some(quote) = first.find(['\'', '"'])
            {
                spelled.text.remove(quote);
                spelled.text.push_str(self.take(self.rest().len()));
            }
        }
        spelled.span = start..self.at;
        spelled
    }
}

impl Spelled {
    /// Where `part` of the word's text is spelled in `source`. If that is unclear, the span is
    /// wider.
    pub fn source_of(&self, part: Range<usize>, source: &str) -> Span {
        // Taking quotes away keeps the order of the other characters. So matching from the front
        // finds the start no later than it is, and matching from the back the end no earlier.
        let spelling = &source[self.span.clone()];
        let (inside, is_known) = (&self.text[part.clone()], |c: &char| !is_unknown_char(*c));
        let mut forward = spelling.char_indices();
        let mut start = None;
        let first = inside.chars().find(is_known);
        for wanted in self.text[..part.start]
            .chars()
            .filter(is_known)
            .chain(first)
        {
            start = forward.find(|(_, c)| *c == wanted).map(|(at, _)| at);
        }
        let mut backward = spelling.char_indices().rev();
        let mut end = None;
        let last = inside.chars().rfind(is_known);
        for wanted in self.text[part.end..]
            .chars()
            .rev()
            .filter(is_known)
            .chain(last)
        {
            end = backward
                .find(|(_, c)| *c == wanted)
                .map(|(at, c)| at + c.len_utf8());
        }
        match (start, end) {
            // The escapes of `$'...'` stand for other characters than they are spelled with.
            (Some(start), Some(end)) if start < end && !spelling.contains("$'") => {
                self.span.start + start..self.span.start + end
            }
            (Some(start), Some(end)) if start < end && spelling[start..end] == *inside => {
                self.span.start + start..self.span.start + end
            }
            _ => self.span.clone(),
        }
    }

    /// Reads the word from `start` to the end of `text` again, as zsh.
    fn add_zsh_substitutions(&mut self, text: &str, start: usize) {
        let mut parser = Parser {
            text,
            at: start,
            dialect: Dialect::Zsh,
            ..Parser::default()
        };
        if let Ok(Some(word)) = parser.next_word() {
            let mut again = Self::default();
            again.push(&word);
            self.substitutions.extend(again.substitutions);
            self.substitutions.sort_by_key(|span| span.start);
            self.substitutions.dedup();
        }
    }

    fn push(&mut self, word: &Word) {
        for part in &word.0 {
            match part {
                Part::Bare(text) => self.text.push_str(text),
                Part::Quoted(text) => self.text.push_str(text),
                Part::Expansion { expansion, .. } => self.push_expansion(expansion),
            }
        }
    }

    fn push_expansion(&mut self, expansion: &Expansion) {
        self.text.push_str(UNKNOWN_TEXT);
        match expansion {
            Expansion::Command(list) | Expansion::Process(list) => {
                self.substitutions.extend(span_of(list))
            }
            Expansion::Parameter(parameter) => {
                // The default in `${PASSWORD:-text}` is spelled out, so it is part of the text.
                if let Some(Operator::Fallback {
                    sign: sign @ (b'-' | b'='),
                    colon,
                    word,
                }) = &parameter.operator
                    && word
                        .0
                        .iter()
                        .any(|part| !matches!(part, Part::Expansion { .. }))
                {
                    self.text
                        .extend([parameter.name.as_str(), if *colon { ":" } else { "" }]);
                    self.text.push(char::from(*sign));
                    self.push(word);
                }
            }
            Expansion::ZshParameter(parameter) => {
                if let Subject::Nested(word) = &parameter.subject {
                    self.push(word);
                }
            }
            Expansion::Backticks(_) | Expansion::Arithmetic(_) => {}
        }
    }
}

fn span_of(list: &List) -> Option<Span> {
    let (first, last) = (list.first()?, list.last()?);
    let last = last
        .rest
        .last()
        .map_or(&last.first, |(_, pipeline)| pipeline);
    Some(first.first.commands.first()?.span.start..last.commands.last()?.span.end)
}
