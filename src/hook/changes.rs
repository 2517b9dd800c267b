//! Reporting what changed outside the worktree during a command that no fence could see.
//!
//! A person may be at work there too, so nothing is reverted. The agent might "repair" their work,
//! so it hears only of a change that its command can be shown to have made.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::other_calls::{self, OtherCalls};
use super::{logging, tell};
use crate::analysis::Analysis;
use crate::checkout::{Checkout, Place};
use crate::effect::GitChange;
use crate::fence::afterwards::{self, Baseline, Change, Evidence, Subject};
use crate::guard::{Isolation, Judge, Situation, Standing};
use crate::log::Outcome;
use crate::protocol::{Call, Ending, Messages, Tool};
use crate::settings::Mode;
use crate::state::scratch;
use crate::state::store::TOLD;
use crate::{memory, text};

/// How long after a command the client may take to start the hook.
const HOOK_DELAY: Duration = Duration::from_secs(2);
const MOST_NAMED: usize = 10;
const MOST_REMEMBERED: usize = 2000;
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

struct Finding {
    change: Change,
    /// Whether the command can be shown to have made the change.
    is_shown: bool,
}

pub fn check(
    situation: &Situation,
    call: &Call,
    analysis: &Analysis,
    ending: &Ending,
    scope: Scope,
) -> Messages {
    let (Some(isolation), Some(mode), Some(since), Tool::Shell { command, .. }) = (
        &situation.isolation,
        situation.mode(),
        start_of(&scope, ending),
        &call.tool,
    ) else {
        return Messages::default();
    };
    let worktree = &isolation.worktree;
    let repository = worktree.repository();
    let evidence = Evidence::new(
        worktree,
        &situation.caller.cwd,
        command,
        analysis,
        ending.output(),
    );
    let mut findings = find(situation, isolation, &scope, since, &evidence);
    if mode != Mode::Deny {
        // The guard has already asked or warned about what it could see.
        findings.retain(
            |Finding {
                 change: Change { subject, .. },
                 ..
             }| {
                !analysis
                    .writes()
                    .any(|it| other_calls::covers(&it.path, subject))
                    && !analysis
                        .effects
                        .iter()
                        .any(|it| subject.follows_from(it, repository))
            },
        );
    }
    if findings.is_empty() {
        return Messages::default();
    }
    let paths: Vec<PathBuf> = findings
        .iter()
        .map(|it| it.change.subject.path(repository))
        .collect();
    logging::log_call(situation, call, analysis, Outcome::Changed, |record| {
        record.writes = logging::paths(paths.iter().map(PathBuf::as_path));
        record.cause = Some("changed while this command ran".into());
    });
    let for_agent = advice(&findings, worktree).into_iter().collect();
    drop_repeats(&situation.caller.session, &mut findings, repository);
    Messages {
        for_agent,
        ..tell(report(&findings, worktree))
    }
}

fn start_of(scope: &Scope, ending: &Ending) -> Option<SystemTime> {
    let duration = ending.duration_ms.map(Duration::from_millis);
    let began = duration.and_then(|duration| SystemTime::now().checked_sub(duration));
    match (scope.started, began) {
        // PreToolUse comes before any permission prompt, which may have stood for a long time.
        (Some(started), Some(began)) => Some(started.max(began - HOOK_DELAY)),
        (started, began) => started.or(began),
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
    let territory = scratch::territory(worktree, isolation.standing == Standing::Lost);
    let mut changes = afterwards::git_changes(&territory, scope.baseline.as_ref(), since);
    if scope.files {
        let siblings = territory.siblings().iter().map(|it| it.root.as_path());
        let mut roots: Vec<&Path> = worktree.main.as_deref().into_iter().collect();
        roots.extend(siblings.filter(|root| evidence.reaches(root)));
        changes.extend(afterwards::file_changes(
            &territory, &roots, settings, since,
        ));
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
        Subject::File(path) | Subject::Entries(path) => match judge.place(path) {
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
        let is_shown = number < MOST_EXAMINED && evidence.shows(&change.subject);
        if is_shown || !may_be_anothers(&change.subject) {
            findings.push(Finding { change, is_shown });
        }
    }
    findings
}

/// Whether treefence's own merge of agents' notes, the latest at `last_merge`, made the change.
fn is_merged(subject: &Subject, path: &Path, last_merge: Option<SystemTime>) -> bool {
    last_merge.is_some()
        && memory::may_be_named_in(&path.to_string_lossy())
        && (matches!(subject, Subject::Entries(_)) || afterwards::change_time(path) <= last_merge)
}

/// The person hears of each change once a session.
fn drop_repeats(session: &str, findings: &mut Vec<Finding>, repository: &Path) {
    let mut told: BTreeSet<String> = TOLD.get(session).unwrap_or_default();
    findings.retain(|Finding { change, is_shown }| {
        let mut key = change.subject.path(repository).display().to_string();
        if change.undo.is_some() || *is_shown {
            key = crate::files::name_for(format!("{key} {is_shown} {:?}", change.undo));
        }
        if told.len() < MOST_REMEMBERED {
            return told.insert(key);
        }
        !told.contains(&key)
    });
    if !findings.is_empty() {
        TOLD.put(session, &told);
    }
}

fn report(findings: &[Finding], worktree: &Checkout) -> Vec<String> {
    let main = worktree.project();
    let mut lines = Vec::new();
    if let Some(names) = names(findings, true, main) {
        let (own, main) = (worktree.root.display(), main.display());
        lines.push(format!(
            "A command of the agent in {own} changed this in {main}: {names}."
        ));
    }
    if let Some(names) = names(findings, false, main) {
        lines.push(format!(
            "While an agent's command ran, this changed in {}: {names}. \
             If that was not you, have a look.",
            main.display()
        ));
    }
    for Finding { change, .. } in findings {
        if let Some(undo) = &change.undo {
            let name = change.subject.describe(main);
            lines.push(format!("To restore {name}, run: {undo}"));
        }
    }
    lines
}

fn advice(findings: &[Finding], worktree: &Checkout) -> Option<String> {
    let (main, own) = (worktree.project(), worktree.root.display());
    let names = names(findings, true, main)?;
    let advice = format!(
        "treefence: Your command changed this in {}, outside your worktree: {names}. Make it work \
         only inside {own} before you run it again. Do not repair the change yourself, since \
         others' work may be mixed with it: tell the user, who has been shown what changed.",
        main.display()
    );
    Some(text::inert(&advice).into_owned())
}

fn names(findings: &[Finding], is_shown: bool, main: &Path) -> Option<String> {
    let mut chosen = findings.iter().filter(|it| it.is_shown == is_shown);
    let first = chosen.by_ref().take(MOST_NAMED);
    let mut names: Vec<String> = first.map(|it| it.change.subject.describe(main)).collect();
    if names.is_empty() {
        return None;
    }
    let more = chosen.count();
    if more > 0 {
        names.push(format!("{more} more"));
    }
    Some(names.join(", "))
}
