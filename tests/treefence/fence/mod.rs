//! The fence, and the check that takes its place.

mod afterwards;
#[cfg(target_os = "linux")]
mod in_client;
#[cfg(target_os = "linux")]
mod launcher;
