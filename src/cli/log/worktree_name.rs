//! Which records a `--worktree` means. The worktree may be long gone, so the log itself says.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::checkout::names::{self, Fit, GivenName};
use crate::log::Record;
use crate::log::reader::{Line, Reader};

pub struct WorktreeName(GivenName);

impl WorktreeName {
    /// The start of a name counts only if no record of `repository` fits better.
    pub fn all(
        names: &[String],
        reader: &mut Reader,
        repository: Option<&str>,
    ) -> Result<Vec<Self>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let mut logged = BTreeSet::new();
        reader.scan(u64::MAX, &mut |Line { record, .. }| {
            if repository.is_none_or(|it| record.repository.as_deref() == Some(it)) {
                logged.insert((root_of(record).to_owned(), branch_of(record)));
            }
            Ok(())
        })?;
        names
            .iter()
            .map(|name| Self::among(name, &logged))
            .collect()
    }

    /// `logged` has the root and the branch of each worktree.
    fn among(name: &str, logged: &BTreeSet<(PathBuf, Option<String>)>) -> Result<Self> {
        let name = GivenName::from_here(name);
        let best = names::best(logged, |(root, branch)| name.fit(root, || branch.clone()));
        let Some((Fit::StartOfName, found)) = best else {
            return Ok(Self(name));
        };
        let longer = found.iter().filter_map(|(root, _)| root.file_name());
        let longer: BTreeSet<_> = longer.map(|name| name.display().to_string()).collect();
        match longer.first() {
            Some(_) if longer.len() > 1 => Err(name.ambiguous(longer)),
            Some(only) => Ok(Self(GivenName::from_here(only))),
            None => Ok(Self(name)),
        }
    }

    pub fn fits(&self, record: &Record) -> bool {
        let fit = self.0.fit(root_of(record), || branch_of(record));
        fit.is_some_and(|fit| fit != Fit::StartOfName)
    }
}

fn branch_of(record: &Record) -> Option<String> {
    record.branch.as_deref().map(str::to_owned)
}

fn root_of<'a>(record: &'a Record) -> &'a Path {
    Path::new(record.worktree.as_deref().unwrap_or(""))
}
