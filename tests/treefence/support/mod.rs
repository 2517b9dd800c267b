//! What the tests and the benchmark share.
#![allow(dead_code, unused_imports)]

pub mod client;
pub mod fixture;
mod sandbox;
pub mod session;
pub mod system;

pub use sandbox::{Answer, Ran, Sandbox, TREEFENCE, merged, run, write};
