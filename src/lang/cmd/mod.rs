//! The language of `cmd /c`, and of `.cmd` and `.bat` files.
//!
//! As in cmd itself, each statement has its `%NAME%` replaced by `expand` before `parse` reads it.
//! `walk` takes a list of possible states through the tree, and `script` from one statement to the
//! next and along `goto`. `builtins` has the commands that change the shell, and `files` those
//! that change files.

mod builtins;
mod expand;
mod files;
mod parse;
mod script;
mod walk;

pub use script::run_script;

#[cfg(test)]
mod tests;
