//! What only git itself can tell about a repository. Few commands need it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::checkout;
use crate::git::{self, Git};

#[derive(Default)]
pub struct GitFacts {
    /// The config of each git dir, or why it cannot be read, so that a loop asks once.
    configs: BTreeMap<PathBuf, Result<Vec<Setting>, String>>,
    /// The number of decisions when the call first asked whether there is something to stash or
    /// to take from the stash.
    pub asked_about_stash: Option<u32>,
    /// The latest git command has printed such an answer, and nothing has tested it yet.
    pub has_shown_stash: bool,
    /// Like `asked_about_stash`, for reading the config.
    pub asked_about_config: Option<u32>,
}

pub struct Setting {
    /// It stands in the repository's config, and not in the user's or the system's.
    pub is_local: bool,
    pub key: String,
    pub value: String,
}

fn read_config(folder: &Path) -> anyhow::Result<Vec<Setting>> {
    let git = Git::at(folder).args(["config", "-z", "--list", "--show-scope"]);
    let listing = git.bytes()?;
    let mut records = git::records(&listing).map(String::from_utf8_lossy);
    let mut settings = Vec::new();
    while let (Some(scope), Some(record)) = (records.next(), records.next()) {
        // A key without a value means true.
        let (key, value) = record.split_once('\n').unwrap_or((&record, "true"));
        settings.push(Setting {
            is_local: scope == "local",
            key: key.into(),
            value: value.into(),
        });
    }
    Ok(settings)
}

impl GitFacts {
    /// The settings from all of git's config files and their includes, in order. `git_dir` is
    /// `None` outside a repository.
    pub fn config(&mut self, git_dir: Option<&Path>) -> Result<&[Setting], String> {
        let folder = git_dir.filter(|git_dir| git_dir.exists());
        let entry = self.configs.entry(folder.unwrap_or(Path::new("/")).into());
        let config = entry
            .or_insert_with_key(|folder| read_config(folder).map_err(|error| format!("{error:#}")));
        config.as_deref().map_err(String::clone)
    }

    pub fn alias(&mut self, git_dir: Option<&Path>, name: &str) -> Result<Option<String>, String> {
        let key = format!("alias.{name}");
        // The last definition wins.
        let mut settings = self.config(git_dir)?.iter();
        let alias = settings.rfind(|setting| setting.key.eq_ignore_ascii_case(&key));
        Ok(alias.map(|setting| setting.value.clone()))
    }

    /// The branches whose history holds `commit`.
    pub fn branches_with(&self, git_dir: &Path, commit: &str) -> anyhow::Result<Vec<String>> {
        let git = Git::in_git_dir(git_dir).args(["for-each-ref", "--format=%(refname:lstrip=2)"]);
        let names = git.args(["--contains", commit, "refs/heads"]).text()?;
        Ok(names.lines().map(str::to_owned).collect())
    }

    /// The branch that HEAD in `git_dir` is on. Only the reftable format takes a run of git.
    pub fn branch(&self, git_dir: &Path) -> Option<String> {
        checkout::branch(git_dir).ok()?
    }
}
