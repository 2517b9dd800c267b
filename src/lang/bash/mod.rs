//! Bash syntax and word expansion.

mod braces;
mod expand;
mod parameters;
mod parse;
pub mod syntax;
pub mod walk;

pub use expand::{Field, Scope, Value, fields, pattern_of, text_of};
pub use parse::{Parsed, Problem, Spelled, is_name, parse, pipelines};
