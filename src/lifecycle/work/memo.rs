//! Answers that several worktrees need, asked for once.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

#[derive(Default)]
pub struct Memo<T>(Mutex<HashMap<String, T>>);

impl<T: Clone> Memo<T> {
    /// `ask` runs outside the lock, so that threads do not wait for each other's git.
    pub fn get(&self, key: &str, ask: impl FnOnce() -> Result<T>) -> Result<T> {
        let answers = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = answers().get(key) {
            return Ok(known.clone());
        }
        let answer = ask()?;
        answers().insert(key.into(), answer.clone());
        Ok(answer)
    }
}
