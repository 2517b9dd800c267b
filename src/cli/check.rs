//! `treefence check`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::{Context, Result, ensure};
use clap::Args;
use serde::Serialize;

use super::output::{self, BAD, DOUBTFUL, FAINT, GOOD, PLAIN, paint};
use super::show;
use super::status::Status;
use crate::analysis::Analysis;
use crate::checkout::Place;
use crate::effect::{Access, Action, Effect, GitChange, Report};
use crate::guard::{self, Objection, Places, Situation, Verdict};
use crate::path::partial;
use crate::protocol::{Caller, Shell, Tool};
use crate::settings::{Mode, Settings};
use crate::state::scratch;
use crate::{lifecycle, secrets, sys, text};

/// Show what a shell command would write, and the verdict on it, without running it
#[derive(Args)]
#[command(
    after_help = "Example:\n  treefence check --cwd .claude/worktrees/feat 'cp notes.txt ../../..'"
)]
pub struct Check {
    /// The folder that the agent stands in
    #[arg(long, default_value = ".", value_name = "DIR")]
    cwd: PathBuf,
    /// The shell that the command is written for [default: the one that Claude Code would choose]
    #[arg(long, value_enum)]
    shell: Option<Shell>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// The command, as one argument
    command: String,
}

#[derive(Serialize)]
struct Checked<'a> {
    verdict: &'static str,
    worktree: Option<&'a Path>,
    message: Option<&'a str>,
    /// Whether the command runs no code that treefence cannot read.
    complete: bool,
    writes: Vec<Written<'a>>,
}

#[derive(Serialize, PartialEq)]
struct Written<'a> {
    action: &'static str,
    path: String,
    place: &'static str,
    /// Why it is refused, if it is.
    cause: Option<&'static str>,
    text: &'a str,
    span: [usize; 2],
}

impl Check {
    pub fn run(mut self) -> Result<Status> {
        let cwd = sys::path::canonicalize(&self.cwd)
            .with_context(|| format!("cannot find {}", self.cwd.display()))?;
        ensure!(cwd.is_dir(), "{} is not a folder", cwd.display());
        let caller = Caller {
            session: "check".into(),
            cwd,
            ..Caller::default()
        };
        let situation = Situation::of(&caller, lifecycle::is_hand_made)?;
        let tool = Tool::Shell {
            shell: self.shell.unwrap_or_else(Shell::of_bash_tool),
            command: self.command.clone(),
            background: false,
        };
        let analysis = guard::analyze(&situation, &tool, &caller.cwd, false);
        let verdict = guard::judge(&situation, &tool, &analysis);
        let objection = verdict.objection.as_ref();
        // From here on the command is only shown.
        self.command = secrets::mask_in_place(&self.command).into_owned();
        let worktree = situation.isolation.as_ref().map(|it| &*it.worktree.root);
        let checked = Checked {
            verdict: objection.map_or("pass", |objection| objection.mode.into()),
            worktree,
            message: objection.map(|objection| objection.message.as_str()),
            complete: analysis.is_complete(),
            writes: self.writes(&situation, &analysis, &verdict),
        };
        if self.json {
            output::json(&checked)?;
        } else {
            print_writes(&checked.writes)?;
            match objection {
                Some(objection) => self.print_objection(objection, &checked.writes)?,
                None => print_pass(&checked, situation.settings())?,
            }
        }
        match objection {
            Some(objection) if objection.mode != Mode::Warn => Ok(Status::Failure),
            _ => Ok(Status::Success),
        }
    }

