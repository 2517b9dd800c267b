//! Creating, rescuing and removing worktrees.

mod creation;
mod furnishing;
mod housekeeping;
mod in_client;
mod other_version_control;
mod removal;
mod rescues;
mod subagents;
