//! What a new version of one of git's shared files changes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use bstr::ByteSlice;

use crate::effect::GitChange;
use crate::git::{self, Git};

/// The values of each key, in order.
pub type Config = BTreeMap<String, Vec<String>>;

const HOOKS_PATH: &str = "core.hookspath";
/// Git adds these by itself in the course of a worktree's own work.
const HARMLESS_ADDITIONS: [&str; 3] = ["submodule.", "lfs.", "extensions.worktreeconfig"];

/// The changes from the config file `old` to `new` that may concern another checkout.
pub fn config_changes(old: &Path, new: &Path) -> Result<Vec<GitChange>> {
    let (before, after) = (read_config(old)?, read_config(new)?);
    let changes = changed_keys(old, &before, &after);
    Ok(changes.into_iter().map(|(_, change)| change).collect())
}

/// The remotes that the config file `new` has and `old` lacks.
pub fn new_remotes(old: &Path, new: &Path) -> Result<Vec<String>> {
    let (before, after) = (read_config(old)?, read_config(new)?);
    let added = after.keys().filter(|key| is_harmless(key, &before));
    Ok(added
        .filter_map(|key| subsection(key, "remote."))
        .map(str::to_owned)
        .collect())
}

/// A file that does not exist has no keys.
pub fn read_config(file: &Path) -> Result<Config> {
    let mut config = Config::new();
    if !file.try_exists()? {
        return Ok(config);
    }
    let listing = Git::at(Path::new("/"))
        .args(["config", "-z", "--list", "-f"])
        .arg(std::path::absolute(file)?)
        .bytes()?;
    for record in git::records(&listing).map(String::from_utf8_lossy) {
        // A key without a value means true.
        let (key, value) = record.split_once('\n').unwrap_or((&record, "true"));
        config.entry(key.into()).or_default().push(value.into());
    }
    Ok(config)
}

/// Each key of the shared config `file` that [`config_changes`] counts, with what its change
/// amounts to.
pub fn changed_keys(file: &Path, old: &Config, new: &Config) -> Vec<(String, GitChange)> {
    let main = file.ancestors().nth(2).unwrap_or(file);
    let hooks = |config: &Config| Some(main.join(config.get(HOOKS_PATH)?.last()?));
    let keys: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
    let mut changes = Vec::new();
    for key in keys {
        if old.get(key) == new.get(key) || is_harmless(key, old) {
            continue;
        }
        // The client makes a relative hooks path absolute, and husky makes it relative again.
        if key == HOOKS_PATH && hooks(old) == hooks(new) {
            continue;
        }
        let change = match subsection(key, "branch.") {
            Some(branch) => GitChange::Branch(Some(branch.to_owned())),
            None => GitChange::Config(key.clone()),
        };
        changes.push((key.clone(), change));
    }
    changes
}

fn is_harmless(key: &str, old: &Config) -> bool {
    // Git raises it whenever it adds an extension.
    if key == "core.repositoryformatversion" {
        return true;
    }
    if let Some(remote) = subsection(key, "remote.") {
        let mut known = old.keys().filter_map(|key| subsection(key, "remote."));
        return !known.any(|name| name == remote);
    }
    !old.contains_key(key) && HARMLESS_ADDITIONS.iter().any(|it| key.starts_with(it))
}

fn subsection<'a>(key: &'a str, section: &str) -> Option<&'a str> {
    Some(key.strip_prefix(section)?.rsplit_once('.')?.0)
}

/// One line of a reflog.
pub struct ReflogEntry {
    pub old: String,
    pub new: String,
    pub seconds: u64,
    pub message: String,
}

impl ReflogEntry {
    /// For an entry of the stash, the branch that it was made on.
    pub fn stashed_branch(&self) -> Option<&str> {
        stashed_branch(&self.message)
    }
}

/// Git starts the message of a stash entry with `WIP on <branch>:` or `On <branch>:`.
pub(super) fn stashed_branch(message: &str) -> Option<&str> {
    let rest = message.strip_prefix("WIP on ");
    rest.or(message.strip_prefix("On "))?.split(':').next()
}

/// The branch of each entry that is in the stash's reflog `old_log` and not in `new_log`.
pub fn lost_stash_branches(old_log: &[u8], new_log: &[u8]) -> Vec<String> {
    let lost = lost_stash_entries(old_log, new_log);
    let branches = lost.iter().filter_map(ReflogEntry::stashed_branch);
    branches.map(str::to_owned).collect()
}

/// The oldest comes first.
pub fn lost_stash_entries(old_log: &[u8], new_log: &[u8]) -> Vec<ReflogEntry> {
    let kept: BTreeSet<String> = reflog_entries(new_log).map(|entry| entry.new).collect();
    reflog_entries(old_log)
        .filter(|entry| !kept.contains(&entry.new))
        .collect()
}

pub fn reflog_entries(log: &[u8]) -> impl Iterator<Item = ReflogEntry> {
    log.lines().map(String::from_utf8_lossy).filter_map(|line| {
        let (fields, message) = line.split_once('\t').unwrap_or((&line, ""));
        let mut fields = fields.split(' ');
        Some(ReflogEntry {
            old: fields.next()?.into(),
            new: fields.next()?.into(),
            seconds: fields.nth_back(1)?.parse().ok()?,
            message: message.into(),
        })
    })
}
