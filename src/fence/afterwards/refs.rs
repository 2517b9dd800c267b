//! The main checkout's HEAD, and the branches that other checkouts are on.
//!
//! Git adds to a checkout's HEAD reflog only when it runs in that checkout. So a branch that is
//! not where its holder's reflog ends was moved from elsewhere.

use std::io;
use std::path::Path;
use std::time::SystemTime;

use super::change::{Change, Move, Subject, git_command};
use super::files::{change_time, has_changed};
use crate::checkout::Checkout;
use crate::files;
use crate::guard::git_files::{ReflogEntry, reflog_entries};

const LARGEST_FILE: u64 = 64 << 20;
/// The reflog messages of commands that bring the files along with the branch.
const MOVES_FILES: [&str; 5] = ["merge", "pull", "rebase", "cherry-pick", "revert"];

pub(super) fn branch_in(head: &str) -> Option<&str> {
    head.trim().strip_prefix("ref: refs/heads/")
}

/// The commit that `branch` is at, or `None` if there is no such branch.
pub(super) fn tip(common: &Path, branch: &str, limit: u64) -> io::Result<Option<String>> {
    let name = format!("refs/heads/{branch}");
    if let Some(loose) = files::optional(files::read(&common.join(&name), limit))? {
        return Ok(Some(String::from_utf8_lossy(&loose).trim().to_owned()));
    }
    let packed = files::optional(files::read(&common.join("packed-refs"), limit))?;
    let packed = String::from_utf8_lossy(packed.as_deref().unwrap_or_default());
    let mut refs = packed.lines().filter_map(|line| line.split_once(' '));
    let found = refs.find(|(_, other)| *other == name);
    Ok(found.map(|(commit, _)| commit.to_owned()))
}

pub(super) fn of_main(
    main: &Path,
    common: &Path,
    head: &str,
    old_tip: Option<&String>,
    since: SystemTime,
) -> Vec<Change> {
    let mut changes = Vec::from_iter(head_change(main, common, head, since));
    let Some(branch) = branch_in(head) else {
        return changes;
    };
    match (old_tip, tip(common, branch, LARGEST_FILE)) {
        (Some(old), Ok(new)) if new.as_ref() != Some(old) => {
            let mut recent = recent_entries(common, since).into_iter();
            let entry = recent.rfind(|it| Some(&it.new) == new.as_ref() && it.old != it.new);
            let moved = Move {
                holder: main.into(),
                to: new,
                message: entry.map(|entry| entry.message),
            };
            changes.push(branch_change(branch, old, moved));
        }
        (None, _) => changes.extend(by_reflog(main, common, common, branch, since)),
        _ => {}
    }
    changes
}

fn head_change(main: &Path, common: &Path, head: &str, since: SystemTime) -> Option<Change> {
    let file = common.join("HEAD");
    let now = match files::optional(files::read_text(&file)) {
        Ok(now) => now.unwrap_or_default(),
        // Without its text, no undo command is known to be safe.
        Err(_) if has_changed(&file, since) => return Some(Change::new(Subject::File(file), None)),
        Err(_) => return None,
    };
    if now == head {
        return None;
    }
    let latest = recent_entries(common, since).pop();
    let moved = Move {
        holder: main.into(),
        to: Some(now.trim().to_owned()),
        message: latest.map(|entry| entry.message),
    };
    let undo = head_undo(head, &moved, common, now.is_empty());
    Some(Change::new(Subject::Head(moved), Some(undo)))
}

fn head_undo(head: &str, moved: &Move, common: &Path, is_gone: bool) -> String {
    let (head, main) = (head.trim(), &moved.holder);
    let message = moved.message.as_deref().unwrap_or_default();
    if is_gone {
        let file = crate::text::quoted(&common.join("HEAD"));
        return format!("echo {} > {file}", shell_words::quote(head));
    }
    if message.starts_with("checkout:") {
        return git_command(main, &["checkout", branch_in(head).unwrap_or(head), "--"]);
    }
    match head.strip_prefix("ref: ") {
        Some(name) => git_command(main, &["symbolic-ref", "HEAD", name]),
        None => git_command(main, &["update-ref", "--no-deref", "HEAD", head]),
    }
}

pub(super) fn of_sibling(sibling: &Checkout, since: SystemTime) -> Option<Change> {
    let git = sibling.git.as_ref()?;
    let head = files::read_text(&git.own.join("HEAD")).ok()?;
    by_reflog(
        &sibling.root,
        &git.own,
        &git.common,
        branch_in(&head)?,
        since,
    )
}

fn by_reflog(
    holder: &Path,
    git_dir: &Path,
    common: &Path,
    branch: &str,
    since: SystemTime,
) -> Option<Change> {
    let loose = common.join("refs/heads").join(branch);
    let log = common.join("logs/refs/heads").join(branch);
    // A deleted branch leaves only a change to a folder.
    let trace = log.ancestors().find(|path| path.exists())?;
    if !has_changed(&loose, since) && !has_changed(trace, since) {
        return None;
    }
    let head_log = git_dir.join("logs/HEAD");
    let mut entries = entries(&head_log);
    let last = entries.pop()?;
    let mut moved = Move {
        holder: holder.into(),
        to: tip(common, branch, LARGEST_FILE).ok()?,
        message: None,
    };
    if moved.to.as_ref() != Some(&last.new) {
        // `checkout --orphan` names a branch that does not exist yet, and logs nothing.
        if moved.to.is_none() && change_time(&git_dir.join("HEAD")) > change_time(&head_log) {
            return None;
        }
        return Some(branch_change(branch, &last.new, moved));
    }
    if !has_changed(&head_log, since)
        || last.old == last.new
        || last.message.starts_with("checkout:")
    {
        return None;
    }
    // Reflogs count whole seconds, so an entry of the call's first second may be from before it.
    let first = entries.iter().find(|it| it.seconds > seconds(since));
    let old = first.map_or(last.old, |first| first.old.clone());
    if old.bytes().all(|digit| digit == b'0') {
        return None;
    }
    moved.message = Some(last.message);
    Some(branch_change(branch, &old, moved))
}

fn branch_change(branch: &str, old: &str, moved: Move) -> Change {
    let message = moved.message.as_deref().unwrap_or_default();
    let undo = if MOVES_FILES.iter().any(|verb| message.starts_with(verb)) {
        git_command(&moved.holder, &["reset", "--keep", old])
    } else {
        // With the present value given, git refuses if the branch has moved again since.
        let (name, now) = (format!("refs/heads/{branch}"), moved.to.as_deref());
        git_command(
            &moved.holder,
            &["update-ref", &name, old, now.unwrap_or("")],
        )
    };
    Change::new(Subject::Branch(branch.into(), moved), Some(undo))
}

fn recent_entries(git_dir: &Path, since: SystemTime) -> Vec<ReflogEntry> {
    let log = git_dir.join("logs/HEAD");
    if !has_changed(&log, since) {
        return Vec::new();
    }
    let mut entries = entries(&log);
    entries.retain(|entry| entry.seconds >= seconds(since));
    entries
}

fn entries(log: &Path) -> Vec<ReflogEntry> {
    let log = files::read(log, LARGEST_FILE).unwrap_or_default();
    reflog_entries(&log).collect()
}

fn seconds(time: SystemTime) -> u64 {
    let elapsed = time.duration_since(SystemTime::UNIX_EPOCH);
    elapsed.unwrap_or_default().as_secs()
}
