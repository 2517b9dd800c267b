//! Partly known text and paths.
//!
//! Nothing is run to learn a value, so a word such as `logs/$(date).txt` stays partly unknown.
//! [`partial`] has the operations on such text, and [`pattern`] matches wildcards against it. Once
//! the machine has resolved a word, it becomes a [`PartialPath`]: a known part and a [`Tail`].

mod flavour;
mod home;
pub mod partial;
mod partial_path;
pub mod pattern;
mod platform;

pub use flavour::{Flavour, drive_letter, root_of, windows_spelling};
pub use home::expand_home;
pub use partial_path::{PartialPath, Tail};
pub use platform::{HOST_IS_WINDOWS, Platform, from_native, to_native};
