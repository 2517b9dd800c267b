//! What treefence stores about one worktree, as JSON files that carry a format version.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Checkout;
use crate::{dirs, files};

const FORMAT_VERSION: u32 = 1;

pub const IN_GIT_DIR: &str = "treefence";

/// A folder with one empty file for each running subagent.
pub const RUNNING: &str = "running";
/// The worktree's subagent has stopped, but the worktree could not go yet.
pub const STOPPED: &str = "stopped";
/// The worktree's folder is in the trash.
pub const REMOVAL: &str = "removal.json";
/// The standby copy is of this worktree, and not of an earlier one in the same place.
pub const STANDBY: &str = "standby";
/// The worktree's agent may end after any call, without SubagentStop.
pub const STANDBY_AFTER_EACH_CALL: &str = "standby-after-each-call";
/// Git is moving this checkout to the result of a landing, or was killed while it did.
pub const UPDATING: &str = "updating";
/// The records that say what is going on now, and would be untrue after a restore.
pub const TRANSIENT: [&str; 6] = [
    UPDATING,
    RUNNING,
    STOPPED,
    REMOVAL,
    STANDBY,
    STANDBY_AFTER_EACH_CALL,
];

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    v: u32,
    #[serde(flatten)]
    record: T,
}

/// In the worktree's git dir, so that the records go whenever the worktree does, whoever removes
/// it.
pub fn folder(worktree: &Checkout) -> Result<PathBuf> {
    if let Some(git) = &worktree.git {
        return Ok(git.own.join(IN_GIT_DIR));
    }
    let name = files::name_for(worktree.root.as_os_str().as_encoded_bytes());
    Ok(dirs::state()
        .context("there is no home folder")?
        .join("copy-records")
        .join(name))
}

pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let parse = || -> Result<_> {
        let Some(json) = files::optional(fs::read(path))? else {
            return Ok(None);
        };
        let Versioned { v, record: () } = serde_json::from_slice(&json)?;
        ensure!(
            v == FORMAT_VERSION,
            "it has format {v}, and this treefence knows format {FORMAT_VERSION}"
        );
        Ok(Some(serde_json::from_slice(&json)?))
    };
    parse().with_context(|| format!("cannot read {}", path.display()))
}

pub fn write(path: &Path, record: &impl Serialize) -> Result<()> {
    let json = serde_json::to_vec_pretty(&Versioned {
        v: FORMAT_VERSION,
        record,
    })?;
    files::replace(path, &json).with_context(|| format!("cannot write {}", path.display()))
}
