//! Worktree names, by Claude Code's rules.

use anyhow::{Result, ensure};

pub use crate::checkout::{folder_for, name_of};

const LENGTH_LIMIT: usize = 64;

/// A name that is safe as one folder name and as the end of a branch name.
pub(super) struct Name<'a>(&'a str);

impl<'a> Name<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let is_plain = |part: &str| {
            part.chars()
                .all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
                && !["", ".", ".git"].contains(&part.to_ascii_lowercase().as_str())
        };
        let suits_git = !text.contains("..") && !text.ends_with('.') && !text.ends_with(".lock");
        ensure!(
            text.len() <= LENGTH_LIMIT && text.split('/').all(is_plain) && suits_git,
            "{text:?} cannot name a worktree: use at most {LENGTH_LIMIT} letters, digits, dots, \
             underscores and dashes, with single slashes between them, and neither `..`, `.git` \
             nor a final `.` or `.lock`"
        );
        Ok(Self(text))
    }

    pub fn as_str(&self) -> &str {
        self.0
    }

    pub fn folder(&self) -> String {
        folder_for(self.0)
    }

    /// The client turns `#12` into `pr-12`.
    pub fn pull_request(&self) -> Option<u64> {
        self.0.strip_prefix("pr-")?.parse().ok()
    }
}

/// Whether the client would give this name to the worktree of an agent in a Workflow:
/// `wf_<run>-<number>`.
pub(super) fn is_for_workflow(name: &str) -> bool {
    let parts = name
        .strip_prefix("wf_")
        .and_then(|rest| rest.rsplit_once('-'));
    parts.is_some_and(|(_, number)| number.parse::<u32>().is_ok())
}

/// The branch that Claude Code gives the worktree in `folder`.
pub(super) fn branch_for(folder: &str) -> String {
    format!("worktree-{folder}")
}
