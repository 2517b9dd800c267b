//! The exit code of a subcommand.

use anyhow::Result;

use crate::text;

/// How a subcommand that ran to its end turned out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Success = 0,
    /// A refusal or a finding.
    Failure = 1,
}

impl Status {
    /// Does `job` for each item. One that fails is reported, and the rest are still done.
    pub fn of_each<T>(items: &[T], job: impl Fn(&T) -> Result<()>) -> Self {
        let mut status = Self::Success;
        for item in items {
            if let Err(error) = job(item) {
                text::report(&error);
                status = Self::Failure;
            }
        }
        status
    }
}
