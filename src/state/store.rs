//! A folder of records that expire. Each is written in one step, so parallel calls need no lock.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{dirs, files, sys};

const HOUR: Duration = Duration::from_hours(1);
const DAY: Duration = Duration::from_hours(24);
const MONTH: Duration = Duration::from_hours(30 * 24);
const LARGEST_RECORD: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub struct ExpiringStore {
    name: &'static str,
    lifetime: Duration,
}

/// Each session's and subagent's worktree.
pub const AGENTS: ExpiringStore = ExpiringStore {
    name: "agents",
    lifetime: MONTH,
};
/// Where and when each agent's latest shell call began.
pub const CALLS: ExpiringStore = ExpiringStore {
    name: "calls",
    lifetime: DAY,
};
/// A folder for each session that has a fence.
pub const SHELLS: ExpiringStore = ExpiringStore {
    name: "shells",
    lifetime: MONTH,
};
/// Messages that wait for the person.
pub const NEWS: ExpiringStore = ExpiringStore {
    name: "news",
    lifetime: MONTH,
};
pub const PAUSES: ExpiringStore = ExpiringStore {
    name: "pauses",
    lifetime: Duration::MAX,
};
/// The calls that the person has been asked about.
pub const ASKED: ExpiringStore = ExpiringStore {
    name: "asked",
    lifetime: DAY,
};
/// Each session's latest calls that were denied, and that the person could approve.
pub const REFUSED: ExpiringStore = ExpiringStore {
    name: "refused",
    lifetime: HOUR,
};
/// The names of worktrees that have been removed.
pub const REMOVED: ExpiringStore = ExpiringStore {
    name: "removed",
    lifetime: MONTH,
};
/// The scratch worktrees that each worktree has made.
pub const SCRATCH: ExpiringStore = ExpiringStore {
    name: "scratch",
    lifetime: MONTH,
};
/// The changed files that each session's user has been told of.
pub const TOLD: ExpiringStore = ExpiringStore {
    name: "told",
    lifetime: MONTH,
};
/// Old versions of git's files, which the commands that undo a change copy from.
pub const UNDO: ExpiringStore = ExpiringStore {
    name: "undo",
    lifetime: MONTH,
};
const SWEPT: ExpiringStore = ExpiringStore {
    name: "swept",
    lifetime: HOUR,
};

impl ExpiringStore {
    pub fn get<T: DeserializeOwned>(self, key: impl AsRef<[u8]>) -> Option<T> {
        let file = sys::file::open_without_waiting(&self.path(key)?).ok()?;
        if self.has_expired(&file.metadata().ok()?) {
            return None;
        }
        let mut json = Vec::with_capacity(1024);
        file.take(LARGEST_RECORD).read_to_end(&mut json).ok()?;
        serde_json::from_slice(&json).ok()
    }

    pub fn try_put(self, key: impl AsRef<[u8]>, record: &impl Serialize) -> Result<()> {
        let path = self.path(key).context("there is no home folder")?;
        let write = || -> Result<()> {
            files::create_private_dir(path.parent().unwrap_or(&path))?;
            Ok(files::replace(&path, &serde_json::to_vec(record)?)?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn put(self, key: impl AsRef<[u8]>, record: &impl Serialize) {
        if let Err(error) = self.try_put(key, record) {
            tracing::warn!("{error:#}");
        }
    }

    /// Writes over the start of the record in place: a new file would cost a good part of a hook's
    /// time. What an earlier, longer record had beyond `bytes` stays.
    pub fn overwrite(self, key: impl AsRef<[u8]>, bytes: &[u8]) -> io::Result<()> {
        let path = self.path(key).ok_or(io::ErrorKind::NotFound)?;
        let write = || {
            let file = File::options()
                .write(true)
                .create(true)
                .truncate(false)
                .open(&path);
            file?.write_all(bytes)
        };
        write().or_else(|_| {
            files::create_private_dir(path.parent().unwrap_or(&path))?;
            write()
        })
    }

    /// Returns whether there was such a record.
    pub fn remove(self, key: impl AsRef<[u8]>) -> bool {
        self.path(key)
            .is_some_and(|path| fs::remove_file(path).is_ok())
    }

    pub(super) fn path(self, key: impl AsRef<[u8]>) -> Option<PathBuf> {
        Some(self.folder()?.join(files::name_for(key)))
    }

    pub fn folder(self) -> Option<PathBuf> {
        Some(dirs::state()?.join(self.name))
    }

    fn delete_expired(self) {
        let Some(Ok(entries)) = self.folder().map(fs::read_dir) else {
            return;
        };
        for entry in entries.flatten() {
            if entry.metadata().is_ok_and(|found| self.has_expired(&found)) {
                _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
            }
        }
    }

    fn has_expired(self, metadata: &fs::Metadata) -> bool {
        metadata
            .modified()
            .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > self.lifetime))
    }
}

/// Deletes the expired records, at most once an hour.
pub fn sweep() {
    if SWEPT.get::<()>("").is_some() {
        return;
    }
    SWEPT.put("", &());
    for store in [
        AGENTS, ASKED, CALLS, NEWS, REFUSED, REMOVED, SCRATCH, SHELLS, TOLD, UNDO,
    ] {
        store.delete_expired();
    }
}
