//! Worktrees and agents' memory.

mod agent_profiles;
mod creation;
mod fixture;
mod furnishing;
mod housekeeping;
mod memory_homecoming;
mod memory_in_client;
mod memory_review;
mod memory_rules;
mod other_version_control;
mod removal;
mod rescues;
mod subagent_worktrees;
mod worktrees_in_client;
