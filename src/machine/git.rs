//! What only git itself can tell about a repository. Few commands need it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::checkout;
use crate::git::Git;

#[derive(Default)]
pub struct GitFacts {
    /// Git's list of aliases for each git dir, so that a loop asks once.
    aliases: BTreeMap<PathBuf, String>,
}

impl GitFacts {
    /// An alias may come from any of git's config files and their includes. `git_dir` is `None`
    /// outside a repository.
    pub fn alias(&mut self, git_dir: Option<&Path>, name: &str) -> Option<String> {
        let folder = git_dir.filter(|git_dir| git_dir.exists());
        let entry = self.aliases.entry(folder.unwrap_or(Path::new("/")).into());
        let listing = entry.or_insert_with_key(|folder| {
            let git = Git::at(folder).args(["config", "-z", "--get-regexp", "^alias"]);
            git.text().unwrap_or_default()
        });
        // The last definition wins.
        let key = format!("alias.{name}\n");
        let value = listing.rsplit('\0').find_map(|it| it.strip_prefix(&key));
        value.map(str::to_owned)
    }

    /// The branch that HEAD in `git_dir` is on. Only the reftable format takes a run of git.
    pub fn branch(&self, git_dir: &Path) -> Option<String> {
        checkout::branch(git_dir).ok()?
    }
}
