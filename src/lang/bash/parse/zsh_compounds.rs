//! zsh's short loops and conditions, anonymous functions and `always`.

use std::rc::Rc;

use super::parser::{Parser, Result, is_name, name_length};
use crate::lang::bash::syntax::{Chain, Command, CommandKind, List, Part, Pipeline, Simple, Word};

impl Parser<'_> {
    /// The compound commands that bash lacks, or reads otherwise.
    pub(super) fn zsh_compound(&mut self) -> Result<Option<CommandKind>> {
        if self.eat("()") {
            return self.anonymous_function().map(Some);
        }
        if self.eat("{") {
            return self.group_with_always().map(Some);
        }
        let keyword = self.keyword();
        let after = self.rest()[keyword.len()..].trim_start();
        let parse: fn(&mut Self) -> Result<CommandKind> = match keyword {
            "for" | "select" if !after.starts_with("((") => |parser| parser.zsh_for(false),
            "foreach" => |parser| parser.zsh_for(true),
            "function" if after.starts_with('{') => Self::anonymous_function,
            "repeat" => Self::repeat,
            _ => return Ok(None),
        };
        self.eat(keyword);
        parse(self).map(Some)
    }

    /// Gives back a `}` that ends `word` and that nothing in it opened, as in `{ls src}`.
    pub(super) fn leave_closing_brace(&mut self, word: &mut Word) {
        let count = |brace| {
            let in_part = |part: &Part| match part {
                Part::Bare(text) => text.matches(brace).count(),
                _ => 0,
            };
            word.0.iter().map(in_part).sum::<usize>()
        };
        if self.text[..self.at].ends_with('}')
            && count('}') > count('{')
            && let Some(Part::Bare(last)) = word.0.last_mut()
        {
            last.pop();
            self.at -= 1;
        }
    }

    /// A body that is one chain, with no reserved word around it.
    pub(super) fn short_body(&mut self) -> Result<List> {
        Ok(vec![self.nested(Self::chain)?])
    }

    /// `if [[ ... ]] { ... } else { ... }`, from the end of its first condition.
    pub(super) fn short_conditional(&mut self, condition: List) -> Result<CommandKind> {
        let mut branches = vec![(condition, self.short_body()?)];
        while self.eat_keyword("elif") {
            branches.push((self.list()?, self.short_body()?));
        }
        let mut otherwise = None;
        if self.eat_keyword("else") {
            self.skip_lines()?;
            otherwise = Some(self.short_body()?);
        }
        Ok(CommandKind::If {
            branches,
            otherwise,
        })
    }

    fn group_with_always(&mut self) -> Result<CommandKind> {
        let body = self.list_until("}")?;
        if !self.eat_keyword("always") {
            return Ok(CommandKind::Group(body));
        }
        self.skip_lines()?;
        self.expect_keyword("{")?;
        Ok(CommandKind::Always {
            body,
            afterwards: self.list_until("}")?,
        })
    }

    fn zsh_for(&mut self, is_foreach: bool) -> Result<CommandKind> {
        let mut names = Vec::new();
        loop {
            self.skip_blanks();
            let name = &self.rest()[..name_length(self.rest())];
            if !is_name(name) || (!names.is_empty() && matches!(name, "in" | "do")) {
                break;
            }
            names.push(self.take(name.len()).to_owned());
        }
        if names.is_empty() {
            return self.fail("a name");
        }
        self.skip_lines()?;
        let mut words = None;
        if self.eat_keyword("in") {
            words = Some(self.words()?);
        } else if self.eat("(") {
            let words = words.insert(Vec::new());
            while !self.eat(")") {
                let before = self.at;
                words.extend(self.words()?);
                self.skip_lines()?;
                if self.at == before {
                    return self.fail(")");
                }
            }
        }
        let body = if is_foreach {
            self.skip_blanks();
            self.eat(";");
            self.list_until("end")?
        } else {
            self.loop_body()?
        };
        Ok(CommandKind::For { names, words, body })
    }

    fn repeat(&mut self) -> Result<CommandKind> {
        let Some(count) = self.next_word()? else {
            return self.fail("a number");
        };
        Ok(CommandKind::Repeat {
            count,
            body: self.loop_body()?,
        })
    }

    /// Becomes a definition and a call, under a name that no other function has.
    fn anonymous_function(&mut self) -> Result<CommandKind> {
        let start = self.at;
        let name = format!("(anonymous {start})");
        self.skip_lines()?;
        let body = Rc::new(self.nested(Self::command)?);
        let mut words = vec![Word(vec![Part::Quoted(name.as_str().into())])];
        words.extend(self.words()?);
        let call = CommandKind::Simple(Simple {
            words,
            ..Simple::default()
        });
        let alone = |kind| Chain {
            first: Pipeline {
                negated: false,
                commands: vec![Command {
                    kind,
                    redirects: Vec::new(),
                    span: start..self.at,
                }],
            },
            rest: Vec::new(),
            background: false,
        };
        Ok(CommandKind::Group(vec![
            alone(CommandKind::Function { name, body }),
            alone(call),
        ]))
    }
}

/// The length of a wildcard for numbers, such as `<1-9>` or `<->`, at the start of `text`.
pub(super) fn number_range_length(text: &str) -> Option<usize> {
    let is_digit = |c: char| c.is_ascii_digit();
    let upper = text
        .strip_prefix('<')?
        .trim_start_matches(is_digit)
        .strip_prefix('-')?;
    let after = upper.trim_start_matches(is_digit).strip_prefix('>')?;
    Some(text.len() - after.len())
}
