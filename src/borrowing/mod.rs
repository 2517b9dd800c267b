//! Code that a worktree takes from another checkout, so that its tests prove nothing about it.
//!
//! Tools search the folders above them, and an install remembers where it was made. `site` lists
//! the projects of a worktree and says whose a path is. `workspace`, `node` and `python` each
//! repeat one kind of search on the files, without starting a process, and give a [`Borrowed`] with
//! its cure for each search that ends in another checkout. What cannot be read yields nothing.

mod node;
mod python;
mod site;
mod workspace;

use std::path::PathBuf;

use serde::Serialize;
use site::Site;

use crate::checkout::Checkout;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
pub enum Tool {
    Node,
    Python,
    Cargo,
    Go,
}

#[derive(Clone, Debug, Serialize)]
pub struct Borrowed {
    pub tool: Tool,
    /// One sentence on what is taken from where.
    pub problem: String,
    /// A shell command for the top of the worktree.
    pub cure: String,
    /// What each later command has to start with.
    pub prefix: Option<String>,
    /// False for dependencies that both checkouts declare alike.
    pub affects_results: bool,
}

impl Borrowed {
    /// The cure in words.
    pub fn advice(&self) -> String {
        let when = if self.affects_results {
            "Before you build or test"
        } else {
            "Before you change a dependency"
        };
        let mut advice = format!("{when}, run `{}` at the top of the worktree.", self.cure);
        if let Some(prefix) = &self.prefix {
            advice += &format!(" Then start each {} command with `{prefix}`.", self.tool);
        }
        advice
    }
}

/// All that `worktree` borrows, in the order in which to cure it.
pub fn find(worktree: &Checkout) -> Vec<Borrowed> {
    find_among(worktree, site::files_near_top(&worktree.root))
}

/// Like [`find`], for a caller that knows the worktree's `files`, relative to its top.
pub fn find_among(worktree: &Checkout, files: Vec<PathBuf>) -> Vec<Borrowed> {
    if !worktree.is_worktree() {
        return Vec::new();
    }
    let site = Site::new(worktree, files);
    let mut found = workspace::find(&site);
    found.extend(node::find(&site));
    found.extend(python::find(&site));
    found
}

/// What to tell an agent that starts in `worktree`, a line for each finding.
pub fn warnings(worktree: &Checkout) -> Vec<String> {
    let line = |borrowed: &Borrowed| {
        let line = format!("treefence: {} {}", borrowed.problem, borrowed.advice());
        text::inert(&line).into_owned()
    };
    find(worktree).iter().map(line).collect()
}
