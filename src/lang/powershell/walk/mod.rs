//! Goes through a syntax tree as PowerShell would, without running any of it.
//!
//! Each piece of syntax is a method of `Walker` that returns a `Value`: the list of objects that it
//! would put out. Of an object we keep only what can become a path. Where the text leaves a branch
//! open, both sides are walked and their states are joined, so a variable or the location may have
//! several possible values. A pipeline is then read once for each of them.
//!
//! For example:
//!
//! ```text
//! Get-ChildItem ..\docs -Filter *.md | ForEach-Object { Remove-Item $_.FullName }
//! ```
//!
//! 1. `cmdlets` binds `..\docs` to `-Path`, lists that folder in the machine's view, and puts out a
//!    `File` for each match.
//! 2. `ForEach-Object` walks its script block once for each of them, with `$_` set.
//! 3. `members` gives the file's full name, and the row of `Remove-Item` records a removal.

mod calls;
mod cmdlets;
mod dotnet;
mod expressions;
mod members;
mod operators;
mod paths;
mod pipelines;
mod scripts;
mod state;
mod statements;
mod value;
mod variables;
mod walker;

pub use scripts::{run_command, run_script};
