//! The work that a walk has done, measured against [`limits`].

use crate::limits::{self, Exceeded};

pub struct Budget {
    /// Once this is set, every part of the walk returns at once.
    exceeded: Option<Exceeded>,
    steps: u32,
    step_limit: u32,
    depth: u32,
    expanded_bytes: usize,
    /// Scripts on disk that took too long to follow.
    abandoned: Vec<String>,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            exceeded: None,
            steps: 0,
            step_limit: limits::STEPS,
            depth: 0,
            expanded_bytes: 0,
            abandoned: Vec::new(),
        }
    }
}

impl Budget {
    pub fn steps(&self) -> u32 {
        self.steps
    }

    pub fn is_exceeded(&self) -> bool {
        self.exceeded.is_some()
    }

    /// The first limit that was passed.
    pub fn into_exceeded(self) -> Option<Exceeded> {
        self.exceeded
    }

    pub fn exceed(&mut self, limit: Exceeded) {
        self.exceeded.get_or_insert(limit);
    }

    /// Accounts for produced text. Returns false if the walk must stop.
    pub fn spend(&mut self, bytes: usize) -> bool {
        self.expanded_bytes = self.expanded_bytes.saturating_add(bytes);
        if self.expanded_bytes > limits::EXPANDED_BYTES {
            self.exceed(Exceeded::Expansion);
        }
        !self.is_exceeded()
    }

    /// Counts one step and goes one level deeper. Returns false if the walk must stop.
    pub(super) fn enter(&mut self) -> bool {
        self.steps += 1;
        if self.steps > self.step_limit {
            self.exceed(Exceeded::Steps);
        } else if self.depth > 2 * limits::NESTING {
            self.exceed(Exceeded::Nesting);
        }
        if self.is_exceeded() {
            return false;
        }
        self.depth += 1;
        true
    }

    pub(super) fn leave(&mut self) {
        self.depth -= 1;
    }

    pub fn has_abandoned(&self, script: &str) -> bool {
        self.abandoned.iter().any(|path| path == script)
    }

    /// Lowers the step limit for a script on disk, and returns the limit to restore.
    pub(super) fn start_script(&mut self) -> u32 {
        let outer_limit = self.step_limit;
        self.step_limit = outer_limit.min(self.steps + limits::SCRIPT_STEPS);
        outer_limit
    }

    /// Returns false if the script used up its own allowance. The walk then goes on without it.
    pub(super) fn finish_script(&mut self, script: &str, outer_limit: u32) -> bool {
        self.step_limit = outer_limit;
        let is_too_long = matches!(self.exceeded, Some(Exceeded::Steps | Exceeded::Branches));
        if !is_too_long || self.steps > outer_limit {
            return true;
        }
        self.exceeded = None;
        self.abandoned.push(script.to_owned());
        false
    }
}
