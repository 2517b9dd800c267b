//! What is running, and where.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fmt, process};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use crate::checkout::paths;
use crate::{sys, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    id: u32,
    /// Tells the process from a later one with the same number, where the system says when it
    /// started.
    start: Option<u64>,
}

impl Process {
    /// The Claude Code process that this hook works for.
    pub fn client() -> Option<Self> {
        if let Ok(id) = env::var("CLAUDE_PID") {
            return Some(Self::running_as(id.parse().ok()?));
        }
        // Clients before 2.1.214 do not name themselves. They start a hook directly or by a shell.
        env::var_os("CLAUDE_CODE_ENTRYPOINT")?;
        let mut ancestor = Self::running_as(sys::process::parent()?);
        while ancestor.is_shell() {
            ancestor = ancestor.parent()?;
        }
        Some(ancestor)
    }

    fn is_shell(self) -> bool {
        let words = self.arguments();
        let program = words.first().and_then(|word| word.rsplit('/').next());
        matches!(program, Some("sh" | "bash" | "dash" | "zsh"))
    }

    fn parent(self) -> Option<Self> {
        let id = Pid::from_u32(self.id);
        let system = snapshot(
            ProcessesToUpdate::Some(&[id]),
            ProcessRefreshKind::nothing(),
        )
        .ok()?;
        Some(Self::running_as(system.process(id)?.parent()?.as_u32()))
    }

    pub fn current() -> Self {
        Self::running_as(process::id())
    }

    fn running_as(id: u32) -> Self {
        let start = sys::process::start_of(id);
        Self { id, start }
    }

    /// Reads what [`fmt::Display`] writes, which is the client's own form.
    pub fn parse(text: &str) -> Option<Self> {
        let mut words = text.strip_prefix("(pid ")?.strip_suffix(')')?.split(' ');
        Some(Self {
            id: words.next()?.parse().ok()?,
            start: words.nth(1).and_then(|start| start.parse().ok()),
        })
    }

    pub fn is_alive(self) -> bool {
        match (self.start, sys::process::start_of(self.id)) {
            (Some(then), Some(now)) => then == now,
            _ => sys::process::exists(self.id),
        }
    }

    pub fn is_the_client(self) -> bool {
        Self::client().is_some_and(|client| client.id == self.id)
    }

    /// The words of its command line.
    pub fn arguments(self) -> Vec<String> {
        let wanted = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always);
        self.look_up(wanted, sysinfo::Process::cmd)
    }

    /// The value that a variable had when it started.
    pub fn variable(self, name: &str) -> Option<String> {
        let wanted = ProcessRefreshKind::nothing().with_environ(UpdateKind::Always);
        let pairs = self.look_up(wanted, sysinfo::Process::environ);
        let value = pairs
            .iter()
            .find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
        value.map(str::to_owned)
    }

    fn look_up(
        self,
        wanted: ProcessRefreshKind,
        field: fn(&sysinfo::Process) -> &[OsString],
    ) -> Vec<String> {
        let id = Pid::from_u32(self.id);
        let Ok(system) = snapshot(ProcessesToUpdate::Some(&[id]), wanted) else {
            return Vec::new();
        };
        let words = system.process(id).map(field).unwrap_or_default();
        words
            .iter()
            .map(|word| word.to_string_lossy().into_owned())
            .collect()
    }
}

impl fmt::Display for Process {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.start {
            Some(start) => write!(f, "(pid {} start {start})", self.id),
            None => write!(f, "(pid {})", self.id),
        }
    }
}

/// The working directory of every process that we may see, at one moment.
pub struct WorkingFolders(Vec<(u32, PathBuf)>);

impl WorkingFolders {
    pub fn now() -> Result<Self> {
        let wanted = ProcessRefreshKind::nothing().with_cwd(UpdateKind::Always);
        let system = snapshot(ProcessesToUpdate::All, wanted)?;
        // This process is running, so an empty list is a failure.
        ensure!(
            !system.processes().is_empty(),
            "cannot tell which processes are running"
        );
        let mut folders = Vec::new();
        for (id, process) in system.processes() {
            folders.extend(
                process
                    .cwd()
                    .map(|folder| (id.as_u32(), folder.to_path_buf())),
            );
        }
        folders.sort();
        Ok(Self(folders))
    }

    /// Leaves out this process and the shell that started it, since the client runs hooks in the
    /// agent's folder.
    pub fn without_this_hook(mut self) -> Self {
        let ours = [Some(process::id()), sys::process::parent()];
        self.0.retain(|(id, _)| !ours.contains(&Some(*id)));
        self
    }

    /// The processes in `root`, other than this one.
    pub fn all_in(&self, root: &Path) -> Vec<Running> {
        let inside = self
            .0
            .iter()
            .filter(|(id, folder)| *id != process::id() && paths::below(folder, root).is_some());
        inside.map(|(id, _)| Running::with_id(*id)).collect()
    }

    pub fn folder_of(&self, id: u32) -> Option<&Path> {
        let found = self.0.iter().find(|(other, _)| *other == id);
        found.map(|(_, folder)| folder.as_path())
    }

    /// The processes in `root`, less this one and those that started it.
    pub fn others_in(&self, root: &Path) -> Vec<Running> {
        let mut running = self.all_in(root);
        if !running.is_empty() {
            let ours = own_line();
            running.retain(|process| !ours.contains(&process.id));
        }
        running
    }

    pub fn first_in(&self, root: &Path) -> Option<u32> {
        let inside = self
            .0
            .iter()
            .find(|(_, folder)| paths::below(folder, root).is_some());
        inside.map(|(id, _)| *id)
    }
}

/// A process, as a person is told of it.
#[derive(Serialize)]
pub struct Running {
    #[serde(rename = "pid")]
    pub id: u32,
    program: String,
}

impl Running {
    fn with_id(id: u32) -> Self {
        let words = Process::running_as(id).arguments();
        let program = words.first().and_then(|word| Path::new(word).file_name());
        let program = program.unwrap_or_default().to_string_lossy();
        Self {
            id,
            program: text::inert(&program).into_owned(),
        }
    }

    pub fn list(all: &[Self]) -> String {
        let each = all.iter().map(|it| format!("{} ({})", it.program, it.id));
        each.collect::<Vec<_>>().join(", ")
    }
}

/// The ids of this process and of those that started it.
pub fn own_line() -> Vec<u32> {
    let mut ids = Vec::new();
    let mut next = Some(Process::current());
    // On Windows, a parent's id may have passed to one of its descendants.
    while let Some(process) = next
        && !ids.contains(&process.id)
    {
        ids.push(process.id);
        next = process.parent();
    }
    ids
}

fn snapshot(which: ProcessesToUpdate, wanted: ProcessRefreshKind) -> Result<System> {
    let mut system = System::new().context("cannot ask the system for its processes")?;
    system.refresh_processes_specifics(which, false, wanted.without_tasks());
    Ok(system)
}
