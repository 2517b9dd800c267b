//! The exit code of a subcommand.

/// How a subcommand that ran to its end turned out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Success = 0,
    /// A refusal or a finding.
    Failure = 1,
}
