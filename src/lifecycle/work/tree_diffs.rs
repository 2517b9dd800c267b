//! What differs between two commits, learnt with one run of git for many pairs.

use std::sync::Arc;

use anyhow::{Result, ensure};

use super::memo::Memo;
use crate::git;
use crate::lifecycle::project::Project;

/// What git prints for each file.
pub type Records = Arc<[Vec<u8>]>;

pub struct TreeDiffs<'a> {
    project: &'a Project,
    /// `--name-only` or `--numstat`.
    form: &'static str,
    known: Memo<Records>,
}

impl<'a> TreeDiffs<'a> {
    pub fn new(project: &'a Project, form: &'static str) -> Self {
        Self {
            project,
            form,
            known: Memo::default(),
        }
    }

    pub fn between(&self, old: &str, new: &str) -> Result<Records> {
        if old == new {
            return Ok(Records::default());
        }
        let line = line_for(old, new);
        self.known.get(&line, || Ok(self.ask(&[&line])?.remove(0)))
    }

    /// Spares [`Self::between`] a run of git for each of `pairs`.
    pub fn prepare(&self, pairs: &[(String, &str)]) -> Result<()> {
        let differing = pairs.iter().filter(|(old, new)| old != new);
        let mut lines: Vec<_> = differing.map(|(old, new)| line_for(old, new)).collect();
        lines.sort();
        lines.dedup();
        if lines.is_empty() {
            return Ok(());
        }
        let lines: Vec<_> = lines.iter().map(String::as_str).collect();
        for (line, records) in lines.iter().zip(self.ask(&lines)?) {
            self.known.insert(line, records);
        }
        Ok(())
    }

    fn ask(&self, lines: &[&str]) -> Result<Vec<Records>> {
        let output = self
            .project
            .git()
            .args([
                "diff-tree",
                "--stdin",
                "--always",
                git::COMMIT_MARK,
                "-r",
                "-z",
            ])
            .args(["--no-renames", "--ignore-submodules=none", self.form])
            .stdin(lines.concat().as_bytes())?
            .bytes()?;
        let diffs = git::records_by_commit(&output);
        ensure!(
            diffs.len() == lines.len(),
            "git did not compare every commit"
        );
        let owned = |records: &[&[u8]]| records.iter().map(|record| record.to_vec()).collect();
        Ok(diffs.iter().map(|(_, records)| owned(records)).collect())
    }
}

/// Git reads this as a commit and its parent.
fn line_for(old: &str, new: &str) -> String {
    format!("{new} {old}\n")
}
