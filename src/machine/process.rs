//! A running program, and how it starts other programs and scripts.

use std::io::ErrorKind;
use std::rc::Rc;

use super::effects::Effects;
use super::environment::Environment;
use super::files::Files;
use super::parts::Machine;
use super::streams::Stdio;
use super::walk::Walk;
use crate::effect::Action;
use crate::limits::Exceeded;
use crate::path::Flavour;
use crate::path::partial::UNKNOWN_TEXT;
use crate::text;

/// The words that are kept with an [`Action::Start`]: enough for a subcommand and its options.
const KEPT_WORDS: usize = 8;
const KEPT_WORD_BYTES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Bash,
    Zsh,
    /// Windows' `cmd`.
    Cmd,
    PowerShell,
    Python,
    JavaScript,
    /// Also PHP, whose variables, strings and `.` are Perl's.
    Perl,
    Ruby,
}

#[derive(Clone, Copy)]
pub enum Script<'a> {
    Text(&'a str),
    File(&'a str),
}

/// Knows the programs and the languages.
pub trait Runner {
    /// Makes `process` do what the program `argv` would.
    fn program(&self, process: &mut Process, argv: &[String]);
    /// Makes `process` the interpreter of `script`. For a shell, `args` starts with `$0`.
    fn script(&self, process: &mut Process, language: Language, script: Script, args: &[String]);
}

/// Changes to its environment end with it.
pub struct Process<'m> {
    pub machine: &'m mut Machine,
    pub runner: &'m dyn Runner,
    pub env: Environment,
}

impl Walk for Process<'_> {
    fn machine(&mut self) -> &mut Machine {
        self.machine
    }
}

impl Process<'_> {
    pub fn files(&self) -> Files<'_> {
        self.machine.files(&self.env)
    }

    pub fn effects(&mut self) -> Effects<'_> {
        self.machine.effects(&self.env)
    }

    pub fn stdio(&mut self) -> Stdio<'_> {
        self.machine.stdio()
    }

    /// An exported variable.
    pub fn variable(&mut self, name: &str) -> Option<Rc<str>> {
        let binding = self.env.binding(name);
        if !binding.exported {
            return None;
        }
        binding.values[self.machine.branches.choose(binding.values.len())].text()
    }

    pub fn change_dir(&mut self, folder: &str) {
        let physical = self.files().resolve(folder);
        self.env.move_to(&physical, &physical);
    }

    /// The text of a small file, which may be standard input.
    pub fn contents(&mut self, path: &str) -> Option<Rc<str>> {
        let resolved = self.files().resolve(path);
        self.read(&resolved).ok()
    }

    /// Like [`Self::contents`], but a FIFO, a device or a loop of links ends the walk.
    pub fn read_script(&mut self, path: &str) -> Option<Rc<str>> {
        let resolved = self.effects().resolve(path, true);
        let text = self.read(&resolved);
        if text == Err(ErrorKind::InvalidInput) {
            self.machine
                .budget
                .exceed(Exceeded::NotAFile(path.to_owned()));
        }
        text.ok()
    }

    fn read(&mut self, resolved: &str) -> Result<Rc<str>, ErrorKind> {
        match resolved {
            "/dev/stdin" | "/dev/fd/0" => Ok(self.stdio().input().text),
            "/dev/null" => Ok("".into()),
            path => self
                .machine
                .view
                .contents(path)
                .map_err(|error| error.kind()),
        }
    }

    /// Starts the program `argv` as a child, in `folder`.
    pub fn run(&mut self, folder: &str, argv: &[String]) {
        let mut child = Process {
            machine: self.machine,
            runner: self.runner,
            env: self.env.clone(),
        };
        if folder != "." {
            child.change_dir(folder);
        }
        child.exec(argv);
        self.machine.streams.is_output_described = true;
    }

    /// Becomes the program `argv`.
    pub fn exec(mut self, argv: &[String]) {
        if argv.is_empty() {
            return;
        }
        self.step(|process| {
            let words = argv.iter().take(KEPT_WORDS);
            let words = words.map(|word| text::cut(word, KEPT_WORD_BYTES).into());
            process.machine.record(Action::Start(words.collect()));
            process.machine.streams.is_output_described = false;
            process.runner.program(process, argv);
            if !process.machine.streams.is_output_described {
                process.stdio().print_lines([UNKNOWN_TEXT], false);
            }
        });
    }

    /// See [`Runner::script`].
    pub fn run_script(&mut self, language: Language, script: Script, args: &[String]) {
        let outer = self.machine.view.flavour;
        self.machine.view.flavour = match language {
            Language::Bash | Language::Zsh => self.machine.view.disk.platform.bash_flavour(),
            Language::Cmd => Flavour::Windows,
            _ => outer,
        };
        self.runner.script(self, language, script, args);
        self.machine.view.flavour = outer;
    }
}
