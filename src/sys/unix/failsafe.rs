//! Turns a crash or a hang into a denial, by signals and timers.

use std::{mem, ptr};

pub use crate::sys::denial::stand_down;
use crate::sys::denial::{self, PROCESSOR_MICROSECONDS, WAITING_SECONDS};

const SIGNAL_STACK_BYTES: usize = 64 << 10;

pub fn arm() {
    // The fuzzer is there to see crashes.
    if cfg!(fuzzing) {
        return;
    }
    denial::start_judging();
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

/// For work that may rightly take long, such as a rescue.
pub fn lift_time_limits() {
    // SAFETY: the structure is plain data, and zero turns each timer off.
    unsafe {
        libc::setitimer(libc::ITIMER_PROF, &mem::zeroed(), ptr::null_mut());
        libc::alarm(0);
    }
}

extern "C" fn on_signal(signal: libc::c_int) {
    let reply = denial::while_judging(match signal {
        libc::SIGPROF | libc::SIGALRM => denial::TOO_SLOW,
        _ => denial::CRASHED,
    });
    // SAFETY: both calls are async-signal-safe.
    unsafe {
        libc::write(libc::STDOUT_FILENO, reply.as_ptr().cast(), reply.len());
        libc::_exit(0);
    }
}
