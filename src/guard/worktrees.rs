//! The rule on `treefence land` and `treefence remove`: an agent may name only worktrees that it
//! owns, such as those of its subagents that have stopped.

use std::path::Path;

use super::cause::Cause;
use crate::checkout::names::GivenName;
use crate::checkout::{Checkout, Territory};
use crate::path::partial::is_known;

/// `path` is where `name` leads if it is taken for a path.
pub fn cause(territory: &Territory, name: &str, path: &Path) -> Option<Cause> {
    let is_its_to_take =
        |it: &&Checkout| it.root != territory.worktree.root && territory.owned().contains(it);
    let all = territory.siblings().iter().chain(territory.owned());
    // A name that fits nothing here may still fit a worktree that has been moved.
    let meant = GivenName::new(name, path.into()).among(all);
    let Some((_, meant)) = meant.filter(|_| is_known(name)) else {
        return Some(Cause::OthersWorktree(None));
    };
    let others = meant.into_iter().find(|it| !is_its_to_take(it))?;
    Some(Cause::OthersWorktree(Some(others.root.clone())))
}
