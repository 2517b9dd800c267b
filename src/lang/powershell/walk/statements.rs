//! Branches, loops and the other statements.

use super::state::Definition;
use super::value::{Item, Value, as_text, truth};
use super::walker::Walker;
use crate::effect::Report;
use crate::lang::powershell::syntax::{Block, Expr, Jump, Link, Pipeline, Statement};
use crate::machine::Walk;
use crate::path::partial::is_known;

/// The second round of a `while` sees what the first has set.
const ROUNDS: usize = 2;

impl Walker<'_> {
    pub fn block(&mut self, block: &[Statement]) -> Value {
        let mut output = Value::new();
        for statement in block {
            if self.state.jump.is_some() || self.machine.budget.is_exceeded() {
                break;
            }
            output.extend(self.statement(statement));
        }
        self.bounded(output)
    }

    pub fn statement(&mut self, statement: &Statement) -> Value {
        match statement {
            Statement::Chain(chain) => return self.chain(chain),
            Statement::If { arms, otherwise } => {
                return self.step(|it| it.choose_arm(arms, otherwise));
            }
            Statement::ForEach {
                variable,
                items,
                body,
            } => {
                let items = self.used_block(items);
                let output = self.for_each(&items, |walker, item| {
                    walker.state.set(variable, vec![item.clone()]);
                    walker.round(body)
                });
                self.state.jump.take_if(|jump| *jump == Jump::Break);
                return output;
            }
            Statement::Loop { start, body } => return self.step(|it| it.repeat(start, body)),
            Statement::Switch {
                subject,
                is_exact,
                arms,
            } => {
                let subject = self.used_block(subject);
                let output = self.for_each(&subject, |it, item| it.switch(item, *is_exact, arms));
                self.state.jump.take_if(|jump| *jump == Jump::Break);
                return output;
            }
            Statement::Try {
                body,
                handlers,
                finally,
            } => {
                return self.step(|walker| walker.try_block(body, handlers, finally));
            }
            Statement::Section { body, .. } => return self.step(|walker| walker.block(body)),
            Statement::Jump(jump, value) => {
                let output = self.block(value);
                self.state.jump = Some(*jump);
                if *jump == Jump::Return {
                    return output;
                }
            }
            Statement::Assign {
                target,
                operator,
                value,
                span,
            } => {
                self.each_reading(|walker| {
                    walker.at(span, |walker| {
                        let mut value = walker.statement(value);
                        if let Some(operator) = operator {
                            let old = walker.evaluate(target);
                            value = walker.operate(old, operator, value);
                        }
                        walker.assign(target, value);
                    });
                    Value::new()
                });
            }
            Statement::Function(name, script) => {
                let function = Definition::Function(self.code(script));
                self.state.commands.insert_mut(name.clone(), function);
            }
            Statement::Unread => self.effects().report(Report::UnseenCode),
        }
        Value::new()
    }

    /// All that `block` may put out.
    fn used_block(&mut self, block: &Block) -> Value {
        let mut items = Value::new();
        self.each_reading(|walker| {
            let output = walker.block(block);
            if walker.machine.branches.reading.index == 0 || !items.ends_with(&output) {
                items.extend(output);
            }
            Value::new()
        });
        items
    }

    /// A command is taken to succeed, so `&&` goes on and `||` only may.
    fn chain(&mut self, chain: &[(Link, Pipeline)]) -> Value {
        let mut output = Value::new();
        for (link, pipeline) in chain {
            let walk = |walker: &mut Self| walker.each_reading(|walker| walker.pipeline(pipeline));
            if *link == Link::Or {
                self.machine.note_decision();
                self.perhaps(walk);
            } else {
                output.extend(walk(self));
            }
        }
        output
    }

    fn choose_arm(&mut self, arms: &[(Block, Block)], otherwise: &Block) -> Value {
        let mut open_arms = Vec::new();
        let mut certain_arm = otherwise;
        for (condition, body) in arms {
            let mut truths = Vec::new();
            self.each_reading(|walker| {
                truths.push(truth(&walker.block(condition)));
                Value::new()
            });
            self.machine.note_decision();
            if truths.iter().all(|truth| *truth == Some(true)) {
                certain_arm = body;
                break;
            }
            if truths.iter().any(|truth| *truth != Some(false)) {
                open_arms.push(self.aside(|walker| walker.block(body)));
                self.machine.note_decision();
            }
        }
        let mut outputs = vec![self.branch(open_arms.is_empty(), |it| it.block(certain_arm))];
        for (output, state) in open_arms {
            self.state.join(state);
            outputs.push(output);
        }
        // As in a loop that filters: no output gives nothing to follow.
        outputs.retain(|output| !output.is_empty());
        self.one_of(outputs)
    }

    fn round(&mut self, body: &Block) -> Value {
        let output = self.block(body);
        self.state.jump.take_if(|jump| *jump == Jump::Continue);
        output
    }

    fn repeat(&mut self, start: &Block, body: &Block) -> Value {
        self.block(start);
        let mut output = Value::new();
        for _ in 0..ROUNDS {
            output.extend(self.perhaps(|walker| walker.round(body)));
        }
        output
    }

    fn switch(&mut self, item: &Item, is_exact: bool, arms: &[(Expr, Block)]) -> Value {
        self.state.set("_", vec![item.clone()]);
        self.machine.note_decision();
        let subject = item.text();
        let mut has_matched = false;
        let mut taken = Vec::new();
        for (label, body) in arms {
            let label = as_text(&self.evaluate(label));
            let is_equal = label.eq_ignore_ascii_case(&subject);
            let is_decided = is_exact && is_known(&label) && is_known(&subject);
            let is_default = label.eq_ignore_ascii_case("default");
            if is_default && has_matched || !is_default && is_decided && !is_equal {
                continue;
            }
            has_matched |= is_decided && is_equal;
            taken.push(self.perhaps(|walker| walker.round(body)));
        }
        self.one_of(taken)
    }

    fn try_block(&mut self, body: &Block, handlers: &[Block], finally: &Block) -> Value {
        let mut output = self.block(body);
        if !handlers.is_empty() {
            self.state.jump.take_if(|jump| *jump == Jump::Throw);
        }
        let jump = self.state.jump.take();
        for handler in handlers {
            self.machine.note_decision();
            self.perhaps(|walker| walker.block(handler));
        }
        output.extend(self.block(finally));
        self.state.jump = self.state.jump.or(jump);
        output
    }
}
