//! The commands that start with a reserved word or a parenthesis.

use std::rc::Rc;

use super::parser::{Parser, Result, name_length};
use super::words::Context;
use crate::lang::bash::syntax::{Arm, Chain, CommandKind, List, Part, Pipeline, Word};

impl Parser<'_> {
    pub(super) fn compound(&mut self) -> Result<Option<CommandKind>> {
        if self.is_zsh()
            && let Some(kind) = self.zsh_compound()?
        {
            return Ok(Some(kind));
        }
        if let Some(expression) = self.arithmetic()? {
            return Ok(Some(CommandKind::Arithmetic(expression)));
        }
        if self.eat("(") {
            let list = self.list()?;
            return self.expect(")").map(|()| Some(CommandKind::Subshell(list)));
        }
        let keyword = self.keyword();
        let parse: fn(&mut Self) -> Result<CommandKind> = match keyword {
            "{" => |parser| parser.list_until("}").map(CommandKind::Group),
            "[[" => Self::test,
            "case" => Self::case,
            "coproc" => Self::coprocess,
            "for" | "select" => Self::for_loop,
            "function" => |parser| {
                let Some(name) = parser.next_word()? else {
                    return parser.fail("a name");
                };
                parser.function(&name)
            },
            "if" => Self::conditional,
            "until" => |parser| parser.while_loop(true),
            "while" => |parser| parser.while_loop(false),
            _ => return Ok(None),
        };
        self.eat(keyword);
        parse(self).map(Some)
    }

    /// What follows a function's name.
    pub(super) fn function(&mut self, name: &Word) -> Result<CommandKind> {
        let Some(name) = name.bare() else {
            return self.fail("a name");
        };
        self.skip_blanks();
        if let Some(after) = self
            .rest()
            .strip_prefix('(')
            .and_then(|rest| rest.trim_start().strip_prefix(')'))
        {
            self.at = self.text.len() - after.len();
        }
        self.skip_lines()?;
        let body = self.nested(Self::command)?;
        // `print("x")` is some other language, not a function.
        if matches!(body.kind, CommandKind::Simple(_)) && !self.is_zsh() {
            return self.fail("{");
        }
        Ok(CommandKind::Function {
            name: name.to_owned(),
            body: Rc::new(body),
        })
    }

    pub(super) fn list_until(&mut self, keyword: &'static str) -> Result<List> {
        let list = self.list()?;
        self.expect_keyword(keyword).map(|()| list)
    }

    fn conditional(&mut self) -> Result<CommandKind> {
        let condition = self.list()?;
        if self.is_zsh() && self.keyword() != "then" {
            return self.short_conditional(condition);
        }
        self.expect_keyword("then")?;
        let mut branches = vec![(condition, self.list()?)];
        while self.eat_keyword("elif") {
            branches.push((self.list_until("then")?, self.list()?));
        }
        let otherwise = if self.eat_keyword("else") {
            Some(self.list()?)
        } else {
            None
        };
        self.expect_keyword("fi").map(|()| CommandKind::If {
            branches,
            otherwise,
        })
    }

    fn while_loop(&mut self, until: bool) -> Result<CommandKind> {
        Ok(CommandKind::While {
            until,
            condition: self.list()?,
            body: self.loop_body()?,
        })
    }

    fn for_loop(&mut self) -> Result<CommandKind> {
        self.skip_blanks();
        if let Some(header) = self.arithmetic()? {
            return Ok(CommandKind::ArithmeticFor {
                header,
                body: self.loop_body()?,
            });
        }
        let name = self.take(name_length(self.rest())).to_owned();
        self.skip_lines()?;
        let mut words = None;
        if self.eat_keyword("in") {
            words = Some(self.words()?);
        }
        Ok(CommandKind::For {
            names: vec![name],
            words,
            body: self.loop_body()?,
        })
    }

    pub(super) fn loop_body(&mut self) -> Result<List> {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        if self.eat_keyword("{") {
            return self.list_until("}");
        }
        if self.is_zsh() && self.keyword() != "do" {
            return self.short_body();
        }
        self.expect_keyword("do")?;
        self.list_until("done")
    }

    fn case(&mut self) -> Result<CommandKind> {
        let Some(subject) = self.next_word()? else {
            return self.fail("a word");
        };
        self.skip_lines()?;
        self.expect_keyword("in")?;
        let mut arms = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat_keyword("esac") {
                return Ok(CommandKind::Case { subject, arms });
            }
            self.eat("(");
            let mut patterns = Vec::new();
            while patterns.is_empty() || self.eat("|") {
                let Some(pattern) = self.next_word()? else {
                    return self.fail("a pattern");
                };
                patterns.push(pattern);
                self.skip_blanks();
            }
            self.expect(")")?;
            // In zsh, the opening parenthesis may have belonged to the pattern: `(a|b))`.
            if self.is_zsh() {
                self.eat(")");
            }
            let body = self.list()?;
            let goes_on = self.eat(";;&") || self.eat(";&") || self.eat(";|");
            self.eat(";;");
            arms.push(Arm {
                patterns,
                body,
                goes_on,
            });
        }
    }

    /// Inside `[[ ]]`, `<`, `>` and parentheses compare and group.
    fn test(&mut self) -> Result<CommandKind> {
        let mut words: Vec<Word> = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat_keyword("]]") {
                return Ok(CommandKind::Test(words));
            }
            if words.last().and_then(Word::bare) == Some("=~") {
                words.push(self.word(Context::REGEX)?);
            } else if self.is_at_zsh_group()
                && matches!(words.last().and_then(Word::bare), Some("=" | "==" | "!="))
            {
                words.push(self.word_from_group()?);
            } else if let Some(word) = self.next_word()? {
                words.push(word);
            } else if let Some(operator) = ["&&", "||", "(", ")", "<", ">"]
                .into_iter()
                .find(|token| self.eat(token))
            {
                words.push(Word(vec![Part::Bare(operator.into())]));
            } else {
                return self.fail("]]");
            }
        }
    }

    fn coprocess(&mut self) -> Result<CommandKind> {
        self.skip_blanks();
        let name = name_length(self.rest());
        if self.rest()[name..].trim_start().starts_with(['{', '(']) {
            self.take(name);
        }
        let first = Pipeline {
            negated: false,
            commands: vec![self.nested(Self::command)?],
        };
        Ok(CommandKind::Subshell(vec![Chain {
            first,
            rest: Vec::new(),
            background: false,
        }]))
    }
}
