//! Sending each effect to the rules for its kind.

use super::cause::Cause;
use super::git::GitRules;
use super::paths::PathRules;
use super::places::Places;
use super::{implied, signals, worktrees};
use crate::analysis::Analysis;
use crate::checkout::{Place, Territory};
use crate::effect::{Access, Action, Effect, Report};
use crate::settings::Settings;

/// Judges the effects of one call. They must come in order, since one may change what the next
/// means: after `git worktree add`, the new folder is the agent's own.
pub struct Judge<'a> {
    pub places: Places<'a>,
    territory: &'a Territory<'a>,
    paths: PathRules<'a>,
    git: GitRules<'a>,
}

impl<'a> Judge<'a> {
    pub fn new(territory: &'a Territory, settings: &'a Settings, analysis: &'a Analysis) -> Self {
        Self {
            places: Places::new(territory, &analysis.disk),
            territory,
            paths: PathRules::new(territory, settings, analysis),
            git: GitRules::new(territory),
        }
    }

    /// What is wrong with the next effect, if anything.
    pub fn cause(&mut self, effect: &Effect) -> Option<Cause> {
        let cause = self.cause_by_rules(effect);
        cause.or_else(|| Some(Cause::Failure(self.territory.failure()?.into())))
    }

    fn cause_by_rules(&mut self, effect: &Effect) -> Option<Cause> {
        match &effect.action {
            Action::Touch(target) if target.access == Access::Read => None,
            Action::Touch(target) => {
                let place = self.places.of(&target.path);
                let cause = self.paths.cause(target, &place);
                if cause.is_none() && place == Place::Own {
                    self.git.stash.note_write(target);
                }
                cause
            }
            Action::Report(Report::Git { repository, change }) => {
                self.git
                    .cause(&mut self.places, repository, change, &effect.origin)
            }
            Action::Report(Report::Implied(how, target)) => {
                implied::cause(&self.paths, &self.places, how, target)
            }
            Action::Report(Report::UnseenCode) => {
                self.git.stash.note_unseen_code();
                None
            }
            Action::Report(Report::TakesWorktree { name, path }) => {
                worktrees::cause(self.territory, name, path)
            }
            Action::Report(Report::Signals(query)) => signals::cause(&self.places, query),
            Action::Report(Report::Administers) => Some(Cause::Treefence(None)),
            Action::Mention { path, problem } if self.places.of(path).is_protected() => {
                Some(Cause::Unparsed {
                    path: path.clone(),
                    problem: problem.to_string(),
                })
            }
            Action::Start(argv) => {
                self.git.stash.note_start(argv);
                None
            }
            Action::Mention { .. } => None,
            Action::Report(
                Report::Search(..) | Report::GitRewrites(_) | Report::RemovesUnknownWorktree,
            ) => None,
        }
    }
}
