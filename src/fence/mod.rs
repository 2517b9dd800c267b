//! The fence, which stops the writes that a command's text does not show.
//!
//! The guard leaves a ticket for each shell call that it passes ([`tickets`]). The client's shell
//! hands itself over to the [`launcher`], which finds the ticket and starts the shell again with a
//! library in `LD_PRELOAD` (`library/`). The library lets the agent's own writes go, and puts any
//! other to this binary ([`question`]), which asks the guard's policy. Go and Bun bypass the C
//! library, so their calls also get a [`namespace`]. Where neither could see, the check
//! [`afterwards`] looks for what has changed. `land` and `remove` step [`aside`] for their own work.

#[cfg(windows)]
mod absent;
pub mod afterwards;
pub mod aside;
pub mod calls;
mod effects;
#[cfg(unix)]
mod entries;
#[cfg(unix)]
mod git_dir;
#[cfg(unix)]
pub mod launcher;
#[cfg(unix)]
pub mod library_file;
mod lifted;
#[cfg(unix)]
pub mod namespace;
#[cfg(unix)]
mod process;
#[cfg(unix)]
pub mod question;
#[cfg(unix)]
mod ruling;
pub mod tickets;
#[path = "library/wire.rs"]
pub mod wire;

#[cfg(windows)]
pub use absent::*;
pub use lifted::lifted_by;

/// Whether there is no way to start a shell inside a fence on this system.
pub const IS_ABSENT: bool = cfg!(windows);

/// Runs a command line by which the fence calls this binary, and returns its exit code. `None` for
/// any other.
#[cfg(unix)]
pub fn run_helper(args: &[std::ffi::OsString]) -> Option<u8> {
    match args {
        [_, only] if only == namespace::PROBE => Some(namespace::probe()),
        [_, first, rest @ ..] if first.as_encoded_bytes() == wire::ASK.to_bytes() => {
            Some(question::answer(rest))
        }
        [_, first, rest @ ..] if first == launcher::SHELL => Some(launcher::launch(rest)),
        _ => None,
    }
}
