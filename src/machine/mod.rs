//! The imaginary computer on which a command is walked. Every language shares it.
//!
//! A [`Machine`] lasts for one call. It holds the [`View`] of the disk, the [`Budget`], the open
//! [`Branches`], the [`Streams`] and the [`Recorder`] of effects. What differs from one branch of a
//! command to the next, the working directory and the variables, is an [`Environment`], which is
//! cheap to clone and can be joined with another. A [`Process`] pairs the two, and is what a
//! program's description works with: it asks [`Files`], uses [`Stdio`] and tells [`Effects`].
//!
//! Paths have one spelling here, `/c/work` for `C:\work`, and become native where they leave: on
//! their way to the disk and into an effect.
//!
//! Nothing here knows a language or a program. A process starts either through its [`Runner`], so
//! one language can call another without importing it.

mod binding;
mod branches;
mod budget;
mod disk;
mod effects;
mod environment;
mod file_system;
mod files;
mod git;
mod memory;
mod parts;
mod process;
mod recorder;
mod sample;
mod stand_ins;
mod streams;
mod value;
mod view;
mod walk;
mod windows;

pub use binding::Binding;
pub use branches::{Branches, Reading};
pub use budget::Budget;
pub use disk::Disk;
pub use effects::{Effects, Entry};
pub use environment::{Dir, Environment, add_missing};
pub use file_system::{FileKind, FileSystem};
pub use files::Files;
pub use memory::MemoryFileSystem;
pub use parts::{Call, Machine};
pub use process::{Language, Process, Runner, Script};
pub use recorder::{Purpose, Recorder};
pub use sample::Sampler;
pub use stand_ins::StandIns;
pub use streams::{Input, Lines, Stdio, Streams};
pub use value::Value;
pub use view::{Planned, View};
pub use walk::Walk;
