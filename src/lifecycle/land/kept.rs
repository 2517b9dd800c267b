//! Moving a kept worktree on to its squash.
//!
//! A squash leaves no trace in the graph. So the next merge of the old branch would bring its work
//! again, and miss whatever it has taken back since.

use anyhow::{Result, ensure};

use super::side::Side;
use crate::lifecycle::origin::is_for_agents;
use crate::lifecycle::project::Project;
use crate::lifecycle::rescue::upstream_of;

const SUBMODULE_MODE: &str = "160000";

/// `head` is the commit that became `squash`. Returns what the person should hear.
pub fn follow_squash(project: &Project, source: &Side, head: &str, squash: &str) -> String {
    match move_to_squash(project, source, head, squash) {
        Ok(()) => format!("its branch moved to the squash, from {head}"),
        Err(reason) => format!(
            "its branch stays before the squash, since {reason:#}; start further work in a new \
             worktree"
        ),
    }
}

fn move_to_squash(project: &Project, source: &Side, head: &str, squash: &str) -> Result<()> {
    let branch = source.dirs.branch()?;
    ensure!(
        is_for_agents(source.checkout),
        "it was not made for an agent"
    );
    ensure!(
        upstream_of(project, branch.as_deref())?.is_none(),
        "it has an upstream"
    );
    ensure!(source.head()? == head, "it has a new commit");
    // Their checkouts would stay behind, and the next landing would commit that as a change.
    let changes = source
        .git()
        .args(["diff-tree", "-r", head, squash])
        .text()?;
    let mut modes = changes
        .lines()
        .flat_map(|line| line.split([':', ' ']).take(3));
    ensure!(
        !modes.any(|mode| mode == SUBMODULE_MODE),
        "its submodules would change"
    );

    let checkout = source
        .git()
        .args(["checkout", "--quiet", "--no-overwrite-ignore"]);
    let checkout = match &branch {
        Some(branch) => checkout.args(["--no-track", "-B", branch]),
        None => checkout.arg("--detach"),
    };
    let moved = checkout
        .args(["--no-recurse-submodules", squash])
        .output()?;
    ensure!(moved.status.success(), "files of its own are in the way");
    Ok(())
}
