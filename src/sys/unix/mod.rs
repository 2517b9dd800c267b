//! Linux and macOS.

pub mod failsafe;
pub mod file;
pub mod mounts;
pub mod process;
pub mod users;
