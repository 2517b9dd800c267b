//! The PowerShell front end.
//!
//! `parse` turns text into the tree of `syntax`. `walk` goes through that tree as PowerShell would
//! and tells the machine what happens. Cmdlets are rows in `walk/cmdlets/table.txt`; native
//! programs go to the same tables as they do from bash.

mod parse;
mod syntax;
mod walk;

pub use walk::{run_command, run_script};

#[cfg(test)]
mod tests;
