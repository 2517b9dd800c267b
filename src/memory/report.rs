//! What a merge did, or would do.

use serde::{Deserialize, Serialize};

/// Paths are relative to the checkouts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// The notes that change in the main checkout.
    pub merged: Vec<String>,
    pub conflicts: Vec<Remark>,
    /// The notes of the main checkout that lost lines or were deleted.
    pub removed: Vec<Remark>,
    /// The notes that stay in the worktree, as work.
    pub left_behind: Vec<Remark>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Remark {
    pub path: String,
    /// Completes a sentence that starts with the path.
    pub text: String,
}

impl Remark {
    pub(super) fn new(path: &str, text: impl Into<String>) -> Self {
        Self {
            path: path.to_owned(),
            text: text.into(),
        }
    }
}

impl Report {
    /// What a person should hear of, one line each.
    pub fn warnings(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (label, remarks) in [
            ("conflict", &self.conflicts),
            ("removed", &self.removed),
            ("not merged", &self.left_behind),
        ] {
            for Remark { path, text } in remarks {
                lines.push(format!("{label}: {path} {text}"));
            }
        }
        lines
    }

    pub(super) fn leaves_behind(&self, path: &str) -> bool {
        self.left_behind.iter().any(|remark| remark.path == path)
    }
}
