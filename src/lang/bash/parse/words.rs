//! Words and their quoting.

use std::rc::Rc;

use super::parser::{Parser, Result, is_separator};
use super::zsh_compounds::number_range_length;
use crate::lang::bash::syntax::{Expansion, Part, Word};

/// Where a word stands, which decides what ends it and which quotes act in it.
#[derive(Clone, Copy)]
pub(super) struct Context {
    /// `None` for the separators of a command line.
    ends: Option<&'static [u8]>,
    /// A pair that may nest; nothing ends the word between them.
    brackets: Option<(u8, u8)>,
    quoting: Quoting,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Quoting {
    None,
    Double,
    Heredoc,
}

impl Context {
    pub const PLAIN: Self = Self {
        ends: None,
        brackets: None,
        quoting: Quoting::None,
    };
    pub const HEREDOC: Self = Self {
        ends: Some(b""),
        brackets: None,
        quoting: Quoting::Heredoc,
    };
    pub const INDEX: Self = Self {
        ends: Some(b"]"),
        brackets: Some((b'[', b']')),
        quoting: Quoting::None,
    };
    pub const REGEX: Self = Self {
        ends: Some(b" \t\n)"),
        brackets: Some((b'(', b')')),
        quoting: Quoting::None,
    };
    pub const PARENTHESIZED: Self = Self {
        ends: Some(b")"),
        brackets: Some((b'(', b')')),
        quoting: Quoting::None,
    };
    const DOUBLE_QUOTED: Self = Self {
        ends: Some(b"\""),
        brackets: None,
        quoting: Quoting::Double,
    };

    /// Inside `${...}`.
    pub fn operand(ends: &'static [u8], quoted: bool) -> Self {
        Self {
            ends: Some(ends),
            brackets: None,
            quoting: if quoted {
                Quoting::Double
            } else {
                Quoting::None
            },
        }
    }

    fn is_end(self, byte: u8) -> bool {
        self.ends
            .map_or_else(|| is_separator(byte), |ends| ends.contains(&byte))
    }

    fn is_special(self, byte: u8) -> bool {
        match byte {
            b'\\' | b'$' | b'`' => true,
            b'\'' => self.quoting == Quoting::None,
            b'"' => self.quoting != Quoting::Heredoc,
            _ => self.is_end(byte) || self.brackets.is_some_and(|(open, _)| byte == open),
        }
    }
}

impl Parser<'_> {
    /// The next word of a command line, if there is one.
    pub(super) fn next_word(&mut self) -> Result<Option<Word>> {
        self.skip_blanks();
        let word = self.word(Context::PLAIN)?;
        Ok((!word.0.is_empty()).then_some(word))
    }

    pub(super) fn word(&mut self, context: Context) -> Result<Word> {
        let mut word = Word::default();
        self.word_into(&mut word, context)?;
        Ok(word)
    }

    fn word_into(&mut self, word: &mut Word, context: Context) -> Result<()> {
        let quoted = context.quoting != Quoting::None;
        let mut open_brackets = 0;
        loop {
            let plain = self.take_while(|byte| !context.is_special(byte));
            push_text(word, plain, quoted);
            let Some(byte) = self.peek() else {
                return Ok(());
            };
            match byte {
                b'<' | b'>' if context.ends.is_none() && self.rest()[1..].starts_with('(') => {
                    self.take(2);
                    push_expansion(word, Expansion::Process(self.substitution()?), true);
                }
                b'(' if context.ends.is_none() && plain.ends_with(['?', '*', '+', '@', '!']) => {
                    self.extended_glob(word)?
                }
                b'(' if context.ends.is_none() && self.is_zsh() && word.bare() == Some("=") => {
                    self.take(1);
                    word.0.clear();
                    push_expansion(word, Expansion::Process(self.substitution()?), true);
                }
                b'(' if context.ends.is_none() && !word.0.is_empty() && self.is_at_zsh_group() => {
                    self.zsh_group(word)?
                }
                b'<' if context.ends.is_none()
                    && self.is_zsh()
                    && number_range_length(self.rest()).is_some() =>
                {
                    self.take_while(|byte| byte != b'>');
                    self.take(1);
                    word.push_bare("[0-9]*");
                }
                _ if open_brackets == 0 && context.is_end(byte) => return Ok(()),
                b'\\' => self.escape(word, context),
                b'\'' => self.single_quoted(word)?,
                b'"' => self.double_quoted(word)?,
                b'`' => push_expansion(
                    word,
                    self.backticks(context.quoting == Quoting::Double)?,
                    quoted,
                ),
                b'$' => self.dollar(word, quoted)?,
                _ => {
                    if let Some((open, close)) = context.brackets {
                        open_brackets += i32::from(byte == open) - i32::from(byte == close);
                    }
                    push_text(word, self.take(1), quoted);
                }
            }
        }
    }

