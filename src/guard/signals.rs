//! Whose processes a `pkill` or `killall` would reach. A process belongs where its working folder
//! is.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::cause::Cause;
use super::places::Places;
use crate::checkout::Place;
use crate::processes::{self, WorkingFolders};
use crate::subprocess;

const TIME_LIMIT: Duration = Duration::from_secs(2);

/// `query` holds the arguments with which `pgrep` lists the processes.
pub(super) fn cause(places: &Places, query: &[String]) -> Option<Cause> {
    judge(places, query).unwrap_or_else(|error| Some(Cause::Failure(format!("{error:#}"))))
}

fn judge(places: &Places, query: &[String]) -> Result<Option<Cause>> {
    let ids = matches(query)?;
    if ids.is_empty() {
        return Ok(None);
    }
    let (mut own, mut foreign) = (Vec::new(), None);
    let running = WorkingFolders::now()?;
    let ours = processes::own_line();
    for id in ids {
        match running.folder_of(id).map(|folder| places.of(folder)) {
            // The agent is not to be advised to end its own client.
            Some(Place::Own) if !ours.contains(&id) => own.push(id),
            Some(place) if place.is_protected() && id != std::process::id() => {
                foreign.get_or_insert((id, place));
            }
            _ => {}
        }
    }
    Ok(foreign.map(|(id, place)| Cause::Signal { id, place, own }))
}

fn matches(query: &[String]) -> Result<Vec<u32>> {
    // `pgrep` and `pkill` are installed together.
    let Ok(pgrep) = which::which("pgrep") else {
        return Ok(Vec::new());
    };
    let ran = subprocess::run(Command::new(pgrep).args(query), b"", Some(TIME_LIMIT))
        .context("`pgrep` failed")?;
    // 1 is for no match, and 2 for arguments that `pkill` would reject too.
    if !matches!(ran.status.code(), Some(0..=2)) {
        bail!("`pgrep` failed ({})", ran.status);
    }
    let listed = String::from_utf8_lossy(&ran.stdout);
    Ok(listed.lines().filter_map(|id| id.parse().ok()).collect())
}

pub(super) fn remedy(own: &[u32]) -> String {
    if own.is_empty() {
        return "None of the matching processes runs there. If one holds a port that you need, use \
                $TREEFENCE_PORT instead."
            .into();
    }
    let ids: Vec<_> = own.iter().map(u32::to_string).collect();
    format!("End only your own matches: `kill {}`.", ids.join(" "))
}
