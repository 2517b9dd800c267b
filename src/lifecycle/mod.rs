//! Creating, rescuing, removing and sweeping worktrees.
