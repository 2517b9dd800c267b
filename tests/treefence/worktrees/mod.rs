//! Creating, rescuing and removing worktrees.

mod base;
mod creation;
mod failing_git;
mod furnishing;
mod hidden_work;
mod housekeeping;
mod in_client;
mod landing;
mod landing_mishaps;
mod listing;
mod listing_by_index;
mod obstacles;
mod other_version_control;
mod removal;
mod removed_by_others;
mod rescues;
mod stored;
mod subagents;
