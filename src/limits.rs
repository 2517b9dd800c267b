//! How much input and work one call may cost. `docs/verdict.md` lists the same numbers.

use std::fmt;

pub const PAYLOAD_BYTES: usize = 64 << 20;
pub const COMMAND_BYTES: usize = 16 << 20;
pub const NESTING: u32 = 100;
pub const STEPS: u32 = 100_000;
pub const EXPANDED_BYTES: usize = 64 << 20;
pub const BRACE_WORDS: usize = 100_000;
/// A longer run of numbers than this is refused; a shorter one is sampled.
pub const SEQUENCE_LENGTH: u64 = 10_000_000;
/// Of the working directory, or of one variable.
pub const POSSIBILITIES: usize = 64;

/// Further plain files of one folder lead nowhere new, so one unknown name stands for them.
pub const FILES_OF_A_FOLDER: usize = 200;

/// A script on disk that is larger or takes longer counts as a program that cannot be read.
/// `./configure` is no fault.
pub const SCRIPT_BYTES: u64 = 128 << 10;
pub const SCRIPT_STEPS: u32 = 5_000;

/// A limit that a command has passed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exceeded {
    Size,
    Nesting,
    Steps,
    Expansion,
    Braces,
    Branches,
    Links(String),
    NotAFile(String),
}

impl fmt::Display for Exceeded {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Size => write!(
                f,
                "it is longer than the limit of {} MiB",
                COMMAND_BYTES >> 20
            ),
            Self::Nesting => write!(
                f,
                "it nests or recurses deeper than the limit of {NESTING} levels"
            ),
            Self::Steps => write!(f, "it takes more than the limit of {STEPS} steps to follow"),
            Self::Expansion => write!(
                f,
                "its words expand past the limit of {} MiB",
                EXPANDED_BYTES >> 20
            ),
            Self::Braces => write!(f, "its braces expand past the limit of {BRACE_WORDS} words"),
            Self::Branches => {
                write!(
                    f,
                    "its branches pass the limit of {POSSIBILITIES} possible places"
                )
            }
            Self::Links(path) => write!(
                f,
                "{path} is a loop of symbolic links, or past the limit of 40"
            ),
            Self::NotAFile(path) => write!(
                f,
                "the script {path} is a FIFO or a device, not a regular file"
            ),
        }
    }
}
