//! PreToolUse.

mod against_bash;
mod cases;
mod dependencies;
mod failsafe;
mod hostile;
mod implied;
mod in_client;
mod isolation;
mod large;
mod layouts;
mod moved_session;
mod private;
mod remedies;
mod settings;
mod shared_git;
mod tools;
