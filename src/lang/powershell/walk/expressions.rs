//! The value of an expression.

use std::rc::Rc;

use super::value::{self, Code, Item, Value, as_text, short_type, truth};
use super::walker::Walker;
use crate::lang::powershell::syntax::{Expr, Part, ScriptBlock, Statement, Suffix};
use crate::machine::Walk;

impl Walker<'_> {
    pub fn evaluate(&mut self, expr: &Expr) -> Value {
        match expr {
            Expr::Text(parts) | Expr::Word(parts) => self.string(parts),
            Expr::Number(number) => vec![Item::Number(*number)],
            Expr::Variable(name) => self.variable(name),
            Expr::List(items) => {
                let items = items.iter().flat_map(|item| self.evaluate(item)).collect();
                self.bounded(items)
            }
            Expr::Group(block) => self.group(block),
            Expr::Array(block) => value::array(self.block(block)),
            Expr::Table(entries) => self.step(|walker| {
                let mut table = Vec::new();
                for (key, value) in entries {
                    table.push((as_text(&walker.evaluate(key)), walker.statement(value)));
                }
                vec![Item::Table(table.into())]
            }),
            Expr::ScriptBlock(script) => vec![Item::Code(self.code(script))],
            Expr::Type(name) => vec![Item::Type(short_type(name))],
            Expr::Cast(name, operand) => self.step(|walker| walker.cast(name, operand)),
            Expr::Unary(operator, operand) => self.step(|walker| walker.unary(operator, operand)),
            Expr::Operators(first, rest) => self.step(|walker| {
                let mut value = walker.evaluate(first);
                for (operator, right) in rest {
                    // The right side of `$false -and …` does not run.
                    let is_settled = matches!(
                        (operator.as_str(), truth(&value)),
                        ("and", Some(false)) | ("or", Some(true))
                    );
                    if !is_settled {
                        let right = walker.evaluate(right);
                        value = walker.operate(value, operator, right);
                    }
                }
                value
            }),
            Expr::Suffixes(owner, suffixes) => self.step(|walker| walker.suffixes(owner, suffixes)),
            Expr::Choice(parts) => self.step(|walker| {
                let [condition, first, second] = &**parts;
                let takes_first = truth(&walker.evaluate(condition))
                    .unwrap_or_else(|| walker.machine.branches.choose(2) == 0);
                walker.evaluate(if takes_first { first } else { second })
            }),
        }
    }

    pub fn code(&self, script: &Rc<ScriptBlock>) -> Code {
        Code {
            script: Rc::clone(script),
            source: self.machine.recorder.source.clone(),
        }
    }

    fn string(&mut self, parts: &[Part]) -> Value {
        let mut text = String::new();
        for part in parts {
            match part {
                Part::Literal(literal) => text.push_str(literal),
                Part::Value(expr) => {
                    let piece = as_text(&self.evaluate(expr));
                    if self.machine.budget.spend(piece.len()) {
                        text.push_str(&piece);
                    }
                }
            }
        }
        value::text(text)
    }

    /// In brackets, an assignment also has a value.
    fn group(&mut self, block: &[Statement]) -> Value {
        let output = self.block(block);
        match block {
            [
                Statement::Assign {
                    target: Expr::Variable(name),
                    ..
                },
            ] => self.variable(name),
            _ => output,
        }
    }

    fn cast(&mut self, name: &str, operand: &Expr) -> Value {
        let value = self.evaluate(operand);
        match &*short_type(name) {
            "void" => Value::new(),
            "string" if !name.ends_with(']') => value::text(as_text(&value)),
            "bool" => value::from_truth(truth(&value)),
            "xml" | "datetime" | "char" | "regex" => value::unknown(),
            name @ ("fileinfo" | "directoryinfo" | "streamwriter") => {
                self.static_call(name, "new", &[value])
            }
            _ => value,
        }
    }

    fn unary(&mut self, operator: &str, operand: &Expr) -> Value {
        let value = self.evaluate(operand);
        match (operator, &value[..]) {
            ("not" | "!", _) => value::from_truth(truth(&value).map(|truth| !truth)),
            ("-", [Item::Number(number)]) => vec![Item::Number(number.wrapping_neg())],
            ("," | "+", _) => value,
            ("join", _) => value::text(value::joined(&value, "")),
            ("++" | "--", _) => {
                self.assign(operand, value::unknown());
                Value::new()
            }
            _ => value::unknown(),
        }
    }

    pub fn suffixes(&mut self, owner: &Expr, suffixes: &[Suffix]) -> Value {
        let mut value = self.evaluate(owner);
        for (position, suffix) in suffixes.iter().enumerate() {
            value = match suffix {
                Suffix::Property(name) => {
                    let name = as_text(&self.evaluate(name)).to_ascii_lowercase();
                    self.property(&value, &name)
                }
                Suffix::Method(name, arguments) => {
                    let name = as_text(&self.evaluate(name)).to_ascii_lowercase();
                    let arguments: Vec<_> = arguments.iter().map(|it| self.evaluate(it)).collect();
                    let adds = position == 0 && matches!(name.as_str(), "add" | "addrange");
                    if adds && let [more] = &arguments[..] {
                        value.extend_from_slice(more);
                        self.assign(owner, value);
                        return Value::new();
                    }
                    self.method(&value, &name, &arguments)
                }
                Suffix::Index(index) => {
                    let index = self.evaluate(index);
                    self.index(value, &index)
                }
                Suffix::Step => {
                    self.assign(owner, value::unknown());
                    Value::new()
                }
            };
            value = self.bounded(value);
        }
        value
    }

    fn index(&mut self, value: Value, index: &[Item]) -> Value {
        match (&value[..], value::as_number(index)) {
            ([Item::Table(_)], None) => self.property(&value, &as_text(index)),
            // Any of them may be meant, and a listing's order is not known.
            (_, None) | ([Item::File(_), ..], _) => self.any_item(&value),
            ([only], _) => vec![only.taken()],
            (items, Some(number)) => {
                let position = number.rem_euclid(items.len().max(1) as i64) as usize;
                Value::from_iter(items.get(position).cloned())
            }
        }
    }
}
