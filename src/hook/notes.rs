//! What a call in a worktree means for the notes there.

use std::path::Path;

use anyhow::Result;

use super::tell;
use crate::analysis::Analysis;
use crate::effect::Target;
use crate::guard::Situation;
use crate::lifecycle;
use crate::memory::{self, edits};
use crate::protocol::{Call, Messages, Tool};

/// The git commands that leave a checkout's files alone. Any other, an alias too, may not.
const LEAVE_FILES_ALONE: &str = "add blame branch cat-file check-ignore commit config describe \
    diff fetch for-each-ref grep log ls-files ls-remote ls-tree merge-base push reflog remote \
    rev-list rev-parse shortlog show show-ref status symbolic-ref tag worktree";

/// The call runs whatever happens here. An edit that is not recorded can still add to main.
pub fn before_call(situation: &Situation, call: &Call, analysis: &Analysis) {
    if let Err(error) = prepare(situation, call, analysis) {
        tracing::warn!(%error, "cannot prepare the worktree's memory for a call");
    }
}

fn prepare(situation: &Situation, call: &Call, analysis: &Analysis) -> Result<()> {
    let Some(worktree) = situation.worktree_here() else {
        return Ok(());
    };
    let git_rewrites = analysis.commands().any(may_rewrite_files);
    if git_rewrites && lifecycle::is_for_agents(worktree) {
        memory::before_git(worktree)?;
    }
    let mut named = Vec::new();
    for target in analysis.writes().filter(|target| is_in_memory(target)) {
        if !target.is_known() || target.is_anything_below {
            continue;
        }
        let covers_it = |other: &Target| {
            other.reaches_below()
                && other.known_part() != target.path
                && target.path.starts_with(other.known_part())
        };
        named.push(edits::Named {
            file: &target.path,
            is_sole_writer: analysis.is_complete()
                && !git_rewrites
                && !analysis.writes().any(covers_it),
        });
    }
    if named.is_empty() {
        return Ok(());
    }
    edits::call_starts(worktree, &call.id, &named)
}

pub fn after_call(situation: &Situation, call: &Call, analysis: &Analysis) -> Result<Messages> {
    let Some(worktree) = situation.worktree_here() else {
        return Ok(Messages::default());
    };
    let (command, is_running) = match &call.tool {
        Tool::Shell {
            command,
            background,
        } => (&command[..], *background),
        _ => ("", false),
    };
    let names_memory = memory::may_be_named_in(command) || analysis.writes().any(is_in_memory);
    if names_memory {
        edits::call_ends(worktree, &call.id)?;
    }
    if !is_running && analysis.commands().any(may_rewrite_files) {
        memory::after_git(worktree)?;
    }
    // An agent that is stopped or runs out of turns gets no SubagentStop.
    if names_memory {
        return Ok(tell(lifecycle::secure_notes(worktree)?.warnings()));
    }
    Ok(Messages::default())
}

fn is_in_memory(target: &Target) -> bool {
    memory::may_be_named_in(&target.path.to_string_lossy())
}

fn may_rewrite_files(argv: &[String]) -> bool {
    let mut words = argv.iter().map(String::as_str);
    if !words
        .next()
        .is_some_and(|name| Path::new(name).ends_with("git"))
    {
        return false;
    }
    while let Some(word) = words.next() {
        if matches!(word, "-C" | "-c") {
            words.next();
        } else if !word.starts_with('-') {
            return !LEAVE_FILES_ALONE.split(' ').any(|name| name == word);
        }
    }
    // The analysis keeps only the first words of a command.
    true
}
