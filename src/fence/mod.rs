//! The fence, which stops the writes that a command's text does not show.
//!
//! The guard leaves a ticket for each shell call that it passes ([`tickets`]). The client's shell
//! hands itself over to the [`launcher`], which finds the ticket and starts the shell again with a
//! library in `LD_PRELOAD` (`library/`). The library lets the agent's own writes go, and puts any
//! other to this binary ([`question`]), which asks the guard's policy. Go and Bun bypass the C
//! library, so their calls also get a [`namespace`]. Where neither could see, the check
//! [`afterwards`] looks for what has changed.

pub mod afterwards;
pub mod calls;
mod effects;
mod entries;
mod git_dir;
pub mod launcher;
pub mod library_file;
mod lifted;
pub mod namespace;
mod process;
pub mod question;
mod ruling;
pub mod tickets;
#[path = "library/wire.rs"]
pub mod wire;

pub use lifted::lifted_by;
