//! The rule on `treefence land` and `treefence remove`: an agent may name only worktrees that it
//! owns, such as those of its subagents that have stopped.

use std::path::Path;

use super::cause::Cause;
use crate::checkout::{Checkout, Territory, folder_for, name_of, paths};
use crate::path::partial::is_known;

/// `path` is where `name` leads if it is taken for a path.
pub fn cause(territory: &Territory, name: &str, path: &Path) -> Option<Cause> {
    let own = territory.worktree;
    let all = || territory.siblings().iter().chain(territory.owned());
    let folder = folder_for(name);
    let mut meant: Vec<_> = all().filter(|it| name_of(it) == folder).collect();
    if meant.is_empty() {
        meant.extend(all().filter(|it| {
            name_of(it).starts_with(&folder)
                || it.branch().is_some_and(|branch| branch.starts_with(name))
                || paths::same(&it.root, path)
        }));
    }
    let is_its_to_take = |it: &&Checkout| it.root != own.root && territory.owned().contains(it);
    if is_known(name) && meant.iter().all(is_its_to_take) {
        return None;
    }
    Some(Cause::Treefence(None))
}
