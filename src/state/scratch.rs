//! Which worktree made which scratch worktree. git does not record it.
//!
//! The guard notes each `git worktree add` that it lets pass. A worktree that appears at that path
//! soon after is the result.

use std::cell::LazyCell;
use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::store::SCRATCH;
use super::subagent::Subagent;
use crate::checkout::{AGENT_WORKTREES, Checkout, GitDirs, Territory};
use crate::files;
use crate::path::PartialPath;
use crate::sys::path::slashed;

/// Long enough for a permission prompt and a slow command.
const SOON: Duration = Duration::from_mins(30);
/// File times come from a coarser clock, which may lag.
const CLOCK_LAG: Duration = Duration::from_millis(20);
const OWNER: &str = "treefence/owner";
const MOST_CLAIMS: usize = 100;

#[derive(Serialize, Deserialize)]
struct Claim {
    path: PartialPath,
    time: SystemTime,
}

fn key(owner: &Checkout) -> &[u8] {
    owner.root.as_os_str().as_encoded_bytes()
}

fn claims_of(owner: &Checkout) -> Vec<Claim> {
    SCRATCH.get(key(owner)).unwrap_or_default()
}

pub fn claim(owner: &Checkout, path: PartialPath) {
    let mut claims = claims_of(owner);
    claims.insert(
        0,
        Claim {
            path,
            time: SystemTime::now(),
        },
    );
    claims.truncate(MOST_CLAIMS);
    SCRATCH.put(key(owner), &claims);
}

/// For a git dir that the fence sees git make. The note lies in it, since the client's sandbox may
/// write there.
pub fn note_owner(git: &GitDirs, owner: &Checkout) {
    let note = git.own.join(OWNER);
    if git.own.is_dir() && !note.exists() {
        _ = files::replace(&note, key(owner));
    }
}

fn has_owner(worktree: &Checkout, owner: &Checkout) -> bool {
    let note = worktree
        .git
        .as_ref()
        .map(|git| fs::read(git.own.join(OWNER)));
    matches!(note, Some(Ok(name)) if name == key(owner))
}

impl Claim {
    fn covers(&self, worktree: &Checkout) -> bool {
        let is_for_agents = |path: &Path| slashed(path).to_string_lossy().contains(AGENT_WORKTREES);
        // A partly known path covers another agent's worktree only if it names their folder.
        let fits = self.path.may_be(&worktree.root)
            && (is_for_agents(&self.path) || !is_for_agents(&worktree.root));
        // git writes this file when it adds or moves the worktree.
        let made = || {
            worktree
                .git
                .as_ref()?
                .own
                .join("gitdir")
                .metadata()
                .ok()?
                .modified()
                .ok()
        };
        fits && made().is_some_and(|made| (self.time - CLOCK_LAG..self.time + SOON).contains(&made))
    }
}

/// The territory of `worktree`, with its scratch worktrees and its ended children's. The claims are
/// read only if another worktree comes up.
pub fn territory(worktree: &Checkout, is_lost: bool) -> Territory<'_> {
    let claims = LazyCell::new(|| claims_of(worktree));
    Territory::new(worktree, is_lost, move |other| {
        claims.iter().any(|claim| claim.covers(other))
            || has_owner(other, worktree)
            || Subagent::of(other).is_some_and(|agent| agent.is_ended_child_of(worktree))
    })
}
