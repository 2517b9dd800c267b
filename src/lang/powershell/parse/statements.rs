//! Blocks, and the statements that start with a keyword.

use std::rc::Rc;

use super::cursor::{DASHES, Parser, Result, ends_word, is_line_end, is_name_char};
use crate::lang::powershell::syntax::{Block, Jump, Parameter, ScriptBlock, Statement};

impl Parser<'_> {
    /// Fills `script` as far as it parses.
    pub fn script(&mut self, script: &mut ScriptBlock) -> Result<()> {
        while self.eat_keyword("using") {
            self.take_while(|c| !is_line_end(c) && c != ';');
            self.eat(";");
        }
        let start = self.at;
        self.attributes()?;
        if self.eat_keyword("param") {
            script.parameters = self.parameters()?;
        } else {
            self.at = start;
        }
        self.statements(&mut script.body)
    }

    /// After its `{`.
    pub fn script_block(&mut self) -> Result<ScriptBlock> {
        let mut script = ScriptBlock::default();
        self.script(&mut script)?;
        self.expect("}")?;
        Ok(script)
    }

    /// Up to a closing bracket, or the end.
    fn statements(&mut self, block: &mut Block) -> Result<()> {
        loop {
            self.skip_lines();
            if matches!(self.peek(), None | Some(')' | '}')) {
                return Ok(());
            }
            if !self.eat(";") {
                block.push(self.statement()?);
            }
        }
    }

    /// After the opening bracket.
    pub fn block_until(&mut self, close: &'static str) -> Result<Block> {
        let mut block = Block::new();
        self.statements(&mut block)?;
        self.expect(close)?;
        Ok(block)
    }

    fn body(&mut self) -> Result<Block> {
        self.expect("{")?;
        self.block_until("}")
    }

    fn condition(&mut self) -> Result<Block> {
        self.expect("(")?;
        self.block_until(")")
    }

    pub fn statement(&mut self) -> Result<Statement> {
        self.nested(Self::keyword_statement)
    }

    fn keyword_statement(&mut self) -> Result<Statement> {
        // The label of a loop.
        if self.eat(":") {
            self.take_while(is_name_char);
            self.skip_lines();
        }
        let (start, keyword) = (self.at, self.peek_keyword());
        self.at += keyword.len();
        self.skip_blanks();
        Ok(match keyword.as_str() {
            "if" => self.if_statement()?,
            "foreach" => self.foreach_statement()?,
            "for" | "while" | "do" => self.loop_statement(&keyword)?,
            "switch" => self.switch_statement()?,
            "try" => self.try_statement()?,
            "trap" => Statement::Try {
                body: Block::new(),
                handlers: vec![self.handler()?],
                finally: Block::new(),
            },
            "function" | "filter" => self.function(keyword == "filter")?,
            "begin" | "process" | "end" | "clean"
                if self.sees("{") || self.peek().is_some_and(is_line_end) =>
            {
                Statement::Section {
                    is_for_each_input: keyword == "process",
                    body: self.body()?,
                }
            }
            "class" | "enum" => {
                self.take_while(|c| c != '{');
                self.bracketed('{', "}")?;
                Statement::Unread
            }
            "break" | "continue" => {
                self.take_while(is_name_char);
                let jump = if keyword == "break" {
                    Jump::Break
                } else {
                    Jump::Continue
                };
                Statement::Jump(jump, Block::new())
            }
            "return" => self.jump(Jump::Return)?,
            "throw" => self.jump(Jump::Throw)?,
            "exit" => self.jump(Jump::Exit)?,
            _ => {
                self.at = start;
                self.chain_or_assignment()?
            }
        })
    }

    fn jump(&mut self, jump: Jump) -> Result<Statement> {
        let mut value = Block::new();
        if !self.is_at_statement_end() {
            value.push(self.statement()?);
        }
        Ok(Statement::Jump(jump, value))
    }

    pub fn is_at_statement_end(&self) -> bool {
        matches!(self.peek(), None | Some('\n' | '\r' | ';' | ')' | '}'))
    }

    fn if_statement(&mut self) -> Result<Statement> {
        let mut arms = vec![(self.condition()?, self.body()?)];
        while self.eat_keyword("elseif") {
            arms.push((self.condition()?, self.body()?));
        }
        let mut otherwise = Block::new();
        if self.eat_keyword("else") {
            otherwise = self.body()?;
        }
        Ok(Statement::If { arms, otherwise })
    }

    fn foreach_statement(&mut self) -> Result<Statement> {
        self.expect("(")?;
        self.expect("$")?;
        let variable = self.variable_name()?;
        self.skip_lines();
        if !self
            .take_while(|c| c.is_ascii_alphabetic())
            .eq_ignore_ascii_case("in")
        {
            return Err(self.problem("in"));
        }
        Ok(Statement::ForEach {
            variable,
            items: self.block_until(")")?,
            body: self.body()?,
        })
    }

    fn loop_statement(&mut self, keyword: &str) -> Result<Statement> {
        let mut start = Block::new();
        if keyword == "do" {
            let mut body = self.body()?;
            if !self.eat_keyword("while") && !self.eat_keyword("until") {
                return Err(self.problem("while"));
            }
            body.extend(self.condition()?);
            return Ok(Statement::Loop { start, body });
        }
        let mut head = self.condition()?.into_iter();
        if keyword == "for" {
            start.extend(head.next());
        }
        let mut body = Block::from_iter(head.next());
        body.extend(self.body()?.into_iter().chain(head));
        Ok(Statement::Loop { start, body })
    }

    fn switch_statement(&mut self) -> Result<Statement> {
        let mut is_exact = true;
        let mut reads_file = false;
        while self.rest().starts_with(DASHES) {
            self.next();
            reads_file = self.take_while(is_name_char).starts_with(['f', 'F']);
            is_exact = false;
            self.skip_blanks();
        }
        let mut subject = Block::new();
        if reads_file {
            self.argument_value()?;
        } else {
            subject = self.condition()?;
        }
        self.expect("{")?;
        let mut arms = Vec::new();
        loop {
            self.skip_lines();
            if self.eat("}") {
                return Ok(Statement::Switch {
                    subject,
                    is_exact,
                    arms,
                });
            }
            if !self.eat(";") {
                arms.push((self.argument_value()?, self.body()?));
            }
        }
    }

    fn try_statement(&mut self) -> Result<Statement> {
        let body = self.body()?;
        let mut handlers = Vec::new();
        while self.eat_keyword("catch") {
            handlers.push(self.handler()?);
        }
        let mut finally = Block::new();
        if self.eat_keyword("finally") {
            finally = self.body()?;
        }
        Ok(Statement::Try {
            body,
            handlers,
            finally,
        })
    }

    fn handler(&mut self) -> Result<Block> {
        self.attributes()?;
        while self.eat(",") {
            self.attributes()?;
        }
        self.body()
    }

    fn function(&mut self, is_filter: bool) -> Result<Statement> {
        let start = self.at;
        while !ends_word(self.rest()) {
            self.next();
        }
        let name = self.text[start..self.at].rsplit(':').next().unwrap_or("");
        self.skip_lines();
        let mut parameters = Vec::new();
        if self.sees("(") {
            parameters = self.parameters()?;
        }
        self.expect("{")?;
        let mut script = self.script_block()?;
        script.parameters.extend(parameters);
        if is_filter {
            script.body = vec![Statement::Section {
                is_for_each_input: true,
                body: script.body,
            }];
        }
        Ok(Statement::Function(name.to_lowercase(), Rc::new(script)))
    }

    fn parameters(&mut self) -> Result<Vec<Parameter>> {
        self.expect("(")?;
        let mut parameters = Vec::new();
        loop {
            let attributes = self.attributes()?;
            if self.eat(")") {
                return Ok(parameters);
            }
            self.expect("$")?;
            let name = self.variable_name()?.to_lowercase();
            self.skip_lines();
            let mut default = None;
            if self.eat("=") {
                self.skip_lines();
                default = Some(self.expression_without_commas()?);
            }
            parameters.push(Parameter {
                name,
                is_switch: attributes.contains("[switch]"),
                takes_input: attributes.contains("valuefrompipeline"),
                default,
            });
            self.skip_lines();
            self.eat(",");
        }
    }

    /// Any number of `[…]`, in lower case.
    fn attributes(&mut self) -> Result<String> {
        let start = self.at;
        self.skip_lines();
        while self.sees("[") {
            self.bracketed('[', "]")?;
            self.skip_lines();
        }
        Ok(self.text[start..self.at].to_ascii_lowercase())
    }
}
