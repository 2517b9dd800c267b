//! What `/proc` says of the process that asks a question.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

/// Numbers are those of `/proc`, which in the client's sandbox are not those of `getpid`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Process {
    id: u32,
    parent: u32,
    session: u32,
    start: u64,
}

impl Process {
    pub fn current() -> Option<Self> {
        Self::read("self")
    }

    pub fn parent(self) -> Option<Self> {
        Self::read(&self.parent.to_string())
    }

    fn read(name: &str) -> Option<Self> {
        let status = fs::read(format!("/proc/{name}/stat")).ok()?;
        let (id, _) = status.split_once_str(" ")?;
        // Fields count from after the program's name, which may hold anything.
        let (_, rest) = status.rsplit_once_str(") ")?;
        let fields: Vec<_> = rest.to_str().ok()?.split(' ').collect();
        Some(Self {
            id: id.to_str().ok()?.parse().ok()?,
            parent: fields.get(1)?.parse().ok()?,
            session: fields.get(3)?.parse().ok()?,
            start: fields.get(19)?.parse().ok()?,
        })
    }

    /// Whether it has left the call that `shell` runs to become a server, or is such a server's
    /// child.
    ///
    /// A server works for whoever calls it, so the fence must not follow it. It is known by having
    /// lost the shell as an ancestor, and having either a session of its own or a way to be called.
    pub fn serves_others(self, shell: Self) -> bool {
        let mut in_session = Vec::new();
        for process in std::iter::successors(Some(self), |process| process.parent()) {
            if (process.id, process.start) == (shell.id, shell.start) {
                return false;
            }
            if process.session == shell.session && process.start >= shell.start {
                in_session.push(process);
            }
        }
        if self.session != shell.session {
            return true;
        }
        let listening = listening_sockets();
        in_session
            .iter()
            .any(|process| process.can_be_called(&listening))
    }

    fn can_be_called(self, listening: &HashSet<PathBuf>) -> bool {
        let descriptors = fs::read_dir(self.file("fd"))
            .into_iter()
            .flatten()
            .flatten();
        let mut opened = descriptors.filter_map(|entry| fs::read_link(entry.path()).ok());
        let is_named_pipe = |path: &Path| {
            path.is_absolute() && fs::metadata(path).is_ok_and(|file| file.file_type().is_fifo())
        };
        opened.any(|target| listening.contains(&target) || is_named_pipe(&target))
    }

    pub fn arguments(self) -> Vec<String> {
        let line = fs::read(self.file("cmdline")).unwrap_or_default();
        let words = String::from_utf8_lossy(&line);
        words.split_terminator('\0').map(str::to_owned).collect()
    }

    /// The value that a variable had when the program started.
    pub fn variable(self, name: &str) -> Option<String> {
        let pairs = fs::read(self.file("environ")).ok()?;
        let pairs = String::from_utf8_lossy(&pairs);
        let value = pairs
            .split('\0')
            .find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
        value.map(str::to_owned)
    }

    /// The name that the kernel has for it.
    pub fn name(self) -> String {
        let name = fs::read(self.file("comm")).unwrap_or_default();
        name.trim().to_str_lossy().into_owned()
    }

    fn file(self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.id).into()
    }
}

/// As the links in `/proc/PID/fd` spell them.
fn listening_sockets() -> HashSet<PathBuf> {
    // Each table, the mark of a listening socket in its fourth column, and the column of the inode.
    let tables = [("tcp", "0A", 9), ("tcp6", "0A", 9), ("unix", "00010000", 6)];
    let mut sockets = HashSet::new();
    for (table, mark, column) in tables {
        let text = fs::read(format!("/proc/net/{table}")).unwrap_or_default();
        for line in String::from_utf8_lossy(&text).lines() {
            let fields: Vec<_> = line.split_whitespace().collect();
            if fields.get(3) == Some(&mark) {
                sockets.extend(
                    fields
                        .get(column)
                        .map(|inode| format!("socket:[{inode}]").into()),
                );
            }
        }
    }
    sockets
}
