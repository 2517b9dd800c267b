//! zsh's parameters: flags in front, nesting, and subscripts and modifiers that need no braces.

use super::parser::{Parser, Result, name_length};
use super::words::Context;
use crate::lang::bash::syntax::{Flags, Modifier, Split, Subject, Word, ZshParameter};

/// How far to look for the `]` of a subscript, so that the time stays linear.
const LONGEST_SUBSCRIPT: usize = 500;

impl Parser<'_> {
    /// What follows a `$` that has no braces, if that is a parameter.
    pub(super) fn zsh_unbraced(&mut self) -> Result<Option<ZshParameter>> {
        let mut parameter = ZshParameter::default();
        let signs = self.rest().bytes().take(4).take_while(is_sign).count();
        if name_length(&self.rest()[signs..]) > 0 || self.rest()[signs..].starts_with(is_argument) {
            self.signs(&mut parameter.flags);
        }
        match self.parameter_name(usize::MAX) {
            "" => return Ok(None),
            name => parameter.subject = Subject::Name(name.to_owned()),
        }
        let mut ahead = self.rest().bytes().take(LONGEST_SUBSCRIPT);
        if self.peek() == Some(b'[') && ahead.any(|byte| byte == b']') {
            parameter.subscripts.extend(self.nested(Self::index)?);
        }
        parameter.modifiers = self.modifiers(false)?;
        Ok(Some(parameter))
    }

    pub(super) fn zsh_braced(&mut self, quoted: bool) -> Result<ZshParameter> {
        self.take(1);
        let mut parameter = ZshParameter::default();
        if self.eat("(") {
            self.flags(&mut parameter.flags)?;
        }
        if !self.rest().starts_with("#}") {
            self.signs(&mut parameter.flags);
        }
        let mut inner = Word::default();
        parameter.subject = if self.rest().starts_with("${") || self.rest().starts_with("$(") {
            self.dollar(&mut inner, quoted)?;
            Subject::Nested(inner)
        } else if self.peek() == Some(b'"') {
            self.double_quoted(&mut inner)?;
            Subject::Nested(inner)
        } else {
            Subject::Name(self.parameter_name(usize::MAX).to_owned())
        };
        while let Some(subscript) = self.index()? {
            parameter.subscripts.push(subscript);
        }
        parameter.modifiers = self.modifiers(true)?;
        if self.eat(":#") {
            parameter.filter = Some(self.word(Context::operand(b"}", false))?);
        } else if self.peek() != Some(b'}') {
            parameter.operator = Some(self.operator(quoted)?);
        }
        self.expect("}").map(|()| parameter)
    }

    fn signs(&mut self, flags: &mut Flags) {
        for sign in self.take_while(|byte| is_sign(&byte)).bytes() {
            match sign {
                b'=' => flags.split = Some(Split::Words),
                b'~' => flags.globs = true,
                b'^' => flags.distributes = true,
                b'#' => flags.counts = true,
                _ => flags.asks_if_set = true,
            }
        }
    }

    /// The letters of `${(...)name}`, and the closing parenthesis.
    fn flags(&mut self, flags: &mut Flags) -> Result<()> {
        loop {
            match self.take_char() {
                "" => return self.fail(")"),
                ")" => return Ok(()),
                "f" => flags.split = Some(Split::At("\n".into())),
                "0" => flags.split = Some(Split::At("\0".into())),
                "z" => flags.split = Some(Split::Words),
                "s" => flags.split = Some(Split::At(self.flag_argument(flags)?)),
                "F" => flags.join = Some("\n".into()),
                "j" => flags.join = Some(self.flag_argument(flags)?),
                letter => {
                    flags.letters.push_str(letter);
                    if "lrgIZ_".contains(letter) {
                        self.flag_argument(flags)?;
                    }
                }
            }
        }
    }

    /// Text between a pair of any character, as in `s:,:` or `j(, )`.
    fn flag_argument(&mut self, flags: &Flags) -> Result<String> {
        let close = match self.take_char() {
            "(" => ")",
            "[" => "]",
            "{" => "}",
            "<" => ">",
            same => same,
        };
        let Some(length) = self.rest().find(close) else {
            return self.fail("the end of a flag");
        };
        let text = self.take(length);
        self.take(close.len());
        if flags.has('p') {
            return Ok(crate::escapes::decode(text));
        }
        Ok(text.to_owned())
    }

    fn modifiers(&mut self, is_braced: bool) -> Result<Vec<Modifier>> {
        let mut modifiers = Vec::new();
        loop {
            let all = self.eat(":gs/");
            if all || self.eat(":s/") {
                let ends: &[u8] = if is_braced { b"/}" } else { b"/\" \t\n;&|)" };
                let context = Context::operand(ends, false);
                let sought = self.nested(|parser| parser.word(context))?;
                self.eat("/");
                let with = self.nested(|parser| parser.word(context))?;
                self.eat("/");
                modifiers.push(Modifier::Substitute { sought, with, all });
                continue;
            }
            let [b':', letter, after @ ..] = self.rest().as_bytes() else {
                return Ok(modifiers);
            };
            // Only in braces do `:h` and `:t` take a number of path components.
            let digits = after
                .iter()
                .take_while(|byte| is_braced && byte.is_ascii_digit());
            let length = 2 + digits.count();
            let count = self
                .rest()
                .get(2..length)
                .and_then(|text| text.parse().ok());
            modifiers.push(match letter {
                b'h' => Modifier::Head(count.unwrap_or(0)),
                b't' => Modifier::Tail(count.unwrap_or(1)),
                b'r' => Modifier::Root,
                b'e' => Modifier::Extension,
                b'a' => Modifier::Absolute,
                b'A' | b'P' => Modifier::Resolved,
                b'l' => Modifier::Lower,
                b'u' => Modifier::Upper,
                b'q' => Modifier::Quote,
                b'Q' => Modifier::Unquote,
                _ => return Ok(modifiers),
            });
            self.take(length);
        }
    }
}

fn is_sign(byte: &u8) -> bool {
    b"=~^#+".contains(byte)
}

fn is_argument(c: char) -> bool {
    c.is_ascii_digit() || c == '@' || c == '*'
}
