//! Pipelines, redirects, and finding out what a command's name stands for.

use std::mem;

use super::calls::Scope;
use super::state::Definition;
use super::value::{self, Given, Item, Value, as_text, joined, truth};
use super::walker::Walker;
use crate::lang::powershell::syntax::{Argument, Expr, Redirect, Stage, Work};
use crate::machine::{Input, Lines, Walk};
use crate::path::partial::UNKNOWN_TEXT;

impl Walker<'_> {
    pub fn pipeline(&mut self, stages: &[Stage]) -> Value {
        let mut flowing = None;
        for (position, stage) in stages.iter().enumerate() {
            let is_used = position + 1 < stages.len() || self.open_readings > 1;
            let input = flowing.take();
            flowing = Some(self.at(&stage.span, |walker| walker.stage(stage, input, is_used)));
        }
        flowing.unwrap_or_default()
    }

    fn stage(&mut self, stage: &Stage, input: Option<Value>, is_used: bool) -> Value {
        let targets: Vec<_> = stage
            .redirects
            .iter()
            .map(|it| self.redirect_paths(it))
            .collect();
        let mut output = match &stage.work {
            Work::Expression(expr) => self.evaluate(expr),
            Work::Command {
                name,
                arguments,
                is_sourced,
            } => {
                let scope = if *is_sourced {
                    Scope::Callers
                } else {
                    Scope::Own
                };
                let is_used = is_used || !targets.is_empty();
                self.command(name, arguments, input, scope, is_used)
            }
        };
        for (redirect, paths) in stage.redirects.iter().zip(targets) {
            let mut text = UNKNOWN_TEXT.to_owned();
            if redirect.takes_output {
                text = joined(&mem::take(&mut output), "\n");
            }
            for path in paths {
                self.effects()
                    .write_text(&path, text.as_str().into(), redirect.appends);
            }
        }
        output
    }

    fn redirect_paths(&mut self, redirect: &Redirect) -> Vec<String> {
        let target = as_text(&self.evaluate(&redirect.target));
        match self.full_path(&target) {
            Some(path) if !self.prefers_what_if() => self.expand(path),
            _ => Vec::new(),
        }
    }

    pub fn prefers_what_if(&mut self) -> bool {
        self.state.variables.contains_key("whatifpreference")
            && truth(&self.variable("WhatIfPreference")) == Some(true)
    }

    /// An alias comes before a function, that before a cmdlet, and that before a program.
    fn command(
        &mut self,
        name: &Expr,
        arguments: &[Argument],
        input: Option<Value>,
        scope: Scope,
        is_used: bool,
    ) -> Value {
        let called = self.evaluate(name);
        if let [Item::Code(code)] = &called[..] {
            let given = self.given(arguments, false);
            return self.call(code, &given, input, scope);
        }
        let mut name = as_text(&called);
        if let Some(Definition::Alias(meant)) = self.state.commands.get(&name.to_lowercase()) {
            name = meant.clone();
        }
        let lower = name.to_lowercase();
        if let Some(Definition::Function(code)) = self.state.commands.get(&lower).cloned() {
            let given = self.given(arguments, false);
            return self.call(&code, &given, input, scope);
        }
        if lower.ends_with(".ps1") {
            let given = self.given(arguments, false);
            return self.run_file(&name, &given, scope);
        }
        if let Some(cmdlet) = self.find_cmdlet(&lower) {
            let given = self.given(arguments, false);
            return self.cmdlet(&cmdlet, given, input);
        }
        let given = self.given(arguments, true);
        // A new PowerShell takes a script block for its command.
        if matches!(lower.trim_end_matches(".exe"), "pwsh" | "powershell")
            && let Some(Given::Value(last)) = given.last()
            && let [Item::Code(code)] = &last[..]
        {
            return self
                .aside(|walker| walker.call(code, &[], input, Scope::Own))
                .0;
        }
        let argv = self.native_arguments(&name, &given);
        self.run_native(&argv, input.as_deref(), is_used)
    }

    fn given(&mut self, arguments: &[Argument], is_native: bool) -> Vec<Given> {
        let mut given = Vec::new();
        for argument in arguments {
            match argument {
                Argument::Parameter(name, value) => {
                    let value = value.as_ref().map(|value| self.evaluate(value));
                    given.push(Given::Parameter(name.clone(), value));
                }
                Argument::Splat(name) => given.extend(splatted(self.variable(name))),
                Argument::Value(expr) if is_native => {
                    given.push(Given::Value(self.native_word(expr)))
                }
                Argument::Value(expr) => given.push(Given::Value(self.evaluate(expr))),
            }
        }
        given
    }

    /// On Unix, PowerShell expands `~` and wildcards in a program's unquoted arguments.
    fn native_word(&mut self, expr: &Expr) -> Value {
        let value = self.evaluate(expr);
        match expr {
            Expr::List(_) => value::text(joined(&value, ",")),
            Expr::Word(_) => {
                let mut word = as_text(&value);
                if word == "~" || word.starts_with("~/") || word.starts_with("~\\") {
                    word.replace_range(..1, &as_text(&self.home()));
                }
                if self.is_windows() {
                    return value::text(word);
                }
                self.expand(word)
                    .into_iter()
                    .flat_map(value::text)
                    .collect()
            }
            _ => value,
        }
    }

    pub fn native_arguments(&self, name: &str, given: &[Given]) -> Vec<String> {
        let mut argv = vec![name.replace('\\', "/")];
        for argument in given {
            match argument {
                Given::Parameter(name, None) => argv.push(format!("-{name}")),
                Given::Parameter(name, Some(value)) => {
                    argv.push(format!("-{name}:{}", as_text(value)))
                }
                Given::Value(items) => {
                    argv.extend(items.iter().map(|item| item.text().to_string()))
                }
            }
        }
        argv
    }

    /// Returns the lines that the program prints.
    pub fn run_native(&mut self, argv: &[String], input: Option<&[Item]>, is_used: bool) -> Value {
        let lines = input.map_or_else(Lines::unknown, |it| Lines::exact(joined(it, "\n") + "\n"));
        let outer = mem::replace(&mut self.machine.streams.input, Input::new(lines));
        let ((), printed) = self.capture(is_used, |walker| walker.process().exec(argv));
        self.machine.streams.input = outer;
        let mut output: Value = printed.text.lines().flat_map(value::text).collect();
        if !printed.exact {
            output.extend(value::unknown());
        }
        self.bounded(output)
    }
}

fn splatted(value: Value) -> Vec<Given> {
    match &value[..] {
        [Item::Table(table)] => {
            let entries = table.iter().cloned();
            entries
                .map(|(name, value)| Given::Parameter(name, Some(value)))
                .collect()
        }
        _ => value
            .into_iter()
            .map(|item| Given::Value(vec![item]))
            .collect(),
    }
}
