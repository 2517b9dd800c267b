//! The processes that still run in a worktree when it is removed.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::name::name_of;
use super::project::Project;
use super::remover::{Remover, obstacle};
use crate::checkout::Checkout;
use crate::processes::{Running, WorkingFolders};
use crate::sys;

/// How long processes get to end, first when asked and then when forced.
const PATIENCE: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(50);

/// Ends the processes in `worktree` and returns them. It ends none if the worktree must stay.
pub fn stop_processes(project: &Project, worktree: &Checkout) -> Result<Vec<Running>> {
    if let Some(reason) = obstacle(project, worktree, Remover::Person)? {
        bail!("{} stays: it {reason}", name_of(worktree));
    }
    let mut stopped = Vec::new();
    let start = Instant::now();
    loop {
        // The list is read again each time, since a process may start another as it ends.
        let running = WorkingFolders::now()?.others_in(&worktree.root);
        if running.is_empty() {
            return Ok(stopped);
        }
        if start.elapsed() > 2 * PATIENCE {
            bail!("cannot end {}", Running::list(&running));
        }
        let forces = start.elapsed() > PATIENCE;
        for process in running {
            let is_new = !stopped.iter().any(|it: &Running| it.id == process.id);
            if is_new || forces {
                sys::process::end(process.id, forces);
            }
            if is_new {
                stopped.push(process);
            }
        }
        thread::sleep(POLL);
    }
}
