//! Where and when an agent's latest shell call began. PostToolUse tells neither: its `cwd` is where
//! the command ended.

use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use super::assignments;
use super::store::CALLS;
use crate::files;
use crate::protocol::Caller;
use crate::sys::file::path_from;

pub struct CallStart {
    pub cwd: PathBuf,
    /// By the file system's clock, which is the one that changed files are stamped with.
    pub time: SystemTime,
    /// How the other checkouts stood, for the check afterwards, as JSON.
    pub baseline: Vec<u8>,
}

pub fn note(caller: &Caller, call_id: &str, baseline: &[u8]) {
    let line = [
        call_id.as_bytes(),
        b"\0",
        caller.cwd.as_os_str().as_encoded_bytes(),
        b"\0",
        baseline,
        b"\0",
    ]
    .concat();
    _ = CALLS.overwrite(assignments::key(caller), &line);
}

pub fn of(caller: &Caller, call_id: &str) -> Option<CallStart> {
    let path = CALLS.path(assignments::key(caller))?;
    let line = files::read(&path, 2 << 20).ok()?;
    let mut fields = line.split(|byte| *byte == 0);
    let cwd = fields
        .next()
        .filter(|id| *id == call_id.as_bytes())
        .and(fields.next())?;
    Some(CallStart {
        cwd: path_from(cwd),
        baseline: fields.next()?.to_vec(),
        time: fs::metadata(path).ok()?.modified().ok()?,
    })
}
