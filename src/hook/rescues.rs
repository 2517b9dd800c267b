//! Rescuing a worktree before the client or a command removes it. None of this hinders the removal.

use std::path::Path;

use anyhow::Result;

use super::tell;
use crate::analysis::Analysis;
use crate::checkout::{Checkout, paths};
use crate::effect::{Action, GitChange, Report, Target};
use crate::guard::Situation;
use crate::lifecycle::{self, Project, name_of, occupants, precaution, standby};
use crate::memory;
use crate::path::partial;
use crate::protocol::{Caller, Messages, Tool};
use crate::sys::failsafe;

/// Whether a shell command could have a worktree to remove.
pub fn has_worktrees(situation: &Situation) -> bool {
    let git = situation.home().and_then(|checkout| checkout.git.as_ref());
    git.is_some_and(|git| git.is_linked() || git.common.join("worktrees").exists())
}

/// Rescues the worktrees that a call would remove. Returns what the person should hear.
pub fn before_call(situation: &Situation, tool: &Tool, analysis: &Analysis) -> Vec<String> {
    let Some(checkout) = situation.home() else {
        return Vec::new();
    };
    match tool {
        // WorktreeRemove follows for a worktree of ours.
        Tool::ExitWorktree { removes: true }
            if checkout.is_worktree() && !lifecycle::is_ours(checkout) =>
        {
            rescue(checkout)
        }
        Tool::TaskStop { task_id } => checkout
            .worktrees()
            .iter()
            .filter(|worktree| occupants::belongs_to(worktree, task_id))
            .filter(|worktree| !lifecycle::is_ours(worktree))
            .flat_map(before_client_removes)
            .collect(),
        _ => doomed(checkout, analysis).iter().flat_map(rescue).collect(),
    }
}

/// For the client's own worktree of a subagent that is ending. The client removes it unless git
/// shows a change, and so with its ignored files.
pub fn before_client_removes(worktree: &Checkout) -> Vec<String> {
    match precaution::client_will_keep(worktree) {
        Ok(true) => Vec::new(),
        Ok(false) | Err(_) => rescue(worktree),
    }
}

/// The person may leave the session now, and the client then removes its worktree without an event.
pub fn at_end_of_turn(caller: &Caller) -> Messages {
    if let Ok(Some(worktree)) = Checkout::around(&caller.cwd)
        && is_the_clients(&worktree)
        && let Err(error) = standby::refresh(&Project::for_rescue(&worktree), &worktree)
    {
        let name = name_of(&worktree);
        return tell([format!("cannot keep a standby copy of {name}: {error:#}")]);
    }
    Messages::default()
}

/// The client sends no event when a subagent runs out of turns, so any call may be its last.
pub fn after_call(situation: &Situation) -> Result<()> {
    if situation.caller.agent_id.is_some()
        && let Some(worktree) = situation.worktree_here()
        && standby::is_wanted_after_each_call(worktree)
    {
        standby::refresh(&Project::for_rescue(worktree), worktree)?;
    }
    Ok(())
}

/// The rescues of worktrees that the client has removed since the last look.
pub fn at_session_start(checkout: &Checkout) -> Vec<String> {
    if checkout.git.is_none() {
        return Vec::new();
    }
    match standby::publish_orphans(&Project::for_rescue(checkout)) {
        Ok(rescues) => rescues
            .iter()
            .map(|rescue| format!("{} is gone: {}", rescue.name, rescue.announcement()))
            .collect(),
        Err(error) => vec![format!("cannot look for rescues: {error:#}")],
    }
}

fn is_the_clients(checkout: &Checkout) -> bool {
    checkout.is_worktree() && lifecycle::is_for_agents(checkout) && !lifecycle::is_ours(checkout)
}

fn rescue(worktree: &Checkout) -> Vec<String> {
    if worktree.git.is_none() {
        return Vec::new();
    }
    failsafe::lift_time_limits();
    let name = name_of(worktree);
    let mut news = match memory::merge_into_main(worktree) {
        Ok(report) => report.warnings(),
        Err(error) => vec![format!("cannot bring the memory of {name} home: {error:#}")],
    };
    match precaution::rescue(&Project::for_rescue(worktree), worktree) {
        Ok(None) => {}
        Ok(Some(rescue)) => news.push(format!("{name}: {}", rescue.announcement())),
        Err(error) => news.push(format!("cannot rescue {name}: {error:#}")),
    }
    news
}

/// The worktrees that the effects of a command would take away.
fn doomed(checkout: &Checkout, analysis: &Analysis) -> Vec<Checkout> {
    let removals: Vec<_> = analysis
        .writes()
        .filter(|target| target.access.removes())
        .filter(|target| target.reaches_below() || !target.is_known())
        .collect();
    let takes_any = analysis.commands().any(removes_unknown_worktree);
    let cleaned = cleaned_checkouts(analysis);
    let prunes = analysis.effects.iter().any(|effect| {
        matches!(
            &effect.action,
            Action::Report(Report::Git {
                change: GitChange::PruneWorktrees,
                ..
            })
        )
    });
    if removals.is_empty() && cleaned.is_empty() && !takes_any && !prunes {
        return Vec::new();
    }
    let mut worktrees = checkout.worktrees();
    worktrees.retain(|worktree| {
        let lies_in = |top: &&Path| worktree.root != *top && worktree.root.starts_with(top);
        takes_any
            || removals.iter().any(|target| takes(target, worktree))
            || cleaned.iter().any(lies_in)
            || prunes && !worktree.exists()
    });
    worktrees
}

fn takes(target: &Target, worktree: &Checkout) -> bool {
    let top = target.known_part();
    // A rescue would go along with the repository.
    if paths::below(worktree.repository(), top).is_some() {
        return false;
    }
    let git_dir = worktree.git.as_ref().map(|git| git.own.as_path());
    let mut parts = [Some(worktree.root.as_path()), git_dir]
        .into_iter()
        .flatten();
    if target.is_known() {
        parts.any(|part| paths::below(part, top).is_some())
    } else if target.is_anything_below {
        // `find . -name '*.log' -delete` in a worktree does not remove that worktree.
        parts.any(|part| part != top && part.starts_with(top))
    } else {
        // As in `rm -rf .claude/worktrees/$name`.
        parts.any(|part| part.parent() == Some(top))
    }
}

fn removes_unknown_worktree(argv: &[String]) -> bool {
    let has = |word: &str| argv.iter().any(|argument| argument == word);
    is_git(argv)
        && has("worktree")
        && has("remove")
        && !argv.iter().all(|word| partial::is_known(word))
}

/// The checkouts in which `git clean` is forced twice, and so deletes other checkouts too.
fn cleaned_checkouts(analysis: &Analysis) -> Vec<&Path> {
    let forces = |word: &String| match word.strip_prefix('-') {
        Some("-force") => 1,
        Some(letters) if !letters.starts_with('-') => letters.matches('f').count(),
        _ => 0,
    };
    let mut is_forced_twice = false;
    let mut roots = Vec::new();
    for effect in &analysis.effects {
        match &effect.action {
            Action::Start(argv) => {
                is_forced_twice = is_git(argv)
                    && argv.iter().any(|word| word == "clean")
                    && argv.iter().map(forces).sum::<usize>() > 1;
            }
            Action::Report(Report::Git {
                change: GitChange::Checkout { root, .. },
                ..
            }) if is_forced_twice => roots.push(root.as_path()),
            _ => {}
        }
    }
    roots
}

fn is_git(argv: &[String]) -> bool {
    argv.first()
        .is_some_and(|program| partial::base_name(program) == "git")
}
