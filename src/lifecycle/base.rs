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
    /// Why it may be out of date.
    pub doubt: Option<String>,
}

/// The default branch, on the remote that it comes from.
struct DefaultBranch {
    remote: String,
    name: String,
}

impl DefaultBranch {
    fn tracking_ref(&self) -> String {
        format!("refs/remotes/{}/{}", self.remote, self.name)
    }
}

/// Call it under the repository's lock, since it may fetch.
pub(super) fn choose(project: &Project, name: &Name, settings: &ClaudeSettings) -> Result<Base> {
    let remotes = remotes(project)?;
    let has_origin = remotes.iter().any(|remote| remote == "origin");
    if has_origin && let Some(number) = name.pull_request() {
        return Ok(Base {
            commit: pull_request(project, number)?,
            is_pull_request: true,
            doubt: None,
        });
    }
    let wants_head = settings.value::<String>("/worktree/baseRef").as_deref() == Some("head");
    let (mut commit, mut doubt) = (None, None);
    if !wants_head && let Some(branch) = default_branch(project, &remotes)? {
        let is_fresh = refresh(project, &branch);
        commit = project.git().resolve(&branch.tracking_ref())?;
        if !is_fresh {
            let DefaultBranch { remote, name } = &branch;
            let fallback = if commit.is_some() {
                "what was last fetched"
            } else {
                "HEAD"
            };
            doubt = Some(format!(
                "{remote}/{name} could not be fetched, so it is {fallback}"
            ));
        }
    }
    if commit.is_none()
        && let Some(git) = &project.here.git
    {
        commit = Git::in_git_dir(&git.own).resolve("HEAD^{commit}")?;
    }
    Ok(Base {
        commit: commit.context("the repository has no commit to start a worktree from")?,
        is_pull_request: false,
        doubt,
    })
}

/// The default branch's commit on its remote, as far as this clone knows it.
pub(super) fn default_tip(project: &Project) -> Result<Option<String>> {
    match default_branch(project, &remotes(project)?)? {
        Some(branch) => project.git().resolve(&branch.tracking_ref()),
        None => Ok(None),
    }
}

/// `origin` comes first.
fn remotes(project: &Project) -> Result<Vec<String>> {
    let listed = project.git().arg("remote").text()?;
    let mut remotes: Vec<_> = listed.lines().map(str::to_owned).collect();
    remotes.sort_by_key(|remote| remote != "origin");
    Ok(remotes)
}

/// In a fork, the local default branch follows another remote than `origin`.
fn default_branch(project: &Project, remotes: &[String]) -> Result<Option<DefaultBranch>> {
    let Some(first) = remotes.first() else {
        return Ok(None);
    };
    let known = default_name_on(project, first)?;
    let names = known
        .as_deref()
        .map_or(vec!["main", "master"], |name| vec![name]);
    let upstreams = project
        .git()
        .args([
            "for-each-ref",
            "--format=%(upstream:remotename) %(upstream:remoteref)",
        ])
        .args(names.iter().map(|name| format!("refs/heads/{name}")))
        .text()?;
    for (remote, name) in upstreams
        .lines()
        .filter_map(|line| line.split_once(" refs/heads/"))
    {
        if remotes.iter().any(|listed| listed == remote) {
            return Ok(Some(DefaultBranch {
                remote: remote.into(),
                name: name.into(),
            }));
        }
    }
    // Any other remote may be a colleague's, or a place to deploy to.
    if first != "origin" {
        return Ok(None);
    }
    Ok(Some(DefaultBranch {
        remote: first.clone(),
        name: known.unwrap_or_else(|| "main".into()),
    }))
}

fn default_name_on(project: &Project, remote: &str) -> Result<Option<String>> {
    let prefix = format!("refs/remotes/{remote}/");
    // Git sorts the names, and that is also the order in which they count.
    let found = project
        .git()
        .args(["for-each-ref", "--format=%(refname) %(symref)"])
        .args(["HEAD", "main", "master"].map(|name| format!("{prefix}{name}")))
        .text()?;
    Ok(found.lines().find_map(|line| {
        let name = line.split_whitespace().next_back()?.strip_prefix(&prefix)?;
        Some(name.to_owned())
    }))
}

/// Fetches `branch` if that is due. Returns whether the latest fetch worked.
fn refresh(project: &Project, branch: &DefaultBranch) -> bool {
    if let Ok(last) = fs::metadata(project.here.repository().join("FETCH_HEAD")) {
        // Git empties the file before it connects.
        let has_worked = last.len() > 0;
        let lasts = if has_worked {
            FETCH_LASTS
        } else {
            FAILED_FETCH_LASTS
        };
        let age = last.modified().ok().and_then(|time| time.elapsed().ok());
        if age.is_none_or(|age| age <= lasts) {
            return has_worked;
        }
    }
    let refspec = format!("+refs/heads/{}:{}", branch.name, branch.tracking_ref());
    let fetch = project
        .git()
        .args(FETCH)
        .args(["--", &branch.remote, &refspec]);
    let fetched = fetch.run_within(FETCH_LIMIT);
    if let Err(error) = &fetched {
        tracing::warn!(%error, "starting from the last fetch");
    }
    fetched.is_ok()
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
