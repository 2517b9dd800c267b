//! The bash front end, which also reads zsh.
//!
//! `parse` turns text into the tree of [`syntax`]. `walk` goes through that tree as bash would and
//! tells the machine what happens. For each word it calls `expand`, which does braces, tildes,
//! parameters and splitting, and reaches variables and substitutions through a `Scope`.
//!
//! zsh is a [`Dialect`]. The two share the tree and the walk, and what zsh adds is in the files
//! named after it and in `modifiers`.

mod braces;
mod expand;
mod modifiers;
mod parameters;
mod parse;
mod scope;
pub mod syntax;
mod walk;
mod zsh_parameters;

pub use parse::{Spelled, parse, pipelines};
pub use syntax::Dialect;
pub use walk::{run_command, run_script};

#[cfg(test)]
mod tests;