    fn escape(&mut self, word: &mut Word, context: Context) {
        self.take(1);
        if self.eat("\n") {
            return;
        }
        let escapes = |byte| context.quoting == Quoting::None || context.is_special(byte);
        push_text(
            word,
            if self.peek().is_some_and(escapes) {
                self.take_char()
            } else {
                "\\"
            },
            true,
        );
    }

    fn single_quoted(&mut self, word: &mut Word) -> Result<()> {
        let Some(length) = self.rest()[1..].find('\'') else {
            return self.fail("a closing '");
        };
        word.0
            .push(Part::Quoted(self.take(length + 2)[1..=length].into()));
        Ok(())
    }

    pub(super) fn double_quoted(&mut self, word: &mut Word) -> Result<()> {
        self.take(1);
        if self.peek() == Some(b'"') {
            word.0.push(Part::Quoted("".into()));
        }
        self.nested(|parser| parser.word_into(word, Context::DOUBLE_QUOTED))?;
        if self.eat("\"") {
            Ok(())
        } else {
            self.fail("a closing \"")
        }
    }

    fn backticks(&mut self, in_double_quotes: bool) -> Result<Expansion> {
        self.take(1);
        let escapable: &[u8] = if in_double_quotes { b"$`\\\"" } else { b"$`\\" };
        let mut text = String::new();
        loop {
            text.push_str(self.take_while(|byte| !matches!(byte, b'`' | b'\\')));
            match self.eat_one_of(b"`\\") {
                Some(b'`') => return Ok(Expansion::Backticks(text)),
                Some(_) => text.push(self.eat_one_of(escapable).unwrap_or(b'\\').into()),
                None => return self.fail("a closing `"),
            }
        }
    }

    /// Whether a parenthesis is next that, within a word, holds alternatives or glob qualifiers.
    pub(super) fn is_at_zsh_group(&self) -> bool {
        self.is_zsh()
            && self
                .rest()
                .strip_prefix('(')
                .is_some_and(|inner| !inner.trim_start().starts_with(')'))
    }

    /// Read as bash's `@(...)`, which is taken to match anything.
    fn zsh_group(&mut self, word: &mut Word) -> Result<()> {
        word.push_bare("@");
        self.extended_glob(word)
    }

    pub(super) fn word_from_group(&mut self) -> Result<Word> {
        let mut word = Word::default();
        self.zsh_group(&mut word)?;
        self.word_into(&mut word, Context::PLAIN)?;
        Ok(word)
    }

    fn extended_glob(&mut self, word: &mut Word) -> Result<()> {
        word.push_bare(self.take(1));
        self.nested(|parser| parser.word_into(word, Context::PARENTHESIZED))?;
        self.expect(")")?;
        word.push_bare(")");
        Ok(())
    }
}

pub(super) fn push_text(word: &mut Word, text: &str, quoted: bool) {
    if !quoted {
        word.push_bare(text);
    } else if !text.is_empty() {
        word.0.push(Part::Quoted(text.into()));
    }
}

pub(super) fn push_expansion(word: &mut Word, expansion: Expansion, quoted: bool) {
    word.0.push(Part::Expansion {
        expansion: Rc::new(expansion),
        quoted,
    });
}
