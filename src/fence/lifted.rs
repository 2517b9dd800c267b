//! The ways in which a person lifts the fence.

use crate::checkout::Checkout;
use crate::settings::{Mode, Settings};
use crate::state::pause;

/// What a person has done to lift the fence, if anything.
pub fn lifted_by(checkout: &Checkout, settings: &Settings) -> Option<&'static str> {
    if !settings.fence() {
        Some("`fence = false`")
    } else if settings.mode == Some(Mode::Warn) {
        Some("`mode = \"warn\"`")
    } else if pause::until(checkout).is_some() {
        Some("a pause")
    } else {
        None
    }
}
