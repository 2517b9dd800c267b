//! The client runs the tool if the hook crashes or hangs. While a call is being judged, these turn
//! either into a denial.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{mem, panic, ptr};

use crate::protocol::Reply;

/// Processor time, so that a busy machine causes no refusal. Unoptimized builds are many times
/// slower.
const PROCESSOR_MICROSECONDS: i64 = if cfg!(debug_assertions) {
    20_000_000
} else {
    800_000
};
/// Real time, for a disk that does not answer. The client waits far longer.
const WAITING_SECONDS: u32 = 30;
const SIGNAL_STACK_BYTES: usize = 64 << 10;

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

pub fn arm() {
    // The fuzzer is there to see crashes.
    if cfg!(fuzzing) {
        return;
    }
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
    // SAFETY: the structures are plain data, the stack is never freed, and the handler makes only
    // async-signal-safe calls.
    unsafe {
        // The handler needs a stack of its own to report that the usual one has overflowed.
        let stack = Vec::<u8>::with_capacity(SIGNAL_STACK_BYTES)
            .leak()
            .as_mut_ptr()
            .cast();
        libc::sigaltstack(
            &libc::stack_t {
                ss_sp: stack,
                ss_flags: 0,
                ss_size: SIGNAL_STACK_BYTES,
            },
            ptr::null_mut(),
        );
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = on_signal as *const () as usize;
        action.sa_flags = libc::SA_ONSTACK;
        for signal in [
            libc::SIGSEGV,
            libc::SIGBUS,
            libc::SIGABRT,
            libc::SIGPROF,
            libc::SIGALRM,
            libc::SIGXFSZ,
        ] {
            libc::sigaction(signal, &action, ptr::null_mut());
        }
        let mut timer: libc::itimerval = mem::zeroed();
        timer.it_value.tv_sec = (PROCESSOR_MICROSECONDS / 1_000_000) as _;
        timer.it_value.tv_usec = (PROCESSOR_MICROSECONDS % 1_000_000) as _;
        libc::setitimer(libc::ITIMER_PROF, &timer, ptr::null_mut());
        libc::alarm(WAITING_SECONDS);
    }
}

/// The verdict stands. From here on a crash or a hang ends the process quietly.
pub fn stand_down() {
    IS_JUDGING.store(false, Ordering::Relaxed);
}

/// For work that may rightly take long, such as a rescue.
pub fn lift_time_limits() {
    // SAFETY: the structure is plain data, and zero turns each timer off.
    unsafe {
        libc::setitimer(libc::ITIMER_PROF, &mem::zeroed(), ptr::null_mut());
        libc::alarm(0);
    }
}

extern "C" fn on_signal(signal: libc::c_int) {
    let reply = match signal {
        _ if !IS_JUDGING.load(Ordering::Relaxed) => "",
        libc::SIGPROF | libc::SIGALRM => denial!("following it takes longer than the time limit"),
        _ => denial!("treefence ran out of memory or stack, or met a fault of its own"),
    };
    // SAFETY: both calls are async-signal-safe.
    unsafe {
        libc::write(libc::STDOUT_FILENO, reply.as_ptr().cast(), reply.len());
        libc::_exit(0);
    }
}
