//! Sifting the changes down to those that somebody should hear of.

use std::path::Path;
use std::time::{Duration, SystemTime};

use super::baseline::Baseline;
use super::change::{Change, Subject};
use super::evidence::Evidence;
use super::other_calls::{self, OtherCalls};
use super::{files, git_state};
use crate::analysis::Analysis;
use crate::checkout::Place;
use crate::effect::{Access, Action, GitChange};
use crate::guard::{Isolation, Judge, Situation};
use crate::memory;
use crate::protocol::Ending;
use crate::settings::Mode;

/// How long after a command the client may take to start the hook.
const HOOK_DELAY: Duration = Duration::from_secs(2);
/// Without a noted start, a longer allowance would blame the call for earlier changes.
const USUAL_HOOK_DELAY: Duration = Duration::from_millis(200);
/// Looking for evidence takes a search of the call's output for each change.
const MOST_EXAMINED: usize = 500;

/// What is known from before the call, and what to look at.
pub struct Scope {
    /// When PreToolUse saw the call, by the file system's clock.
    pub started: Option<SystemTime>,
    pub baseline: Option<Baseline>,
    /// False if a namespace kept the files safe, so that only git's state is compared.
    pub files: bool,
}

pub struct Finding {
    pub change: Change,
    /// Whether the command can be shown to have made the change.
    pub is_attributed: bool,
}

/// What changed outside the caller's worktree while `command` ran. Nothing during a pause.
pub fn findings(
    situation: &Situation,
    command: &str,
    analysis: &Analysis,
    ending: &Ending,
    scope: &Scope,
    was_approved: bool,
) -> Vec<Finding> {
    let (Some(isolation), Some(mode)) = (&situation.isolation, situation.mode()) else {
        return Vec::new();
    };
    let Some(since) = start_of(scope, ending) else {
        return Vec::new();
    };
    let (worktree, cwd) = (&isolation.worktree, &situation.caller.cwd);
    let evidence = Evidence::new(worktree, cwd, command, analysis, ending.output());
    let mut findings = find(situation, isolation, scope, since, &evidence);
    if was_approved || mode != Mode::Deny {
        // The guard has already asked or warned about what it could see.
        findings.retain(|it| !is_foreseen(&it.change.subject, analysis, worktree.repository()));
    }
    findings
}

fn is_foreseen(subject: &Subject, analysis: &Analysis, repository: &Path) -> bool {
    analysis.effects.iter().any(|effect| match &effect.action {
        Action::Touch(target) if target.access.writes() => {
            other_calls::covers(&target.path, subject)
        }
        // A program that was started in a folder may write anywhere in it.
        Action::Touch(target) if target.access == Access::RunIn => subject
            .file()
            .is_some_and(|file| file.starts_with(&target.path)),
        _ => subject.follows_from(effect, repository),
    })
}

fn start_of(scope: &Scope, ending: &Ending) -> Option<SystemTime> {
    let duration = ending.duration_ms.map(Duration::from_millis);
    let began = duration.and_then(|duration| SystemTime::now().checked_sub(duration));
    match (scope.started, began) {
        // PreToolUse comes before any permission prompt, which may have stood for a long time.
        (Some(started), Some(began)) => Some(started.max(began - HOOK_DELAY)),
        (None, Some(began)) => Some(began - USUAL_HOOK_DELAY),
        (started, None) => started,
    }
}

/// The changes that the policy refuses and that nothing else accounts for.
fn find(
    situation: &Situation,
    isolation: &Isolation,
    scope: &Scope,
    since: SystemTime,
    evidence: &Evidence,
) -> Vec<Finding> {
    let (worktree, settings) = (&isolation.worktree, situation.settings());
    let territory = isolation.territory();
    let mut changes = git_state::changes(&territory, scope.baseline.as_ref(), since);
    if scope.files {
        let siblings = territory.siblings().iter().map(|it| it.root.as_path());
        let mut roots: Vec<&Path> = worktree.main.as_deref().into_iter().collect();
        roots.extend(siblings.filter(|root| evidence.reaches(root)));
        changes.extend(files::file_changes(&territory, &roots, settings, since));
    }
    let no_effects = Analysis::default();
    let mut judge = Judge::new(&territory, settings, &no_effects);
    changes.retain(|change| change.subject.is_refused(&mut judge, worktree));
    if changes.is_empty() {
        return Vec::new();
    }

    let others = OtherCalls::since(situation, worktree.repository(), since);
    changes.retain(|change| !others.account_for(&change.subject, worktree.repository()));
    let rewritten = others.rewritten_checkouts();
    let last_merge = memory::last_write(worktree).filter(|time| *time >= since);
    let may_be_anothers = |subject: &Subject| match subject {
        Subject::File(path) | Subject::Entries(path) => match judge.places.of(path) {
            Place::Main(root) => {
                rewritten.contains(&&*root) || is_merged(subject, path, last_merge)
            }
            place => matches!(place, Place::Sibling(_)),
        },
        Subject::Branch(_, moved) => moved.message.is_some() && moved.holder != worktree.project(),
        Subject::Config(_, GitChange::Branch(name)) => *name != worktree.main_branch(),
        _ => false,
    };
    let mut findings = Vec::new();
    for (number, change) in changes.into_iter().enumerate() {
        let is_attributed = number < MOST_EXAMINED && evidence.shows(&change.subject);
        if is_attributed || !may_be_anothers(&change.subject) {
            findings.push(Finding {
                change,
                is_attributed,
            });
        }
    }
    findings
}

/// Whether treefence's own merge of agents' notes, the latest at `last_merge`, made the change.
fn is_merged(subject: &Subject, path: &Path, last_merge: Option<SystemTime>) -> bool {
    last_merge.is_some()
        && memory::may_be_named_in(&path.to_string_lossy())
        && (matches!(subject, Subject::Entries(_)) || files::change_time(path) <= last_merge)
}
