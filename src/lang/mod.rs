//! A parser and a walker for each language.
//!
//! A walker takes a [`Process`](crate::machine::Process) and a script, and tells the machine what
//! the script would do. Languages never import each other: one starts another with
//! `Process::run_script`, which [`analysis`](crate::analysis) routes back here.

pub mod bash;
pub mod cmd;
pub mod inline;
pub mod powershell;
mod unparsed;
