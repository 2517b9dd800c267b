//! The verdict on one call. The hook and `treefence check` share it.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use super::cause::{Cause, Violation};
use super::isolation::Standing;
use super::judge::Judge;
use super::private::private_read;
use super::situation::Situation;
use crate::analysis::{self, Analysis, Options};
use crate::checkout::{Checkout, Place, paths};
use crate::effect::{Access, Action, Effect, Origin, Report, Search};
use crate::path::to_native;
use crate::protocol::Tool;
use crate::settings::Mode;
use crate::state::subagent::Subagent;
use crate::{memory, text};

#[derive(Default)]
pub struct Verdict {
    pub objection: Option<Objection>,
    /// The [`Cause::code`] of each effect that leaves the worktree, by the index of the effect.
    pub causes: BTreeMap<usize, &'static str>,
    /// The scratch worktrees that the call would add.
    pub added_worktrees: Vec<PathBuf>,
    pub added_remotes: Vec<String>,
    /// The call may change another checkout, which the fence would not let it do.
    pub needs_other_checkouts: bool,
}

pub struct Objection {
    pub mode: Mode,
    pub code: &'static str,
    pub message: String,
    /// For a denial that the person may overrule, what they would be asked.
    pub question: Option<String>,
}

impl Verdict {
    pub fn denies(&self) -> bool {
        matches!(
            self.objection,
            Some(Objection {
                mode: Mode::Deny,
                ..
            })
        )
    }
}

/// What `tool` would do when started in `cwd`.
pub fn analyze(situation: &Situation, tool: &Tool, cwd: &Path, in_hindsight: bool) -> Analysis {
    let watches_reads = !in_hindsight && watches_reads(situation);
    let server_folder = server_folder(situation, tool);
    let cwd = server_folder.as_deref().unwrap_or(cwd);
    let options = Options {
        cwd,
        table: &situation.table(),
        watches_reads,
        in_hindsight,
        kept_names: situation.settings().guarded_names(),
    };
    match tool {
        Tool::Shell { shell, command, .. } => analysis::of_command(*shell, command, &options),
        Tool::Write {
            written, removed, ..
        } => {
            let written = written.iter().map(|path| (Access::Write, path.as_path()));
            let removed = removed
                .iter()
                .map(|path| (Access::RemoveTree, path.as_path()));
            analysis::of_paths(written.chain(removed), &options)
        }
        Tool::Read { path } => analysis::of_paths([(Access::Read, path.as_path())], &options),
        Tool::Grep {
            path,
            pattern,
            glob,
        } => {
            let root = paths::resolve(&cwd.join(path.as_deref().unwrap_or(cwd)));
            let search = Search {
                patterns: pattern.iter().cloned().collect(),
                globs: glob.iter().cloned().collect(),
            };
            let mut analysis = analysis::of_paths([(Access::Read, root.as_path())], &options);
            analysis.effects.push(Effect {
                action: Action::Report(Report::Search(root, search)),
                origin: Origin::default(),
            });
            analysis
        }
        Tool::EnterWorktree | Tool::ExitWorktree { .. } | Tool::TaskStop { .. } | Tool::Other => {
            Analysis::default()
        }
    }
}

/// The folder from which an MCP server counts the relative paths of this call, if it has any. The
/// client starts its servers once, in the folder where it was launched.
fn server_folder(situation: &Situation, tool: &Tool) -> Option<PathBuf> {
    let Tool::Write {
        written,
        removed,
        is_from_server: true,
        ..
    } = tool
    else {
        return None;
    };
    let is_relative = |path: &PathBuf| path.is_relative() && !path.starts_with("~");
    if !written.iter().chain(removed).any(is_relative) {
        return None;
    }
    let launched_in = env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from);
    Some(launched_in.unwrap_or_else(|| situation.project().into()))
}

/// Whether any rule could apply. Most calls outside a worktree end here.
pub fn is_watched(situation: &Situation, tool: &Tool) -> bool {
    match tool {
        Tool::Shell { command, .. } => {
            situation.isolation.is_some()
                || memory::may_be_named_in(command)
                || watches_reads(situation)
        }
        Tool::Write { .. } => true,
        Tool::Read { .. } | Tool::Grep { .. } => watches_reads(situation),
        Tool::EnterWorktree | Tool::ExitWorktree { .. } | Tool::TaskStop { .. } | Tool::Other => {
            false
        }
    }
}

fn watches_reads(situation: &Situation) -> bool {
    situation.caller.agent_id.is_some() && !situation.settings().private.is_empty()
}

