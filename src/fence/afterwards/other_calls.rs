//! What the log says that other agents' calls did while a command ran.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use jiff::Timestamp;

use super::change::Subject;
use crate::analysis::{self, Analysis, Options};
use crate::effect::GitChange;
use crate::guard::Situation;
use crate::log::Outcome;
use crate::log::reader::{Line, Reader};
use crate::protocol::Shell;

/// The end of the log that may hold calls made meanwhile.
const RECENT_LOG_BYTES: u64 = 1 << 20;
const MOST_GIT_CALLS: usize = 50;

#[derive(Default)]
pub struct OtherCalls {
    writes: Vec<PathBuf>,
    /// The calls that ran git, each with the branch that it was made on.
    git_calls: Vec<(Option<String>, Analysis)>,
}

impl OtherCalls {
    pub fn since(situation: &Situation, repository: &Path, since: SystemTime) -> Self {
        let since = Timestamp::try_from(since)
            .unwrap_or_default()
            .as_millisecond();
        let (caller, table) = (situation.caller, situation.table());
        let mut calls = Self::default();
        let mut commands = Vec::new();
        _ = Reader::open().and_then(|mut reader| {
            reader.scan(RECENT_LOG_BYTES, &mut |Line { record, .. }| {
                let is_own = record.session.as_deref() == Some(&caller.session)
                    && record.agent_id.as_deref() == caller.agent_id.as_deref();
                let has_run = matches!(record.outcome, Outcome::Ok | Outcome::Failed);
                if is_own || !has_run || record.time.as_millisecond() < since {
                    return Ok(());
                }
                let writes = record.writes.iter().map(|path| PathBuf::from(&**path));
                calls.writes.extend(writes);
                if let (Some(command), Some(root)) = (&record.command, &record.worktree)
                    && (command.contains("git") || command.contains(" land "))
                    && record.repository.as_deref().map(Path::new) == Some(repository)
                {
                    let branch = record.branch.as_deref().map(str::to_owned);
                    let shell = match record.tool.as_deref() {
                        Some("PowerShell") => Shell::PowerShell,
                        _ => Shell::of_bash_tool(),
                    };
                    commands.push((branch, PathBuf::from(&**root), shell, command.to_string()));
                }
                Ok(())
            })
        });
        for (branch, cwd, shell, command) in commands.into_iter().rev().take(MOST_GIT_CALLS) {
            let options = Options {
                cwd: &cwd,
                table: &table,
                watches_reads: false,
                in_hindsight: true,
                kept_names: Vec::new(),
            };
            let mut analysis = analysis::of_command(shell, &command, &options);
            // A landing changes its checkout as a merge does.
            if analysis.takes_worktree() && command.contains(" land ") {
                let merge = analysis::of_command(shell, "git merge landed", &options);
                analysis.effects.extend(merge.effects);
            }
            calls.git_calls.push((branch, analysis));
        }
        calls
    }

    pub fn account_for(&self, subject: &Subject, repository: &Path) -> bool {
        if self.writes.iter().any(|written| covers(written, subject)) {
            return true;
        }
        self.git_calls.iter().any(|(branch, analysis)| {
            // `git push -u` sets the keys of the branch that it is run on.
            matches!(subject, Subject::Config(_, GitChange::Branch(name)) if name == branch)
                || analysis
                    .effects
                    .iter()
                    .any(|effect| subject.follows_from(effect, repository))
        })
    }

    /// The checkouts in which a git command may have changed any file.
    pub fn rewritten_checkouts(&self) -> Vec<&Path> {
        let analyses = self.git_calls.iter().map(|(_, analysis)| analysis);
        let rewrites = analyses.flat_map(Analysis::git_rewrites);
        rewrites
            .filter_map(|rewrite| rewrite.root.as_deref())
            .collect()
    }
}

/// Whether a write to `written` accounts for the change.
pub fn covers(written: &Path, subject: &Subject) -> bool {
    let file = subject.file();
    file.is_some_and(|path| path.starts_with(written) || written.parent() == Some(path))
}
