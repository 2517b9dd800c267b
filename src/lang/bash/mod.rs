//! The bash front end.
//!
//! `parse` turns text into the tree of [`syntax`]. `walk` goes through that tree as bash would and
//! tells the machine what happens. For each word it calls `expand`, which does braces, tildes,
//! parameters and splitting, and reaches variables and substitutions through a `Scope`.

mod braces;
mod expand;
mod parameters;
mod parse;
mod scope;
pub mod syntax;
mod walk;

pub use parse::{Spelled, parse, pipelines};
pub use walk::{run_command, run_script};

#[cfg(test)]
mod tests;