pub fn judge(situation: &Situation, tool: &Tool, analysis: &Analysis) -> Verdict {
    let mut verdict = Verdict::default();
    let mut violation = judge_effects(situation, analysis, &mut verdict);
    if watches_reads(situation) {
        let private = private_read(analysis, situation.settings(), situation.project());
        violation = private.or(violation);
    }
    if let Some(violation) = violation {
        verdict.objection = object(situation, tool, &violation);
    }
    if !verdict.denies()
        && let Some(objection) = memory_objection(situation, tool, analysis)
    {
        verdict.objection = Some(objection);
    }
    verdict
}

/// Notes the cause of each effect in `verdict`. Returns the first violation, except that one which
/// no mode lifts comes before the others.
fn judge_effects(
    situation: &Situation,
    analysis: &Analysis,
    verdict: &mut Verdict,
) -> Option<Violation> {
    let isolation = situation.isolation.as_ref()?;
    if let Some(limit) = &analysis.exceeded {
        return Some(Violation {
            cause: Cause::Limit(limit.clone()),
            origin: Origin::default(),
        });
    }
    let territory = isolation.territory();
    let mut judge = Judge::new(&territory, situation.settings(), analysis);
    let is_visitor = isolation.standing == Standing::Visiting;
    let mut chosen: Option<Violation> = None;
    for (index, effect) in analysis.effects.iter().enumerate() {
        let Some(cause) = judge.cause(effect) else {
            continue;
        };
        if is_visitor && is_visitors_right(situation, &judge, effect, &cause) {
            verdict.needs_other_checkouts = true;
            continue;
        }
        verdict.causes.insert(index, cause.code());
        let comes_first = match &chosen {
            Some(earlier) => cause.is_always_denied() && !earlier.cause.is_always_denied(),
            None => true,
        };
        if comes_first {
            chosen = Some(Violation {
                cause,
                origin: effect.origin.clone(),
            });
        }
    }
    verdict.added_remotes = judge.places.added_remotes;
    verdict.added_worktrees = judge.places.added_worktrees;
    chosen
}

/// A session that belongs in main is at home again as soon as its command has gone there, and its
/// children's worktrees are its own once they have ended.
fn is_visitors_right(situation: &Situation, judge: &Judge, effect: &Effect, cause: &Cause) -> bool {
    if let Some(Place::Sibling(root)) = cause.place()
        && let Ok(Some(sibling)) = Checkout::at(root)
        && Subagent::of(&sibling).is_some_and(|child| child.has_ended_in(&situation.caller.session))
    {
        return true;
    }
    let folder = effect.origin.folder.as_deref().map(to_native);
    let is_in_main =
        folder.is_some_and(|folder| matches!(judge.places.of(&folder), Place::Main(_)));
    is_in_main && (!cause.is_always_denied() || matches!(cause, Cause::OthersWorktree(_)))
}

fn object(situation: &Situation, tool: &Tool, violation: &Violation) -> Option<Objection> {
    let mode = violation.cause.answer(situation.mode())?;
    let command = if let Tool::Shell { command, .. } = tool {
        command
    } else {
        ""
    };
    let mut message = format!("treefence: {}", violation.finding(command));
    let mut question = None;
    if mode == Mode::Deny && situation.can_ask() && violation.cause.can_be_approved() {
        question = Some(message.clone());
    }
    // A question and a warning are for the person.
    if mode == Mode::Deny {
        message = format!(
            "{message}\n{}",
            violation.remedy(situation.isolation.as_ref())
        );
    }
    if mode == Mode::Deny && server_folder(situation, tool).is_some() {
        message += " This MCP server counts a relative path from its own folder, not from yours. \
                    Give it the absolute path, or use the Write and Edit tools.";
    }
    for mistake in &situation.settings().mistakes {
        message = format!(
            "{message}\nA mistake in the settings is being ignored: {}",
            text::inert(&mistake.to_string())
        );
    }
    Some(Objection {
        mode,
        code: violation.cause.code(),
        message,
        question,
    })
}

fn memory_objection(situation: &Situation, tool: &Tool, analysis: &Analysis) -> Option<Objection> {
    let caller = situation.caller;
    let reason = analysis.writes().find_map(|target| {
        let (agent_type, text): (_, &dyn Fn() -> Option<String>) = match tool {
            Tool::Write { text, .. } => (caller.agent_type.as_deref(), &|| text.get()),
            _ => (None, &|| target.text.as_deref().map(str::to_owned)),
        };
        memory::refusal(
            agent_type,
            &caller.cwd,
            situation.checkout.as_ref(),
            &target.path,
            text,
        )
    })?;
    Some(Objection {
        mode: Mode::Deny,
        code: "memory",
        question: None,
        message: format!("treefence: {reason}"),
    })
}
