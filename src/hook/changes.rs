//! Telling the user what changed in the main checkout during a command that had no fence.
//!
//! A person may be editing there, so nobody is blamed, nothing is reverted, and the agent, which might "repair" it, is
//! not told.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::situation::Situation;
use super::{logging, tell};
use crate::analysis::Analysis;
use crate::fence::afterwards::{self, Baseline};
use crate::journal::reader::{Line, Reader};
use crate::journal::shelf::TOLD;
use crate::journal::{Outcome, pause};
use crate::memory;
use crate::protocol::{Call, Ending, Messages};

/// How long after a command the client may take to start the hook.
const HOOK_DELAY: Duration = Duration::from_secs(2);
/// The end of the log that may hold calls made meanwhile.
const RECENT_LOG_BYTES: u64 = 1 << 20;
const MOST_NAMED: usize = 10;
const MOST_REMEMBERED: usize = 2000;

/// What is known from before the call, and what to look at.
pub struct Scope {
    /// When PreToolUse saw the call, by the file system's clock.
    pub started: Option<SystemTime>,
    #[allow(dead_code)]
    pub baseline: Option<Baseline>,
    /// False if a namespace kept the files safe, so that only git's state is compared.
    pub files: bool,
}

pub fn check(
    situation: &Situation,
    call: &Call,
    analysis: &Analysis,
    ending: &Ending,
    scope: Scope,
) -> Messages {
    if !scope.files {
        return Messages::default();
    }
    let Some(worktree) = situation
        .home()
        .filter(|worktree| pause::until(worktree).is_none())
    else {
        return Messages::default();
    };
    let began = ending
        .duration_ms
        .and_then(|ms| SystemTime::now().checked_sub(Duration::from_millis(ms)));
    // The note was made before any permission prompt, which may have stood for a long time.
    let noted = scope
        .started
        .map(|start| start.max(began.map_or(start, |time| time - HOOK_DELAY)));
    let Some(since) = noted.or(began) else {
        return Messages::default();
    };
    let mut changed = afterwards::changed_since(worktree, situation.settings(), since);
    // treefence itself merges agents' notes into main.
    changed.retain(|path| !memory::may_be_named_in(&path.to_string_lossy()));
    if !changed.is_empty() {
        let accounted_for = accounted_for(analysis, since);
        changed.retain(|path| {
            !accounted_for
                .iter()
                .any(|written| path.starts_with(written) || written.parent() == Some(path))
        });
    }
    if changed.is_empty() {
        return Messages::default();
    }
    logging::log_call(situation, call, analysis, Outcome::Changed, |record| {
        record.writes = logging::paths(changed.iter().map(PathBuf::as_path));
        record.cause = Some("changed while this command ran".into());
    });
    tell_once(&situation.caller.session, changed, worktree.project())
}

/// What this call is known to write, and what the log says that calls have written since.
fn accounted_for(analysis: &Analysis, since: SystemTime) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = analysis
        .writes()
        .map(|target| target.path.clone())
        .collect();
    let since_ms = since
        .duration_since(SystemTime::UNIX_EPOCH)
        .unwrap_or_default()
        .as_millis()
        .cast_signed();
    _ = Reader::open().and_then(|mut reader| {
        reader.scan(RECENT_LOG_BYTES, &mut |Line { record, .. }| {
            let is_recent = i128::from(record.time.as_millisecond()) >= since_ms;
            if is_recent && matches!(record.outcome, Outcome::Ok | Outcome::Failed) {
                paths.extend(record.writes.iter().map(|path| PathBuf::from(&**path)));
            }
            Ok(())
        })
    });
    paths
}

fn tell_once(session: &str, mut changed: Vec<PathBuf>, main: &Path) -> Messages {
    let mut told: BTreeSet<PathBuf> = TOLD.get(session).unwrap_or_default();
    changed.retain(|path| !told.contains(path));
    if changed.is_empty() {
        return Messages::default();
    }
    told.extend(
        changed
            .iter()
            .take(MOST_REMEMBERED.saturating_sub(told.len()))
            .cloned(),
    );
    TOLD.put(session, &told);
    let name = |path: &PathBuf| {
        let relative = path.strip_prefix(main).unwrap_or(path).to_string_lossy();
        if path.is_dir() {
            format!("the entries of ./{relative}")
        } else {
            relative.into_owned()
        }
    };
    let mut names: Vec<String> = changed.iter().take(MOST_NAMED).map(name).collect();
    names.extend(
        (changed.len() > MOST_NAMED).then(|| format!("{} more", changed.len() - MOST_NAMED)),
    );
    let (main, names) = (main.display(), names.join(", "));
    tell([format!(
        "While an agent's command ran, this changed in {main}: {names}. If that was not you, have a look."
    )])
}