    fn writes(
        &self,
        situation: &Situation,
        analysis: &Analysis,
        verdict: &Verdict,
    ) -> Vec<Written<'_>> {
        let territory = situation.home().map(|home| scratch::territory(home, false));
        let mut places = territory
            .as_ref()
            .map(|territory| Places::new(territory, &analysis.disk));
        let mut writes = Vec::new();
        for (index, effect) in analysis.effects.iter().enumerate() {
            if let Action::Report(Report::Git { change, .. }) = &effect.action
                && let GitChange::AddWorktree(root) = change
                && verdict.added_worktrees.contains(root)
                && let Some(places) = &mut places
            {
                places.added_worktrees.push(root.clone());
            }
            let Some((action, path)) = describe(effect) else {
                continue;
            };
            let place = match places.as_ref().map(|places| places.of(path)) {
                Some(Place::Own) if situation.isolation.is_none() => "main checkout",
                Some(place) => place.name(),
                None => "outside the repository",
            };
            let span = &effect.origin.span;
            let written = Written {
                action,
                path: secrets::mask_text(&partial::show(&path.to_string_lossy())).into_owned(),
                place,
                cause: verdict.causes.get(&index).copied(),
                text: self.command.get(span.clone()).unwrap_or(""),
                span: [span.start, span.end],
            };
            if writes.last() != Some(&written) {
                writes.push(written);
            }
        }
        writes
    }

    /// Prints it as a compiler would, with the refused parts of the command underlined.
    fn print_objection(&self, objection: &Objection, writes: &[Written]) -> io::Result<()> {
        let message = objection.message.trim_start_matches("treefence: ");
        let mut lines = message.lines().map(text::inert);
        let level = match objection.mode {
            Mode::Deny => Level::ERROR,
            Mode::Ask | Mode::Warn => Level::WARNING,
        };
        let title = level
            .with_name(<&str>::from(objection.mode))
            .primary_title(lines.next().unwrap_or_default());

        let mut refused: Vec<_> = writes.iter().filter(|it| it.cause.is_some()).collect();
        refused.dedup_by_key(|written| written.span);
        let source = printable(&self.command);
        let mut snippet = None;
        if !refused.is_empty() {
            let marks = refused.iter().map(|written| {
                let [start, end] = written.span;
                AnnotationKind::Primary
                    .span(start..end)
                    .label(written.place)
            });
            snippet = Some(Snippet::source(&source).annotations(marks));
        }
        let help = lines.map(|line| Level::HELP.message(line));
        let report = title.elements(snippet).elements(help);
        let rendered = Renderer::styled().render(&[report]);
        writeln!(anstream::stdout(), "{rendered}")
    }
}

fn print_writes(writes: &[Written]) -> io::Result<()> {
    if writes.is_empty() {
        return Ok(());
    }
    let row = |written: &Written| {
        let style = if written.cause.is_some() { BAD } else { PLAIN };
        [
            paint(PLAIN, written.action),
            paint(style, &written.path),
            paint(style, written.place),
        ]
    };
    output::table(["ACTION", "PATH", "PLACE"], writes.iter().map(row))?;
    show::line(PLAIN, "")
}

fn print_pass(checked: &Checked, settings: &Settings) -> io::Result<()> {
    show::line(GOOD, "pass")?;
    if checked.worktree.is_none() {
        show::line(
            FAINT,
            "This folder is in no worktree, so the guard does not apply.",
        )?;
    } else if !checked.complete {
        show::line(
            FAINT,
            "It runs code that treefence cannot read; that part is left to the fence.",
        )?;
    }
    for mistake in &settings.mistakes {
        show::line(
            DOUBTFUL,
            format!("A mistake in the settings is being ignored: {mistake}"),
        )?;
    }
    Ok(())
}

/// Replaces each character that would act on the terminal. The length stays, and so do the spans.
fn printable(command: &str) -> String {
    let mut printable = String::new();
    for c in command.chars() {
        if c == '\n' || c == '\t' || !text::acts_on_terminal(c) {
            printable.push(c);
        } else {
            printable.push_str(&"?".repeat(c.len_utf8()));
        }
    }
    printable
}

fn describe(effect: &Effect) -> Option<(&'static str, &Path)> {
    Some(match &effect.action {
        Action::Touch(target) => {
            let action = match target.access {
                Access::Read => return None,
                Access::Write | Access::Entry | Access::Replace => "write",
                Access::Remove => "remove",
                Access::RemoveTree => "remove all",
                Access::Tree => "change all",
                Access::Into => "write into",
                Access::MakeDir => "make folder",
                Access::RunIn => "run in",
                Access::MayWrite => "may write",
                Access::Reinstall => "reinstall",
            };
            (action, &target.path)
        }
        Action::Report(Report::Git {
            change: GitChange::Checkout { root, .. },
            ..
        }) => ("git changes", root),
        Action::Report(Report::Git { repository, .. }) => ("git changes", repository),
        Action::Start(_) | Action::Report(_) | Action::Mention { .. } => return None,
    })
}
