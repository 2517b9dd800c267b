//! The fence, and the check that takes its place.

mod afterwards;
#[cfg(target_os = "linux")]
mod git_state;
#[cfg(target_os = "linux")]
mod in_client;
#[cfg(target_os = "linux")]
mod landing;
#[cfg(target_os = "linux")]
mod launcher;
#[cfg(target_os = "linux")]
mod library;
#[cfg(target_os = "linux")]
mod namespace;
#[cfg(target_os = "linux")]
mod servers;
#[cfg(target_os = "linux")]
mod writes;
