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
use crate::guard::{self, Cause, Judge, Objection, Situation};
use crate::path::partial;
use crate::protocol::{Caller, Tool};
use crate::settings::Mode;
use crate::state::scratch;
use crate::{secrets, text};

/// Show what a shell command would write, and the verdict on it, without running it
#[derive(Args)]
#[command(
    after_help = "Example:\n  treefence check --cwd .claude/worktrees/feat 'cp notes.txt ../../..'"
)]
pub struct Check {
    /// The folder that the agent stands in
    #[arg(long, default_value = ".", value_name = "DIR")]
    cwd: PathBuf,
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
        let cwd = self
            .cwd
            .canonicalize()
            .with_context(|| format!("cannot find {}", self.cwd.display()))?;
        ensure!(cwd.is_dir(), "{} is not a folder", cwd.display());
        let caller = Caller {
            session: "check".into(),
            cwd,
            ..Caller::default()
        };
        let situation = Situation::of(&caller)?;
        let tool = Tool::Shell {
            command: self.command.clone(),
            background: false,
        };
        let analysis = guard::analyze(&situation, &tool, &caller.cwd, false);
        let objection = guard::judge(&situation, &tool, &analysis).objection;
        // From here on the command is only shown.
        self.command = secrets::mask_in_place(&self.command).into_owned();
        let checked = Checked {
            verdict: objection
                .as_ref()
                .map_or("pass", |objection| objection.mode.into()),
            worktree: situation
                .isolation
                .as_ref()
                .map(|isolation| isolation.worktree.root.as_path()),
            message: objection
                .as_ref()
                .map(|objection| objection.message.as_str()),
            complete: analysis.is_complete(),
            writes: self.writes(&situation, &analysis),
        };
        if self.json {
            output::json(&checked)?;
        } else {
            self.print(&checked, objection.as_ref())?;
            for mistake in situation
                .settings()
                .mistakes
                .iter()
                .filter(|_| objection.is_none())
            {
                show::line(
                    DOUBTFUL,
                    format!("A mistake in the settings is being ignored: {mistake}"),
                )?;
            }
        }
        Ok(
            if objection.is_some_and(|objection| objection.mode != Mode::Warn) {
                Status::Failure
            } else {
                Status::Success
            },
        )
    }

    fn writes(&self, situation: &Situation, analysis: &Analysis) -> Vec<Written<'_>> {
        let territory = situation.home().map(|home| scratch::territory(home, false));
        let mut judge = territory
            .as_ref()
            .map(|territory| Judge::new(territory, situation.settings(), analysis));
        let mut writes = Vec::new();
        for effect in &analysis.effects {
            let cause = judge
                .as_mut()
                .and_then(|judge| judge.cause(effect))
                .filter(|_| situation.isolation.is_some());
            let Some((action, path)) = describe(effect) else {
                continue;
            };
            let place = judge.as_ref().map(|judge| judge.place(path));
            let span = &effect.origin.span;
            let written = Written {
                action,
                path: secrets::mask_text(&partial::show(&path.to_string_lossy())).into_owned(),
                place: match place {
                    Some(Place::Own) if situation.isolation.is_none() => "main checkout",
                    place => place.map_or("outside the repository", |place| place.name()),
                },
                cause: cause.as_ref().map(Cause::code),
                text: self.command.get(span.clone()).unwrap_or(""),
                span: [span.start, span.end],
            };
            if writes.last() != Some(&written) {
                writes.push(written);
            }
        }
        writes
    }

    fn print(&self, checked: &Checked, objection: Option<&Objection>) -> io::Result<()> {
        if !checked.writes.is_empty() {
            let row = |written: &Written| {
                let style = if written.cause.is_some() { BAD } else { PLAIN };
                [
                    paint(PLAIN, written.action),
                    paint(style, &written.path),
                    paint(style, written.place),
                ]
            };
            output::table(["ACTION", "PATH", "PLACE"], checked.writes.iter().map(row))?;
            show::line(PLAIN, "")?;
        }
        let Some(objection) = objection else {
            show::line(GOOD, "pass")?;
            return match (checked.worktree, checked.complete) {
                (None, _) => show::line(
                    FAINT,
                    "This folder is in no worktree, so the guard does not apply.",
                ),
                (_, false) => show::line(
                    FAINT,
                    "It runs code that treefence cannot read; that part is left to the fence.",
                ),
                _ => Ok(()),
            };
        };
        // Same-length stand-ins keep the spans right.
        let is_shown = |c: char| c == '\n' || c == '\t' || !text::acts_on_terminal(c);
        let source: String = self
            .command
            .chars()
            .map(|c| {
                if is_shown(c) {
                    c.to_string()
                } else {
                    "?".repeat(c.len_utf8())
                }
            })
            .collect();
        let mut refused: Vec<_> = checked
            .writes
            .iter()
            .filter(|written| written.cause.is_some())
            .collect();
        refused.dedup_by_key(|written| written.span);
        let marks = refused.iter().map(|written| {
            AnnotationKind::Primary
                .span(written.span[0]..written.span[1])
                .label(written.place)
        });
        let mut lines = objection
            .message
            .trim_start_matches("treefence: ")
            .lines()
            .map(text::inert);
        let level = if objection.mode == Mode::Deny {
            Level::ERROR
        } else {
            Level::WARNING
        };
        let title = level
            .with_name(checked.verdict)
            .primary_title(lines.next().unwrap_or_default());
        let snippet = (!refused.is_empty()).then(|| Snippet::source(&source).annotations(marks));
        let report = title
            .elements(snippet)
            .elements(lines.map(|line| Level::HELP.message(line)));
        writeln!(
            anstream::stdout(),
            "{}",
            Renderer::styled().render(&[report])
        )
    }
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
