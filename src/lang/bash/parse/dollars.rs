//! Everything that starts with `$`.

use std::mem;

use super::parser::{Parser, Result, name_length};
use super::words::{Context, push_expansion, push_text};
use crate::escapes;
use crate::lang::bash::syntax::{Expansion, List, Operator, Parameter, Part, Word};

const SPECIAL_PARAMETERS: &[u8] = b"@*#?-$!";

impl Parser<'_> {
    pub(super) fn dollar(&mut self, word: &mut Word, quoted: bool) -> Result<()> {
        self.take(1);
        let expansion = match self.peek() {
            Some(b'\'') if !quoted => return self.ansi_quoted(word),
            Some(b'"') if !quoted => return self.double_quoted(word),
            Some(b'{') if self.is_zsh() => {
                Expansion::ZshParameter(self.nested(|parser| parser.zsh_braced(quoted))?.into())
            }
            Some(b'{') => Expansion::Parameter(self.nested(|parser| parser.braced(quoted))?),
            Some(b'(') => match self.arithmetic()? {
                Some(expression) => Expansion::Arithmetic(expression),
                None => self
                    .expect("(")
                    .and_then(|()| self.substitution())
                    .map(Expansion::Command)?,
            },
            Some(b'[') => Expansion::Arithmetic(self.nested(Self::index)?.unwrap_or_default()),
            _ if self.is_zsh() => match self.zsh_unbraced()? {
                Some(parameter) => Expansion::ZshParameter(parameter.into()),
                None => {
                    push_text(word, "$", quoted);
                    return Ok(());
                }
            },
            _ => match self.parameter_name(1) {
                "" => {
                    push_text(word, "$", quoted);
                    return Ok(());
                }
                name => Expansion::Parameter(Parameter {
                    name: name.to_owned(),
                    ..Parameter::default()
                }),
            },
        };
        push_expansion(word, expansion, quoted);
        Ok(())
    }

    /// The commands after `$(`, and the closing parenthesis. Heredocs of the line outside go on
    /// waiting.
    pub(super) fn substitution(&mut self) -> Result<List> {
        let outside = (
            mem::take(&mut self.waiting),
            mem::replace(&mut self.in_substitution, true),
        );
        let list = self.list()?;
        let unread = mem::take(&mut self.waiting);
        (self.waiting, self.in_substitution) = outside;
        self.waiting.extend(unread);
        self.expect(")").map(|()| list)
    }

    /// `((...))`, if that is next and is not two subshells, as in `((cd a; ls) | wc)`.
    pub(super) fn arithmetic(&mut self) -> Result<Option<Word>> {
        let Some(inner) = self.rest().strip_prefix("((") else {
            return Ok(None);
        };
        let mut depth = 1;
        let closes = |byte| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            depth == 0
        };
        if !inner
            .bytes()
            .position(closes)
            .is_some_and(|end| inner[end..].starts_with("))"))
        {
            return Ok(None);
        }
        self.take(2);
        let expression = self.nested(|parser| parser.word(Context::PARENTHESIZED))?;
        self.expect("))").map(|()| Some(expression))
    }

    fn ansi_quoted(&mut self, word: &mut Word) -> Result<()> {
        self.take(1);
        let start = self.at;
        loop {
            self.take_while(|byte| !matches!(byte, b'\'' | b'\\'));
            match self.eat_one_of(b"'\\") {
                Some(b'\'') => break,
                Some(_) => _ = self.take_char(),
                None => return self.fail("a closing '"),
            }
        }
        word.0.push(Part::Quoted(
            escapes::decode(&self.text[start..self.at - 1]).into(),
        ));
        Ok(())
    }

    pub(super) fn parameter_name(&mut self, most_digits: usize) -> &str {
        let length = match self.peek() {
            Some(b'0'..=b'9') => self
                .rest()
                .bytes()
                .take(most_digits)
                .take_while(u8::is_ascii_digit)
                .count(),
            Some(byte) if SPECIAL_PARAMETERS.contains(&byte) => 1,
            _ => name_length(self.rest()),
        };
        self.take(length)
    }

    fn braced(&mut self, quoted: bool) -> Result<Parameter> {
        self.take(1);
        let stands_alone = self
            .rest()
            .get(1..2)
            .is_none_or(|next| matches!(next, "}" | ":"));
        let prefix = if stands_alone {
            None
        } else {
            self.eat_one_of(b"#!")
        };
        let name = self.parameter_name(usize::MAX).to_owned();
        let index = self.index()?;
        let operator = if self.peek() == Some(b'}') {
            None
        } else {
            Some(self.operator(quoted)?)
        };
        self.expect("}").map(|()| Parameter {
            prefix,
            name,
            index,
            operator,
            is_braced: true,
        })
    }

    pub(super) fn operator(&mut self, quoted: bool) -> Result<Operator> {
        // Double quotes around the whole expansion reach a fallback, but not a pattern.
        let pattern = Context::operand(b"}", false);
        let colon = self.eat(":");
        if let Some(sign) = self.eat_one_of(b"-=+?") {
            return Ok(Operator::Fallback {
                sign,
                colon,
                word: self.word(Context::operand(b"}", quoted))?,
            });
        }
        if colon {
            return self.word(pattern).map(Operator::Slice);
        }
        Ok(match self.eat_one_of(b"#%/^,") {
            Some(sign @ (b'#' | b'%')) => {
                let longest = self.eat_one_of(&[sign]).is_some();
                Operator::Trim {
                    from_end: sign == b'%',
                    longest,
                    pattern: self.word(pattern)?,
                }
            }
            Some(b'/') => {
                let anchor = self.eat_one_of(b"/#%");
                let mut sought = Word::default();
                if anchor == Some(b'/') && self.eat("/") {
                    sought.push_bare("/");
                }
                sought
                    .0
                    .extend(self.word(Context::operand(b"/}", false))?.0);
                self.eat("/");
                Operator::Replace {
                    anchor,
                    pattern: sought,
                    with: self.word(pattern)?,
                }
            }
            Some(sign) => {
                let all = self.eat_one_of(&[sign]).is_some();
                let only = self.word(pattern)?;
                if only.0.is_empty() {
                    Operator::Case {
                        upper: sign == b'^',
                        all,
                    }
                } else {
                    Operator::Other(only)
                }
            }
            None => Operator::Other(self.word(pattern)?),
        })
    }
}
