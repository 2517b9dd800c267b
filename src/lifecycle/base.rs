//! The commit that a new worktree starts from.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result};

use super::name::Name;
use super::project::Project;
use crate::git::Git;
use crate::settings::claude::ClaudeSettings;

const FETCH_LASTS: Duration = Duration::from_hours(24);
/// Long enough that a batch of agents waits only once for a remote that is down.
const FAILED_FETCH_LASTS: Duration = Duration::from_mins(1);
const FETCH_LIMIT: Duration = Duration::from_secs(5);
/// A pull request has nothing to fall back on, so it gets more time.
const PULL_REQUEST_LIMIT: Duration = Duration::from_mins(1);

const FETCH: [&str; 5] = [
    "fetch",
    "--quiet",
    "--no-tags",
    "--no-recurse-submodules",
    "--no-auto-gc",
];

pub(super) struct Base {
    pub commit: String,
    pub is_pull_request: bool,
}

/// Call it in the project's turn, since it may fetch.
pub(super) fn choose(project: &Project, name: &Name, settings: &ClaudeSettings) -> Result<Base> {
    let has_origin = project
        .git()
        .args(["remote", "get-url", "origin"])
        .succeeds();
    if let Some(number) = name.pull_request().filter(|_| has_origin) {
        return Ok(Base {
            commit: pull_request(project, number)?,
            is_pull_request: true,
        });
    }
    let wants_fresh = settings.value::<String>("/worktree/baseRef").as_deref() != Some("head");
    let fresh = (has_origin && wants_fresh)
        .then(|| fresh(project))
        .flatten();
    let head = || Git::in_git_dir(&project.here.git.as_ref()?.own).object("HEAD^{commit}");
    let commit = fresh
        .or_else(head)
        .context("the repository has no commit to start a worktree from")?;
    Ok(Base {
        commit,
        is_pull_request: false,
    })
}

/// The name of the default branch on `origin`, as far as this clone knows it.
pub(super) fn default_branch(project: &Project) -> Option<String> {
    let named = project
        .git()
        .args(["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"])
        .text()
        .ok();
    let named = named
        .as_deref()
        .and_then(|name| name.strip_prefix("refs/remotes/origin/"));
    let mut candidates = named.into_iter().chain(["main", "master"]);
    candidates
        .find(|branch| remote_tip(project, branch).is_some())
        .map(str::to_owned)
}

pub(super) fn remote_tip(project: &Project, branch: &str) -> Option<String> {
    project
        .git()
        .object(&format!("refs/remotes/origin/{branch}"))
}

fn fresh(project: &Project) -> Option<String> {
    let known = default_branch(project);
    let branch = known.as_deref().unwrap_or("main");
    if is_fetch_due(project) {
        let refspec = format!("+refs/heads/{branch}:refs/remotes/origin/{branch}");
        if let Err(error) = project
            .git()
            .args(FETCH)
            .args(["origin", &refspec])
            .run_within(FETCH_LIMIT)
        {
            tracing::warn!(%error, "starting from the last fetch");
        }
    }
    remote_tip(project, branch)
}

fn is_fetch_due(project: &Project) -> bool {
    let Ok(last) = fs::metadata(project.here.repository().join("FETCH_HEAD")) else {
        return true;
    };
    // Git empties the file before it connects.
    let lasts = if last.len() == 0 {
        FAILED_FETCH_LASTS
    } else {
        FETCH_LASTS
    };
    last.modified()
        .ok()
        .and_then(|time| time.elapsed().ok())
        .is_some_and(|age| age > lasts)
}

fn pull_request(project: &Project, number: u64) -> Result<String> {
    // Not FETCH_HEAD, which another fetch may overwrite and whose age stands for the default branch's.
    const LANDING: &str = "refs/treefence/fetched";
    let fetch = |namespace: &str| {
        let refspec = format!("+refs/{namespace}/{number}/head:{LANDING}");
        project
            .git()
            .args(FETCH)
            .args(["--no-write-fetch-head", "origin", &refspec])
            .run_within(PULL_REQUEST_LIMIT)
    };
    fetch("pull")
        .or_else(|first| fetch("merge-requests").map_err(|_| first))
        .with_context(|| format!("cannot fetch pull request {number} from origin"))?;
    let commit = project.git().args(["rev-parse", LANDING]).text()?;
    project.git().args(["update-ref", "-d", LANDING]).run()?;
    Ok(commit)
}
