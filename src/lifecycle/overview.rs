//! Every worktree of a project at a glance.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use rayon::prelude::*;
use serde::Serialize;

use super::land::check;
use super::name::name_of;
use super::occupants;
use super::origin::{self, is_for_agents};
use super::project::Project;
use super::work::{Branches, Changes, Comparer, Index, LooseFiles, State, Work};
use crate::borrowing::{self, Borrowed};
use crate::checkout::{Checkout, records};
use crate::processes::{Running, WorkingFolders};
use crate::secrets;
use crate::state::subagent::{Author, Subagent};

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
    pub agent: Option<Author>,
    /// Those that have their working directory in it.
    pub processes: Vec<Running>,
    pub changes: Option<Changes>,
    /// Why `changes` could not be found out.
    pub changes_error: Option<String>,
    pub borrowed: Vec<Borrowed>,
}

/// A file that two worktrees, or a worktree and the main checkout, have both changed.
#[derive(Default, Serialize)]
pub struct Overlap<'a> {
    pub path: &'a str,
    pub worktrees: Vec<&'a str>,
    pub main: bool,
}

pub fn overlaps(worktrees: &[Summary]) -> Vec<Overlap<'_>> {
    let mut files = BTreeMap::<&str, Overlap>::new();
    for worktree in worktrees {
        let Some(changes) = &worktree.changes else {
            continue;
        };
        // A squashed branch has the same changes as main.
        if worktree.state == State::Merged {
            continue;
        }
        for path in &changes.files {
            let file = files.entry(path).or_default();
            file.path = path;
            file.worktrees.push(&worktree.name);
            file.main |= changes.also_in_main.contains(path);
        }
    }
    files
        .into_values()
        .filter(|file| file.main || file.worktrees.len() > 1)
        .collect()
}

/// Inspects the worktrees on all cores, and changes nothing.
pub fn of(project: &Project) -> Result<Vec<Summary>> {
    // Before any git starts, or we would find our own children in the worktrees.
    let running = WorkingFolders::now()?;
    let mut worktrees = project.worktrees()?;
    worktrees.retain(|worktree| !check::is_trial(worktree));
    if worktrees.is_empty() {
        return Ok(Vec::new());
    }
    // One damaged branch fails the shared query. Each worktree then asks for itself.
    let branches = Branches::of(project, &worktrees).unwrap_or_default();
    let (comparer, files) = rayon::join(
        || Comparer::new(project, branches.clone()),
        || {
            Vec::from_par_iter(
                worktrees
                    .par_iter()
                    .map(|worktree| Files::of(project, worktree, &branches)),
            )
        },
    );
    let comparer = comparer?;
    let summaries = worktrees.par_iter().zip(files);
    Ok(summaries
        .map(|(worktree, files)| summarise(project, worktree, files, &comparer, &running))
        .collect())
}

/// What a worktree's folder tells, which can be learnt while git works on the commits.
struct Files {
    loose: Result<LooseFiles>,
    borrowed: Vec<Borrowed>,
}

impl Files {
    fn of(project: &Project, worktree: &Checkout, branches: &Branches) -> Self {
        let index = Index::read(worktree, branches);
        let loose = LooseFiles::at_a_glance(project, worktree, index.as_ref());
        let borrowed = match (&index, &loose) {
            (Some(index), Ok(loose)) => {
                let files = index.paths().chain(loose.untracked.clone());
                borrowing::find_among(worktree, files.collect())
            }
            _ => borrowing::find(worktree),
        };
        Self { loose, borrowed }
    }
}

fn summarise(
    project: &Project,
    worktree: &Checkout,
    Files { loose, borrowed }: Files,
    comparer: &Comparer,
    running: &WorkingFolders,
) -> Summary {
    let use_detail = occupants::user_of(worktree, running)
        .unwrap_or_else(|error| Some(format!("perhaps locked: {error:#}")));
    let work =
        loose.and_then(|loose| Work::with_files(project, worktree, &comparer.mainline, loose));
    let (state, state_detail, changes) = match work {
        Ok(work) => (
            work.state(),
            work.description(),
            comparer.changes(worktree, &work),
        ),
        Err(error) => (State::Unknown, Some(format!("{error:#}")), Ok(None)),
    };
    let changes_error = changes.as_ref().err().map(|error| format!("{error:#}"));
    let mut changes = changes.unwrap_or_default();
    if let Some(changes) = &mut changes {
        changes.subject = secrets::mask_text(&changes.subject).into_owned();
    }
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
        agent: Subagent::of(worktree).map(Subagent::into_author),
        processes: running.all_in(&worktree.root),
        changes,
        changes_error,
        borrowed,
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
