//! Operators and their operands.

use std::rc::Rc;

use super::cursor::{DASHES, DOUBLE_QUOTES, Parser, Result, SINGLE_QUOTES, is_name_char};
use crate::lang::powershell::syntax::{Expr, Suffix};

/// Whether a comma makes a list here, or ends the expression as it does in a method's arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Commas {
    List,
    End,
}

impl Parser<'_> {
    pub fn expression(&mut self) -> Result<Expr> {
        self.choice(Commas::List)
    }

    pub fn expression_without_commas(&mut self) -> Result<Expr> {
        self.choice(Commas::End)
    }

    fn choice(&mut self, commas: Commas) -> Result<Expr> {
        let condition = self.operators(0, commas)?;
        if !self.eat_after_blanks("? ") {
            return Ok(condition);
        }
        self.skip_lines();
        let first = self.nested(|parser| parser.choice(commas))?;
        self.expect(":")?;
        self.skip_lines();
        let second = self.nested(|parser| parser.choice(commas))?;
        Ok(Expr::Choice(Box::new([condition, first, second])))
    }

    /// Takes the operators that bind at least as tightly as `weakest`.
    fn operators(&mut self, weakest: u8, commas: Commas) -> Result<Expr> {
        let first = self.list(commas)?;
        let mut rest = Vec::new();
        loop {
            let start = self.at;
            self.skip_blanks();
            match self.operator() {
                Some((operator, strength)) if strength >= weakest => {
                    self.skip_lines();
                    let right = self.nested(|parser| parser.operators(strength + 1, commas))?;
                    rest.push((operator, right));
                }
                _ => {
                    self.at = start;
                    break;
                }
            }
        }
        if rest.is_empty() {
            return Ok(first);
        }
        Ok(Expr::Operators(first.into(), rest))
    }

    /// A binary operator, and how tightly it binds.
    fn operator(&mut self) -> Option<(String, u8)> {
        if let Some(name) = self.dashed_name() {
            let strength = match name.as_str() {
                "and" | "or" | "xor" => 0,
                "band" | "bor" | "bxor" => 1,
                "f" => 6,
                _ => 2,
            };
            return Some((name, strength));
        }
        let symbols = [
            ("??", 3),
            ("+", 4),
            ("-", 4),
            ("*", 5),
            ("/", 5),
            ("%", 5),
            ("..", 7),
        ];
        let (symbol, strength) = symbols.into_iter().find(|(symbol, _)| self.eat(symbol))?;
        // `+=` assigns, and `*>` redirects.
        if self.sees("=") || self.sees(">") {
            return None;
        }
        Some((symbol.to_owned(), strength))
    }

    fn dashed_name(&mut self) -> Option<String> {
        let after = self.rest().strip_prefix(DASHES)?;
        if !after.starts_with(|c: char| c.is_ascii_alphabetic()) {
            return None;
        }
        self.next();
        Some(
            self.take_while(|c| c.is_ascii_alphabetic())
                .to_ascii_lowercase(),
        )
    }

    fn list(&mut self, commas: Commas) -> Result<Expr> {
        let first = self.nested(Self::operand)?;
        if commas == Commas::End || !self.eat_after_blanks(",") {
            return Ok(first);
        }
        let mut items = vec![first];
        loop {
            self.skip_lines();
            items.push(self.nested(Self::operand)?);
            if !self.eat_after_blanks(",") {
                return Ok(Expr::List(items));
            }
        }
    }

    fn operand(&mut self) -> Result<Expr> {
        let symbols = ["++", "--", "!", "-", "+", ","];
        let mut operator = self.dashed_name();
        if operator.is_none() {
            operator = symbols
                .into_iter()
                .find(|symbol| self.eat(symbol))
                .map(Into::into);
        }
        if let Some(operator) = operator {
            self.skip_lines();
            return Ok(Expr::Unary(operator, self.nested(Self::operand)?.into()));
        }
        if !self.sees("[") {
            return self.value_with_suffixes();
        }
        let name = self.bracketed('[', "]")?.trim().to_ascii_lowercase();
        let next = self.rest().trim_start_matches([' ', '\t']);
        let starts_value = |c: char| "$(@[{'\"".contains(c) || c.is_ascii_digit();
        if !next.starts_with(starts_value) {
            return self.suffixes(Expr::Type(name));
        }
        self.skip_blanks();
        Ok(Expr::Cast(name, self.nested(Self::operand)?.into()))
    }

    pub fn value_with_suffixes(&mut self) -> Result<Expr> {
        let value = self.value()?;
        self.suffixes(value)
    }

    fn value(&mut self) -> Result<Expr> {
        let rest = self.rest();
        if self.eat("(") || self.eat("$(") {
            Ok(Expr::Group(self.block_until(")")?))
        } else if self.eat("@(") {
            Ok(Expr::Array(self.block_until(")")?))
        } else if self.eat("@{") {
            self.table()
        } else if self.eat("{") {
            Ok(Expr::ScriptBlock(Rc::new(self.script_block()?)))
        } else if self.eat("$") {
            Ok(Expr::Variable(self.variable_name()?))
        } else if self.eat("@") {
            self.here_string()
        } else if rest.starts_with(SINGLE_QUOTES) || rest.starts_with(DOUBLE_QUOTES) {
            self.quoted()
        } else if rest.starts_with(|c: char| c.is_ascii_digit()) {
            Ok(self.number())
        } else {
            Err(self.problem("a value"))
        }
    }

    /// Any number but a plain integer stays text.
    fn number(&mut self) -> Expr {
        let start = self.at;
        self.take_while(is_name_char);
        let fraction = self.rest().strip_prefix('.').unwrap_or("");
        if fraction.starts_with(|c: char| c.is_ascii_digit()) {
            self.next();
            self.take_while(is_name_char);
        }
        let text = &self.text[start..self.at];
        text.parse()
            .map_or_else(|_| Expr::literal(text), Expr::Number)
    }

    /// After its `@{`.
    fn table(&mut self) -> Result<Expr> {
        let mut entries = Vec::new();
        loop {
            self.skip_lines();
            if self.eat("}") {
                return Ok(Expr::Table(entries));
            }
            if !self.eat(";") {
                let key = self.name()?;
                self.expect("=")?;
                self.skip_lines();
                entries.push((key, self.statement()?));
            }
        }
    }

    /// A key or a member's name, which may also be a string or a variable.
    fn name(&mut self) -> Result<Expr> {
        match self.take_while(is_name_char) {
            "" => self.nested(Self::value),
            name => Ok(Expr::literal(name)),
        }
    }

    fn suffixes(&mut self, value: Expr) -> Result<Expr> {
        let mut suffixes = Vec::new();
        while let Some(suffix) = self.nested(Self::suffix)? {
            suffixes.push(suffix);
        }
        if suffixes.is_empty() {
            return Ok(value);
        }
        Ok(Expr::Suffixes(value.into(), suffixes))
    }

    fn suffix(&mut self) -> Result<Option<Suffix>> {
        if self.eat("++") || (!self.rest().starts_with("--%") && self.eat("--")) {
            return Ok(Some(Suffix::Step));
        }
        if self.eat("[") || self.eat("?[") {
            self.skip_lines();
            let index = self.expression()?;
            self.expect("]")?;
            return Ok(Some(Suffix::Index(index)));
        }
        let start = self.at;
        let has_dot = self.eat(".") || self.eat("::") || self.eat("?.");
        // A chain of calls may go on after a dot at the end of a line.
        if has_dot && self.rest().starts_with(['\n', '\r']) {
            self.skip_lines();
        }
        if !has_dot
            || !self
                .rest()
                .starts_with(|c| is_name_char(c) || "$'\"(".contains(c))
        {
            self.at = start;
            return Ok(None);
        }
        let name = self.name()?;
        if self.sees("{") || self.sees("(") {
            return Ok(Some(Suffix::Method(name, self.method_arguments()?)));
        }
        Ok(Some(Suffix::Property(name)))
    }

    /// `(a, b)`, or the one script block of `.ForEach{…}`.
    fn method_arguments(&mut self) -> Result<Vec<Expr>> {
        let has_brackets = self.eat("(");
        let mut arguments = Vec::new();
        self.skip_lines();
        while !self.sees(")") {
            let start = self.at;
            arguments.push(if has_brackets {
                self.expression_without_commas()?
            } else {
                self.value()?
            });
            self.note_word("method argument", start);
            if !has_brackets {
                break;
            }
            self.skip_lines();
            if !self.eat(",") {
                break;
            }
            self.skip_lines();
        }
        if has_brackets {
            self.expect(")")?;
        }
        Ok(arguments)
    }
}
