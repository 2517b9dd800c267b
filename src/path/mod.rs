//! Partly known text and paths.

pub mod partial;
pub mod pattern;
