//! The files of a worktree that its commits do not account for.
//!
//! `git status` alone misses too much: edits behind `assume-unchanged` or a filter, empty folders,
//! and repositories inside a tracked folder. So we walk the worktree ourselves, and ask git only
//! what it thinks of each path.

mod conversions;
mod found;
mod index;
mod survey;
mod suspects;
mod walk;

use std::path::Path;

use anyhow::Result;
pub use found::LooseFiles;
use survey::Survey;
pub use suspects::Index;
use walk::Position;

use super::Scrutiny;
use crate::checkout::Checkout;
use crate::lifecycle::project::Project;
use crate::lifecycle::tree;

impl LooseFiles {
    pub fn survey(project: &Project, worktree: &Checkout, scrutiny: Scrutiny) -> Result<Self> {
        // A copy's own `status` command speaks for its files.
        let Some(git) = &worktree.git else {
            return Ok(Self::default());
        };
        if !tree::exists(&worktree.root)? {
            return Ok(Self {
                changed: index::staged(&git.own)?.into_iter().collect(),
                ..Self::default()
            });
        }
        let mut survey = Survey::new(project, worktree, git, scrutiny)?;
        survey.ask_git(Path::new(""), &git.own)?;
        survey.folder(Path::new(""), Position::TRACKED)?;
        Ok(survey.found)
    }

    /// A quick survey, which the worktree's `index` makes quicker still.
    pub fn at_a_glance(
        project: &Project,
        worktree: &Checkout,
        index: Option<&Index>,
    ) -> Result<Self> {
        let (Some(git), Some(Ok(suspects))) = (&worktree.git, index.map(Index::suspects)) else {
            return Self::survey(project, worktree, Scrutiny::Quick);
        };
        let mut survey = Survey::new(project, worktree, git, Scrutiny::Quick)?;
        if !suspects.doubtful.is_empty() {
            survey.compare(
                Path::new(""),
                &git.own,
                &suspects.entries,
                &suspects.doubtful,
            )?;
        }
        for (path, difference) in suspects.settled {
            survey.note(path, difference);
        }
        for (path, entry) in suspects.others {
            survey.visit(path, &entry, Position::TRACKED)?;
        }
        Ok(survey.found)
    }
}
