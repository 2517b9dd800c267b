//! What the library and the binary tell each other. Both compile this file.

/// Holds the library's entries. Each is a tag and a text, and ends in `;`. A text spells `;` as
/// `%s` and `%` as `%p`.
pub const VARIABLE: &str = "TREEFENCE_FENCE";
/// The first argument of a question. The change and its paths follow.
pub const ASK: &core::ffi::CStr = c"--fence-question";

/// The tags of entries. Of the three kinds of rule, the first one that holds a path decides.
pub mod tag {
    pub const BINARY: u8 = b'B';
    pub const LIBRARY: u8 = b'L';
    /// `NAME=value`, for the binary's environment.
    pub const ENVIRONMENT: u8 = b'E';
    pub const FREE: u8 = b'f';
    pub const FREE_FOR_GIT: u8 = b'g';
    pub const ASK: u8 = b'a';
    /// Ask about any path that holds this text, whatever the rules say.
    pub const FRAGMENT: u8 = b'n';
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Change {
    /// Opens a file to write, creating it if need be.
    Write = b'w',
    /// Makes a name that must not exist yet.
    Create = b'c',
    MakeDir = b'd',
    Remove = b'r',
    /// Changes the mode, the owner, the times or other attributes.
    Attributes = b'a',
    /// Takes the path away by renaming it.
    MoveAway = b'm',
    /// Renames the second path to the first.
    Replace = b'p',
    /// Gives the file another name, through which it could be written.
    HardLink = b'h',
    /// Starts a program in which the library will not be loaded, or will see nothing. Its arguments
    /// follow.
    StartUnseen = b's',
    /// Changes a path that the library could not resolve. No path follows.
    Unchecked = b'u',
}

/// The binary's exit code. Any other code counts as `Pass`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Answer {
    Pass = 0,
    /// The fence no longer applies to this process.
    Release = 71,
    Refuse = 72,
    /// Change nothing, and report success.
    Pretend = 73,
    /// The binary crashed or ran out of time.
    Failed = 74,
}

/// This code plus N passes the path, and all below its first N names.
pub const FREE_TREE: u8 = 100;
