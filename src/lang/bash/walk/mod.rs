//! Walks bash.

mod binding;
mod builtins;
mod compounds;
mod flow;
mod frame;
mod glob;
mod host;
mod lists;
mod loops;
mod redirects;
mod scripts;
mod simple;
mod state;
mod touch;
mod unparsed;
mod walker;

pub use state::State;
pub use walker::Walker;
