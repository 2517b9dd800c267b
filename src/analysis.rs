//! From a call to its effects. This is the one place that knows every language and program.

use std::path::Path;

use crate::effect::{Access, Action, Effect, Report, Rewrite, Span, Target};
use crate::lang::bash::Dialect;
use crate::lang::{bash, cmd, inline, powershell};
use crate::limits::{self, Exceeded};
use crate::machine::{Disk, Language, Machine, Process, Purpose, Runner, Script, StandIns};
use crate::path::{PartialPath, expand_home};
use crate::programs::tokens::Syntax;
use crate::programs::{self, Table};
use crate::protocol::Shell;

pub struct Options<'a> {
    pub cwd: &'a Path,
    pub table: &'a Table<'a>,
    /// Reads are of interest only where files are private.
    pub watches_reads: bool,
    /// The command has already run.
    pub in_hindsight: bool,
    /// Wildcard patterns for file names that sampling a large folder must not skip.
    pub kept_names: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Analysis {
    /// In the order in which they would happen.
    pub effects: Vec<Effect>,
    pub heredoc_bodies: Vec<Span>,
    /// If this is set, the effects are incomplete.
    pub exceeded: Option<Exceeded>,
    /// What the walk has seen, which the verdict need not ask again.
    pub disk: Disk,
    pub stand_ins: StandIns,
}

pub fn of_command(shell: Shell, command: &str, options: &Options) -> Analysis {
    of_command_on(Disk::default(), shell, command, options)
}

/// Like [`of_command`], on any file system.
pub fn of_command_on(disk: Disk, shell: Shell, command: &str, options: &Options) -> Analysis {
    if command.len() > limits::COMMAND_BYTES {
        return Analysis {
            exceeded: Some(Exceeded::Size),
            ..Analysis::default()
        };
    }
    let mut heredoc_bodies = Vec::new();
    let analysis = run(disk, options, |process| {
        heredoc_bodies = match shell {
            Shell::Bash => bash::run_command(process, Dialect::Bash, command),
            Shell::Zsh => bash::run_command(process, Dialect::Zsh, command),
            Shell::PowerShell => powershell::run_command(process, command),
        }
    });
    Analysis {
        heredoc_bodies,
        ..analysis
    }
}

/// For a file tool, which names its paths outright.
pub fn of_paths<'a>(
    paths: impl IntoIterator<Item = (Access, &'a Path)>,
    options: &Options,
) -> Analysis {
    run(Disk::default(), options, |process| {
        for (access, path) in paths {
            // MCP servers expand `~` themselves.
            let path = expand_home(path).unwrap_or_else(|| path.to_owned());
            process.effects().access(access, &path.to_string_lossy());
        }
    })
}

/// Sets up a machine, and lets `act` be its first process.
fn run(disk: Disk, options: &Options, act: impl FnOnce(&mut Process)) -> Analysis {
    let purpose = Purpose {
        watches_reads: options.watches_reads,
        in_hindsight: options.in_hindsight,
        kept_names: options.kept_names.clone(),
    };
    let mut machine = Machine::new(disk, purpose);
    let env = machine.first_environment(options.cwd);
    let runner = Dispatcher {
        table: options.table,
    };
    act(&mut Process {
        machine: &mut machine,
        runner: &runner,
        env,
    });
    Analysis {
        effects: machine.recorder.effects,
        heredoc_bodies: Vec::new(),
        exceeded: machine.budget.into_exceeded(),
        disk: machine.view.disk,
        stand_ins: machine.view.stand_ins,
    }
}

struct Dispatcher<'a> {
    table: &'a Table<'a>,
}

impl Runner for Dispatcher<'_> {
    fn program(&self, process: &mut Process, argv: &[String]) {
        programs::describe(process, self.table, argv);
    }

    fn script(&self, process: &mut Process, language: Language, script: Script, args: &[String]) {
        match language {
            Language::Cmd => cmd::run_script(process, script, args),
            Language::Bash => bash::run_script(process, Dialect::Bash, script, args),
            Language::Zsh => bash::run_script(process, Dialect::Zsh, script, args),
            Language::PowerShell => powershell::run_script(process, script, args),
            Language::Python => inline::run_script(process, Syntax::Python, script, args),
            Language::JavaScript => inline::run_script(process, Syntax::JavaScript, script, args),
            Language::Perl => inline::run_script(process, Syntax::Perl, script, args),
            Language::Ruby => inline::run_script(process, Syntax::Ruby, script, args),
        }
    }
}

impl Analysis {
    /// What is known of the place that an effect's `path` will have when the call really runs.
    pub fn real_path(&self, path: &Path) -> PartialPath {
        self.stand_ins.real_path(&path.to_string_lossy())
    }

    /// Every path that the call changes, as far as it is known.
    pub fn writes(&self) -> impl Iterator<Item = &Target> {
        self.effects
            .iter()
            .filter_map(|effect| match &effect.action {
                Action::Touch(target) if target.access.writes() => Some(target),
                _ => None,
            })
    }

    /// Each program that the call starts, with its arguments.
    pub fn commands(&self) -> impl Iterator<Item = &[String]> {
        self.effects
            .iter()
            .filter_map(|effect| match &effect.action {
                Action::Start(argv) => Some(argv.as_slice()),
                _ => None,
            })
    }

    /// What the call does beyond touching paths.
    pub fn reports(&self) -> impl Iterator<Item = &Report> {
        self.effects
            .iter()
            .filter_map(|effect| match &effect.action {
                Action::Report(report) => Some(report),
                _ => None,
            })
    }

    /// Each time that git may change any file of a checkout.
    pub fn git_rewrites(&self) -> impl Iterator<Item = &Rewrite> {
        self.reports().filter_map(|report| match report {
            Report::GitRewrites(rewrite) => Some(rewrite),
            _ => None,
        })
    }

    /// Whether it runs `treefence land` or `remove`.
    pub fn takes_worktree(&self) -> bool {
        self.reports()
            .any(|report| matches!(report, Report::TakesWorktree { .. }))
    }

    /// Whether the effects are all that the call can do.
    pub fn is_complete(&self) -> bool {
        self.exceeded.is_none() && !self.effects.iter().any(Effect::is_open_ended)
    }
}
