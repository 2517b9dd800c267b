//! Code that a worktree takes from another checkout, so that its tests prove nothing about it.
//!
//! Tools search the folders above them, and an install remembers where it was made. `site` lists
//! the projects of a worktree and says whose a path is. `workspace`, `node` and `python` each
//! repeat one kind of search on the files, without starting a process, and give a [`Borrowed`] with
//! its cure for each search that ends in another checkout. What cannot be read yields nothing.

mod finding;
mod node;
mod python;
mod python_env;
mod site;
mod workspace;

use std::path::PathBuf;

pub use finding::Borrowed;
use site::Site;

use crate::checkout::Checkout;
use crate::text;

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
