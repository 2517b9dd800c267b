//! A person's pause of the guard for one repository.

use anyhow::Result;
use jiff::Timestamp;

use super::store::PAUSES;
use crate::checkout::Checkout;

fn key(checkout: &Checkout) -> &[u8] {
    checkout.repository().as_os_str().as_encoded_bytes()
}

/// When the pause ends, if there is one now.
pub fn until(checkout: &Checkout) -> Option<Timestamp> {
    PAUSES
        .get(key(checkout))
        .filter(|end| *end > Timestamp::now())
}

pub fn start(checkout: &Checkout, end: Timestamp) -> Result<()> {
    PAUSES.try_put(key(checkout), &end)
}

/// Returns whether there was a pause to end.
pub fn end(checkout: &Checkout) -> bool {
    let was_paused = until(checkout).is_some();
    PAUSES.remove(key(checkout)) && was_paused
}
