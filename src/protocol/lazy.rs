//! Fields of an event that are decoded only when they are needed.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::value::RawValue;

/// A JSON value that is decoded on demand: a field that we do not need may have any type and costs
/// no copy.
#[derive(Clone, Copy, Default, Deserialize)]
pub struct Lazy<'a>(#[serde(borrow)] Option<&'a RawValue>);

impl<'a> Lazy<'a> {
    pub fn get<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.0?.get()).ok()
    }

    pub(super) fn is_text(self) -> bool {
        self.0.is_some_and(|raw| raw.get().starts_with('"'))
    }

    /// Unlike [`Self::get`], it does not take an unusable value for a missing one.
    pub(super) fn optional<T: Deserialize<'a>>(self, name: &str) -> Result<Option<T>> {
        self.0.map(|_| self.require(name)).transpose()
    }

    pub(super) fn require<T: Deserialize<'a>>(self, name: &str) -> Result<T> {
        let raw = self
            .0
            .with_context(|| format!("the event has no `{name}`"))?;
        serde_json::from_str(raw.get()).with_context(|| format!("the event's `{name}` is unusable"))
    }
}
