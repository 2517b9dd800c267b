//! Answers that several worktrees need, asked for once.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;

#[derive(Default)]
pub struct Memo<T>(Mutex<HashMap<String, T>>);

impl<T: Clone> Memo<T> {
    /// `ask` runs outside the lock, so that threads do not wait for each other's git.
    pub fn get(&self, key: &str, ask: impl FnOnce() -> Result<T>) -> Result<T> {
        if let Some(known) = self.answers().get(key) {
            return Ok(known.clone());
        }
        let answer = ask()?;
        self.insert(key, answer.clone());
        Ok(answer)
    }

    pub fn insert(&self, key: &str, answer: T) {
        self.answers().insert(key.into(), answer);
    }

    fn answers(&self) -> MutexGuard<'_, HashMap<String, T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
