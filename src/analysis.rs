//! Walks a command with its variables and directory, runs none of it, and yields its effects.
//!
//! Where the text leaves a branch open, both sides are walked and their states are joined, so that a variable or the
//! working directory may have several possible values. A command is then read once for each of them.

use std::path::Path;

use crate::dirs;
use crate::effect::{Access, Action, Effect, Report, Rewrite, Span, Target};
use crate::lang::bash::walk::{State, Walker};
use crate::limits::{self, Exceeded};
use crate::machine::Disk;
use crate::programs::Table;

pub struct Options<'a> {
    pub cwd: &'a Path,
    pub table: &'a Table<'a>,
    /// Reads are of interest only where files are private.
    pub watches_reads: bool,
    /// The command has already run.
    pub in_hindsight: bool,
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
}

pub fn of_command(command: &str, options: &Options) -> Analysis {
    if command.len() > limits::COMMAND_BYTES {
        return Analysis {
            exceeded: Some(Exceeded::Size),
            ..Analysis::default()
        };
    }
    let mut walker = Walker::new(options);
    let heredoc_bodies = walker.command_line(command, State::new(options.cwd));
    Analysis {
        effects: walker.effects,
        heredoc_bodies,
        exceeded: walker.exceeded,
        disk: walker.view.disk,
    }
}

/// For a file tool, which names its paths outright.
pub fn of_paths<'a>(
    paths: impl IntoIterator<Item = (Access, &'a Path)>,
    options: &Options,
) -> Analysis {
    let mut walker = Walker::new(options);
    let state = State::new(options.cwd);
    for (access, path) in paths {
        let path = path.to_string_lossy();
        // MCP servers expand `~` themselves.
        let from_home = path
            .strip_prefix("~/")
            .and_then(|rest| Some(dirs::home()?.join(rest)));
        walker.touch(
            &state,
            access,
            &from_home.as_deref().map_or(path, Path::to_string_lossy),
            None,
        );
    }
    Analysis {
        effects: walker.effects,
        heredoc_bodies: Vec::new(),
        exceeded: walker.exceeded,
        disk: walker.view.disk,
    }
}

impl Analysis {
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

    /// Whether the effects are all that the call can do.
    pub fn is_complete(&self) -> bool {
        self.exceeded.is_none() && !self.effects.iter().any(Effect::is_open_ended)
    }
}
