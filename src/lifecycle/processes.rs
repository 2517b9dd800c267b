//! What is running, and where.

use std::path::{Path, PathBuf};
use std::{env, fmt};

use anyhow::{Context, Result};
use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};

use crate::checkout::paths;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Process {
    pid: Pid,
    /// Tells the process from a later one with the same number, where the system says when it started.
    start: Option<u64>,
}

impl Process {
    /// The Claude Code process that this hook works for.
    pub fn client() -> Option<Self> {
        Some(Self::running_as(Pid::from_raw(
            env::var("CLAUDE_PID")
                .ok()?
                .parse::<u32>()
                .ok()?
                .try_into()
                .ok()?,
        )?))
    }

    pub(super) fn current() -> Self {
        Self::running_as(rustix::process::getpid())
    }

    fn running_as(pid: Pid) -> Self {
        Self {
            pid,
            start: system::start_of(pid),
        }
    }

    /// Reads what [`fmt::Display`] writes, which is the client's own form.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let mut words = text.strip_prefix("(pid ")?.strip_suffix(')')?.split(' ');
        let pid = Pid::from_raw(words.next()?.parse::<u32>().ok()?.try_into().ok()?)?;
        Some(Self {
            pid,
            start: words.nth(1).and_then(|start| start.parse().ok()),
        })
    }

    pub(super) fn is_alive(self) -> bool {
        let is_successor = self
            .start
            .zip(system::start_of(self.pid))
            .is_some_and(|(then, now)| then != now);
        test_kill_process(self.pid) != Err(Errno::SRCH) && !is_successor
    }

    pub(super) fn is_the_client(self) -> bool {
        Self::client().is_some_and(|client| client.pid == self.pid)
    }

    /// The value that a variable had when it started, where the system says so.
    pub fn variable(self, name: &str) -> Option<String> {
        crate::fence::process::variable_of(self.pid.as_raw_pid().cast_unsigned(), name)
    }

    /// The words of its command line.
    pub fn arguments(self) -> Vec<String> {
        system::arguments_of(self.pid).unwrap_or_default()
    }
}

impl fmt::Display for Process {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.start {
            Some(start) => write!(f, "(pid {} start {start})", self.pid),
            None => write!(f, "(pid {})", self.pid),
        }
    }
}

/// The working directory of every process that we may see, at one moment.
pub struct WorkingFolders(Vec<(Pid, PathBuf)>);

impl WorkingFolders {
    pub fn now() -> Result<Self> {
        Ok(Self(
            system::working_folders().context("cannot tell which processes are running")?,
        ))
    }

    /// Leaves out this process and the shell that started it, since the client runs hooks in the agent's folder.
    pub fn without_this_hook(mut self) -> Self {
        let ours = [Some(rustix::process::getpid()), rustix::process::getppid()];
        self.0.retain(|(pid, _)| !ours.contains(&Some(*pid)));
        self
    }

    pub(super) fn first_in(&self, root: &Path) -> Option<Pid> {
        self.0
            .iter()
            .find(|(_, folder)| paths::below(folder, root).is_some())
            .map(|(pid, _)| *pid)
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::path::PathBuf;
    use std::{fs, io};

    use rustix::process::Pid;

    pub fn start_of(pid: Pid) -> Option<u64> {
        let status = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        // Field 22, counted from after the program's name, which may hold anything.
        status.rsplit_once(") ")?.1.split(' ').nth(19)?.parse().ok()
    }

    pub fn arguments_of(pid: Pid) -> Option<Vec<String>> {
        let line = fs::read(format!("/proc/{pid}/cmdline")).ok()?;
        Some(
            String::from_utf8_lossy(&line)
                .split('\0')
                .map(str::to_owned)
                .collect(),
        )
    }

    pub fn working_folders() -> io::Result<Vec<(Pid, PathBuf)>> {
        let folders = fs::read_dir("/proc")?.flatten().filter_map(|entry| {
            let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
            Some((pid, fs::read_link(entry.path().join("cwd")).ok()?))
        });
        Ok(folders.collect())
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::io;
    use std::path::PathBuf;
    use std::process::Command;

    use rustix::process::Pid;

    pub fn start_of(_: Pid) -> Option<u64> {
        None
    }

    /// `ps` joins the words with spaces, so one that holds a space comes back in pieces.
    pub fn arguments_of(pid: Pid) -> Option<Vec<String>> {
        let output = Command::new("ps")
            .args(["-ww", "-o", "args=", "-p", &pid.to_string()])
            .output()
            .ok()?;
        Some(
            String::from_utf8_lossy(&output.stdout)
                .split_whitespace()
                .map(str::to_owned)
                .collect(),
        )
    }

    pub fn working_folders() -> io::Result<Vec<(Pid, PathBuf)>> {
        let lsof = if cfg!(target_os = "macos") {
            "/usr/sbin/lsof"
        } else {
            "lsof"
        };
        let output = Command::new(lsof)
            .args(["-w", "-d", "cwd", "-F", "pn"])
            .current_dir("/")
            .output()?;
        let mut pid = None;
        let mut folders = Vec::new();
        for line in String::from_utf8_lossy(&output.stdout).lines() {
            match line.split_at_checked(1) {
                Some(("p", number)) => pid = number.parse().ok().and_then(Pid::from_raw),
                Some(("n", folder)) => folders.extend(pid.map(|pid| (pid, folder.into()))),
                _ => {}
            }
        }
        // This process has a working directory, so an empty list is a failure.
        if folders.is_empty() {
            Err(io::Error::other("lsof listed nothing"))
        } else {
            Ok(folders)
        }
    }
}
