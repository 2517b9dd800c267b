//! Worktrees and agents' memory.
