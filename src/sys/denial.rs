//! The client runs the tool if the hook crashes or hangs. While a call is being judged, the
//! failsafe turns either into one of these denials.

use std::io::{self, Write};
use std::panic;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::protocol::Reply;

/// Processor time, so that a busy machine causes no refusal. Unoptimized builds are many times
/// slower.
pub const PROCESSOR_MICROSECONDS: i64 = if cfg!(debug_assertions) {
    20_000_000
} else {
    800_000
};
/// Real time, for a disk that does not answer. The client waits far longer.
pub const WAITING_SECONDS: u32 = 30;

/// A signal handler cannot allocate, so its replies are fixed.
macro_rules! denial {
    ($cause:literal) => {
        concat!(
            r#"{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","#,
            r#""permissionDecisionReason":"treefence: This call cannot be checked: "#,
            $cause,
            ".\\nMake it simpler, or split it into several calls.\"}}\n"
        )
    };
}

static IS_JUDGING: AtomicBool = AtomicBool::new(false);

pub const TOO_SLOW: &str = denial!("following it takes longer than the time limit");
pub const CRASHED: &str =
    denial!("treefence ran out of memory or stack, or met a fault of its own");

/// From here on a panic is a denial.
pub fn start_judging() {
    IS_JUDGING.store(true, Ordering::Relaxed);
    panic::set_hook(Box::new(|panic| {
        if IS_JUDGING.swap(false, Ordering::Relaxed) {
            let reason = format!(
                "treefence: This call cannot be checked, because of a fault in treefence: {panic}"
            );
            _ = io::stdout().write_all(&Reply::Deny(reason).render());
        }
        std::process::exit(0);
    }));
}

/// The verdict stands. From here on a crash or a hang ends the process quietly.
pub fn stand_down() {
    IS_JUDGING.store(false, Ordering::Relaxed);
}

/// `reply`, or nothing once the verdict stands.
pub fn while_judging(reply: &str) -> &str {
    if IS_JUDGING.swap(false, Ordering::Relaxed) {
        reply
    } else {
        ""
    }
}
