//! What differs between operating systems.
//!
//! Each system's folder has the same modules with the same functions, and the rest of treefence
//! calls only these. Together with the fence, this is the only place for `cfg` and `unsafe`.

#[cfg(unix)]
mod unix;

#[cfg(unix)]
pub use unix::{MANAGED_SETTINGS, failsafe, file, mounts, process, users};
