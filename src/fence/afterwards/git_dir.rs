//! The shared config, the stash, the hooks and git's other small files, against the baseline.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;

use super::baseline::{Baseline, Before, STASH_LOG, hook_names};
use super::change::{Change, Subject, git_command};
use super::files::has_changed;
use crate::checkout::{Checkout, Territory};
use crate::files;
use crate::guard::git_files;
use crate::state::store::UNDO;
use crate::text::{self, quoted};

const COPY_LIFETIME: Duration = Duration::from_hours(30 * 24);

/// The worktrees that have lost their `.git` file.
pub(super) fn lost_pointers(territory: &Territory, since: SystemTime) -> Vec<Change> {
    let mut changes = Vec::new();
    for checkout in territory.siblings().iter().chain([territory.worktree]) {
        let file = checkout.root.join(".git");
        if let Some(git) = &checkout.git
            && has_changed(&checkout.root, since)
            && matches!(file.try_exists(), Ok(false))
            && git.own.exists()
        {
            let pointer = String::from_utf8_lossy(&git.pointer()).trim().to_owned();
            let pointer = shell_words::quote(&pointer);
            let undo = format!("printf '%s\\n' {pointer} > {}", quoted(&file));
            changes.push(Change::new(Subject::DotGit(file), Some(undo)));
        }
    }
    changes
}

pub(super) fn config(common: &Path, baseline: &Baseline) -> Vec<Change> {
    let file = common.join("config");
    let Some(before @ Before::Text { text, .. }) = baseline.files.get("config") else {
        return Vec::new();
    };
    if files::read_text(&file).is_ok_and(|now| now == *text) {
        return Vec::new();
    }
    match changed_keys(&file, text) {
        Ok(changes) if file.exists() => changes,
        _ => vec![restoration(file, before)],
    }
}

fn changed_keys(file: &Path, old_text: &str) -> Result<Vec<Change>> {
    let copy = tempfile::NamedTempFile::new()?;
    fs::write(&copy, old_text)?;
    let old = git_files::read_config(copy.path())?;
    let keys = git_files::changed_keys(file, &old, &git_files::read_config(file)?);
    let edit =
        |args: &[&str]| format!("git config -f {} {}", quoted(file), shell_words::join(args));
    let mut changes = Vec::new();
    for (key, change) in keys {
        let mut steps = Vec::new();
        for value in old.get(&key).into_iter().flatten() {
            let how = if steps.is_empty() {
                "--replace-all"
            } else {
                "--add"
            };
            steps.push(edit(&[how, &key, value]));
        }
        if steps.is_empty() {
            steps.push(edit(&["--unset-all", &key]));
        }
        let mut undo = Some(steps.join(" && "));
        // Such a command could not be shown as it is.
        if steps
            .iter()
            .any(|step| step.contains(text::acts_on_terminal))
        {
            undo = save(old_text).map(|copy| format!("cat {} > {}", quoted(&copy), quoted(file)));
        }
        changes.push(Change::new(Subject::Config(key, change), undo));
    }
    Ok(changes)
}

pub(super) fn stash(common: &Path, baseline: &Baseline) -> Vec<Change> {
    let now = files::optional(fs::read(common.join(STASH_LOG)));
    let (Some(old), Ok(now)) = (baseline.text(STASH_LOG), now) else {
        return Vec::new();
    };
    let mut changes = Vec::new();
    for entry in git_files::lost_stash_entries(old.as_bytes(), &now.unwrap_or_default()) {
        if let Some(branch) = entry.stashed_branch().map(str::to_owned) {
            let message = entry.message;
            // Unlike `git stash store`, this works in a git dir.
            let store = [
                "update-ref",
                "--create-reflog",
                "-m",
                &message,
                "refs/stash",
                &entry.new,
            ];
            let undo = git_command(common, &store);
            changes.push(Change::new(Subject::Stash { branch, message }, Some(undo)));
        }
    }
    changes
}

/// The hooks, `info/` and `shallow`.
pub(super) fn plain_files(
    worktree: &Checkout,
    common: &Path,
    baseline: &Baseline,
    since: SystemTime,
) -> Vec<Change> {
    let mut names: BTreeSet<String> = baseline.files.keys().cloned().collect();
    names.extend(hook_names(common).into_iter().flatten());
    let info = fs::read_dir(common.join("info"))
        .into_iter()
        .flatten()
        .flatten();
    names.extend(info.map(|entry| format!("info/{}", entry.file_name().display())));
    // `git gc` writes `info/refs`, and the others are compared by what they mean.
    for name in ["info/refs", "HEAD", "config", STASH_LOG] {
        names.remove(name);
    }
    let mut changes = Vec::new();
    for name in names {
        let path = common.join(&name);
        let before = match baseline.files.get(&name) {
            Some(before) => before,
            None if baseline.lists_hooks && name.starts_with("hooks/") => &Before::Missing,
            None => &Before::Unknown,
        };
        let now = Before::of(&path);
        let is_same = match before {
            Before::Unknown => now != Before::Missing && !has_changed(&path, since),
            _ => now == *before,
        };
        if is_same {
            continue;
        }
        if let ("info/exclude", Some(old), Before::Text { text, .. }) =
            (&*name, baseline.text(&name), &now)
            && only_hides_agents_files(worktree, old, text)
        {
            continue;
        }
        changes.push(restoration(path, before));
    }
    changes
}

/// The client and treefence add their own folders to `info/exclude` when they make a worktree.
fn only_hides_agents_files(worktree: &Checkout, old: &str, new: &str) -> bool {
    let Some(added) = new.strip_prefix(old) else {
        return false;
    };
    let worktrees = worktree.worktrees().unwrap_or_default();
    added.lines().all(|line| {
        let folder = worktree.project().join(line.trim_matches('/'));
        line.is_empty()
            || line.starts_with('#')
            || line.contains(".claude/")
            || worktrees.iter().any(|it| it.root.starts_with(&folder))
    })
}

fn restoration(path: PathBuf, before: &Before) -> Change {
    let file = quoted(&path);
    let undo = match before {
        Before::Missing => Some(format!("rm {file}")),
        Before::Text { text, mode } => save(text).map(|copy| {
            let folder = quoted(path.parent().unwrap_or(&path));
            format!(
                "mkdir -p {folder} && install -m {mode:o} {} {file}",
                quoted(&copy)
            )
        }),
        Before::Unknown => None,
    };
    Change::new(Subject::File(path), undo)
}

/// Keeps `text` in a file for an undo command to copy from.
fn save(text: &str) -> Option<PathBuf> {
    let folder = UNDO.folder()?;
    files::create_private_dir(&folder).ok()?;
    let oldest = SystemTime::now() - COPY_LIFETIME;
    for entry in fs::read_dir(&folder).ok()?.flatten() {
        if !has_changed(&entry.path(), oldest) {
            _ = fs::remove_file(entry.path());
        }
    }
    let copy = folder.join(files::name_for(text));
    files::replace(&copy, text.as_bytes()).ok()?;
    Some(copy)
}
