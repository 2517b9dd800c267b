//! Which records a `--worktree` means. The worktree may be long gone, so the log itself says.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use crate::checkout::names::{Fit, GivenName};
use crate::log::Record;
use crate::log::reader::Reader;

pub struct WorktreeName(GivenName);

impl WorktreeName {
    /// The start of a name counts only if no record of `repository` fits better.
    pub fn all(
        names: &[String],
        reader: &mut Reader,
        repository: Option<&str>,
    ) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for name in names {
            let name = GivenName::from_here(name);
            let (mut is_whole, mut longer) = (false, BTreeSet::new());
            reader.scan(u64::MAX, &mut |line| {
                let record = &line.record;
                if !is_whole && repository.is_none_or(|it| record.repository.as_deref() == Some(it))
                {
                    match fit(&name, record) {
                        Some(Fit::StartOfName) => longer.extend(
                            root_of(record)
                                .file_name()
                                .map(|name| name.display().to_string()),
                        ),
                        Some(_) => is_whole = true,
                        None => {}
                    }
                }
                Ok(())
            })?;
            all.push(match longer.first() {
                Some(_) if !is_whole && longer.len() > 1 => return Err(name.ambiguous(longer)),
                Some(only) if !is_whole => Self(GivenName::from_here(only)),
                _ => Self(name),
            });
        }
        Ok(all)
    }

    pub fn fits(&self, record: &Record) -> bool {
        fit(&self.0, record).is_some_and(|fit| fit != Fit::StartOfName)
    }
}

fn fit(name: &GivenName, record: &Record) -> Option<Fit> {
    name.fit(root_of(record), || {
        record.branch.as_deref().map(str::to_owned)
    })
}

fn root_of<'a>(record: &'a Record) -> &'a Path {
    Path::new(record.worktree.as_deref().unwrap_or(""))
}
