//! Whole texts: the call's command, `Invoke-Expression`, `pwsh -Command` and `.ps1` files.

use std::rc::Rc;

use super::calls::Scope;
use super::state::State;
use super::value::{self, Code, Given, Value, as_text};
use super::walker::Walker;
use crate::effect::{Report, Span};
use crate::lang::powershell::parse::{Problem, parse, parse_word};
use crate::lang::powershell::syntax::Jump;
use crate::lang::unparsed;
use crate::limits::Exceeded;
use crate::machine::{Process, Script, Walk};
use crate::path::Flavour;
use crate::path::partial::{dir_name, is_known, starts_unknown};
use crate::programs;

/// Walks the call's own command, and returns where its here-strings are.
pub fn run_command(process: &mut Process, text: &str) -> Vec<Span> {
    let parsed = parse(text);
    start(process, |walker| {
        walker.at(&(0..text.len()), |walker| {
            if matches!(parsed.problem, None | Some(Problem::Syntax { .. })) {
                walker.block(&parsed.script.body);
            }
            walker.report_problem(text, parsed.problem, true);
        });
    });
    parsed.here_strings
}

/// Walks `script` in a new PowerShell.
pub fn run_script(process: &mut Process, script: Script, args: &[String]) {
    let given = args.iter().map(|word| match word.strip_prefix('-') {
        Some(name) => Given::Parameter(name.to_owned(), None),
        None => Given::Value(value::text(word.as_str())),
    });
    let given: Vec<_> = given.collect();
    start(process, |walker| match script {
        Script::Text(text) => _ = walker.run_text(text),
        Script::File(path) => _ = walker.run_file(path, &given, Scope::Own),
    });
    process.machine.streams.is_output_described = false;
}

fn start(process: &mut Process, walk: impl FnOnce(&mut Walker)) {
    let outer = process.machine.view.flavour;
    if outer != Flavour::Posix {
        process.machine.view.flavour = Flavour::Windows;
    }
    walk(&mut Walker {
        machine: process.machine,
        runner: process.runner,
        state: State::new(process.env.exported()),
        start_dir: Rc::clone(&process.env.dir().physical),
        outer_variables: Vec::new(),
        open_readings: 0,
    });
    process.machine.view.flavour = outer;
}

impl Walker<'_> {
    /// Walks `text` in the present scope.
    pub fn run_text(&mut self, text: &str) -> Value {
        if !is_known(text) && text.lines().any(starts_unknown) {
            self.state.env.unset_is_unknown = true;
        }
        let code = self.compile(text.into(), true);
        self.call(&code, &[], None, Scope::Callers)
    }

    /// A script that cannot be followed counts as an unknown program.
    pub fn run_file(&mut self, path: &str, given: &[Given], scope: Scope) -> Value {
        let path = self.full_path(path).unwrap_or_default();
        let resolved = self.files().resolve(&path);
        let is_by_agent = self.files().is_written_by_command(&path);
        let variables = self.state.variables.clone();
        let output = self.process().read_script(&path).and_then(|text| {
            self.state.set("PSScriptRoot", value::text(dir_name(&path)));
            self.state.set("PSCommandPath", value::text(path.as_str()));
            self.script(&resolved, |walker| {
                let code = walker.compile(text, is_by_agent);
                walker.call(&code, given, None, scope)
            })
        });
        self.state.restore("psscriptroot", &variables);
        self.state.restore("pscommandpath", &variables);
        self.state.jump.take_if(|jump| *jump == Jump::Exit);
        output.unwrap_or_else(|| {
            let argv = self.native_arguments(&path, given);
            programs::describe_unknown(&mut self.process(), &argv);
            self.state.env.unset_is_unknown |= scope == Scope::Callers;
            value::unknown()
        })
    }

    pub fn compile(&mut self, mut text: Rc<str>, is_by_agent: bool) -> Code {
        if !self.machine.budget.spend(text.len()) {
            text = "".into();
        }
        let parsed = parse(&text);
        self.report_problem(&text, parsed.problem, is_by_agent);
        Code {
            script: Rc::new(parsed.script),
            source: Some(text),
        }
    }

    /// After a syntax error, the paths in the text are reported only if the agent wrote it, since
    /// only then can the agent correct it.
    fn report_problem(&mut self, text: &str, problem: Option<Problem>, is_by_agent: bool) {
        match problem {
            None => {}
            Some(Problem::TooDeep) => self.machine.budget.exceed(Exceeded::Nesting),
            Some(Problem::TooLong) => self.machine.budget.exceed(Exceeded::Steps),
            Some(Problem::Syntax { expected, at }) => {
                self.effects().report(Report::UnseenCode);
                if is_by_agent {
                    let line = 1 + text[..at].matches('\n').count();
                    let problem = format!("expected {expected} on line {line}").into();
                    self.each_reading(|walker| walker.mention_paths(text, &problem));
                }
            }
        }
    }

    fn mention_paths(&mut self, text: &str, problem: &Rc<str>) -> Value {
        for word in unparsed::words(self.machine, text, &['(']) {
            let Some(expr) = parse_word(&word.replace(' ', "` ")) else {
                continue;
            };
            let text = as_text(&self.evaluate(&expr));
            if let Some(path) = self.full_path(&text) {
                unparsed::mention(self.machine, &self.state.env, &path, problem);
            }
        }
        Value::new()
    }
}
