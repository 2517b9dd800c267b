//! Every worktree of a project at a glance.

use std::num::NonZero;
use std::panic::resume_unwind;
use std::path::PathBuf;
use std::{fs, thread};

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::name::name_of;
use super::occupants;
use super::origin::{self, is_for_agents};
use super::processes::WorkingFolders;
use super::project::Project;
use super::work::{Mainline, Scrutiny, State, Work};
use crate::checkout::{Checkout, records};

#[derive(Serialize)]
pub struct Summary {
    pub name: String,
    pub path: PathBuf,
    pub branch: Option<String>,
    pub created: Option<Timestamp>,
    pub for_agents: bool,
    pub in_use: bool,
    /// Completes "it is ...".
    pub use_detail: Option<String>,
    /// Its folder is gone.
    pub missing: bool,
    pub state: State,
    /// The work that it holds, or why its state is unknown.
    pub state_detail: Option<String>,
}

/// Inspects the worktrees on all cores, and changes nothing.
pub fn of(project: &Project) -> Result<Vec<Summary>> {
    // Before any git starts, or we would find our own children in the worktrees.
    let running = WorkingFolders::now()?;
    let (worktrees, mainline) = (project.worktrees()?, Mainline::of(project)?);
    let summarise_all = |share: &[Checkout]| -> Vec<_> {
        share
            .iter()
            .map(|worktree| summarise(project, worktree, &mainline, &running))
            .collect()
    };
    // Two threads to a core, since each spends much of its time waiting for git to start.
    let threads = 2 * thread::available_parallelism().map_or(1, NonZero::get);
    let shares = worktrees.chunks(worktrees.len().div_ceil(threads).max(1));
    let summaries: Vec<_> = thread::scope(|scope| {
        let started: Vec<_> = shares
            .map(|share| scope.spawn(|| summarise_all(share)))
            .collect();
        started
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)))
            .collect()
    });
    Ok(summaries.into_iter().flatten().collect())
}

fn summarise(
    project: &Project,
    worktree: &Checkout,
    mainline: &Mainline,
    running: &WorkingFolders,
) -> Summary {
    let use_detail = occupants::user_of(worktree, running)
        .unwrap_or_else(|error| Some(format!("perhaps locked: {error:#}")));
    let (state, state_detail) = match Work::survey(project, worktree, mainline, Scrutiny::Quick) {
        Ok(work) => (work.state(), work.description()),
        Err(error) => (State::Unknown, Some(format!("{error:#}"))),
    };
    Summary {
        name: name_of(worktree),
        path: worktree.root.to_string_lossy().into_owned().into(),
        branch: worktree.branch(),
        created: created(worktree),
        for_agents: is_for_agents(worktree),
        in_use: use_detail.is_some(),
        use_detail,
        missing: !worktree.root.exists(),
        state,
        state_detail,
    }
}

/// The time of a file that is written once, at creation.
pub(super) fn created(worktree: &Checkout) -> Option<Timestamp> {
    let file = match &worktree.git {
        Some(git) => git.own.join("commondir"),
        None => records::folder(worktree).ok()?.join(origin::RECORD),
    };
    fs::metadata(file).ok()?.modified().ok()?.try_into().ok()
}
