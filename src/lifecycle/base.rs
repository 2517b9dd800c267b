//! The commit that a new worktree starts from.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result};

use super::name::Name;
use super::project::Project;
use super::tree;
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

/// The default branch on `origin`, as far as this clone knows it.
pub(super) struct DefaultBranch {
    name: String,
    pub tip: String,
}

/// Call it under the repository's lock, since it may fetch.
pub(super) fn choose(project: &Project, name: &Name, settings: &ClaudeSettings) -> Result<Base> {
    let remotes = project.git().arg("remote").text()?;
    let has_origin = remotes.lines().any(|remote| remote == "origin");
    if has_origin && let Some(number) = name.pull_request() {
        return Ok(Base {
            commit: pull_request(project, number)?,
            is_pull_request: true,
        });
    }
    let wants_head = settings.value::<String>("/worktree/baseRef").as_deref() == Some("head");
    let mut commit = None;
    if has_origin && !wants_head {
        commit = fresh(project)?;
    }
    if commit.is_none()
        && let Some(git) = &project.here.git
    {
        commit = Git::in_git_dir(&git.own).resolve("HEAD^{commit}")?;
    }
    Ok(Base {
        commit: commit.context("the repository has no commit to start a worktree from")?,
        is_pull_request: false,
    })
}

pub(super) fn default_branch(project: &Project) -> Result<Option<DefaultBranch>> {
    const ORIGIN: &str = "refs/remotes/origin/";
    // Git sorts the names, and that is also the order in which they count.
    let found = project
        .git()
        .args([
            "for-each-ref",
            "--format=%(objectname) %(refname) %(symref)",
        ])
        .args(["HEAD", "main", "master"].map(|name| format!("{ORIGIN}{name}")))
        .text()?;
    Ok(found.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        let tip = words.next()?.to_owned();
        let name = words.next_back()?.strip_prefix(ORIGIN)?.to_owned();
        Some(DefaultBranch { name, tip })
    }))
}

fn fresh(project: &Project) -> Result<Option<String>> {
    let known = default_branch(project)?;
    if !is_fetch_due(project) {
        return Ok(known.map(|branch| branch.tip));
    }
    let branch = known.as_ref().map_or("main", |branch| &branch.name);
    let tracking = format!("refs/remotes/origin/{branch}");
    let fetch = project.git().args(FETCH);
    let fetch = fetch.args(["origin", &format!("+refs/heads/{branch}:{tracking}")]);
    if let Err(error) = fetch.run_within(FETCH_LIMIT) {
        tracing::warn!(%error, "starting from the last fetch");
    }
    project.git().resolve(&tracking)
}

fn is_fetch_due(project: &Project) -> bool {
    let Ok(last) = fs::metadata(project.here.repository().join("FETCH_HEAD")) else {
        return true;
    };
    // Git empties the file before it connects.
    let lasts = match last.len() {
        0 => FAILED_FETCH_LASTS,
        _ => FETCH_LASTS,
    };
    last.modified()
        .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > lasts))
}

fn pull_request(project: &Project, number: u64) -> Result<String> {
    // Not FETCH_HEAD, which another fetch may overwrite and whose age stands for the default
    // branch's.
    const LANDING: &str = "refs/treefence/fetched";
    // Only we write this ref, so a lock on it was left by a git that was killed.
    tree::delete(&project.here.repository().join(format!("{LANDING}.lock")))?;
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
