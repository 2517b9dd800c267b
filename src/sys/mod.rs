//! What differs between operating systems.
//!
//! Each system's folder has the same modules with the same functions, and the rest of treefence
//! calls only these. Together with the fence, this is the only place for `cfg` and `unsafe`.

mod denial;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;
