//! Turns a crash or a hang into a denial, by an exception filter and a thread that keeps time.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{ptr, thread};

use windows_sys::Win32::Foundation::{EXCEPTION_STACK_OVERFLOW, FILETIME};
use windows_sys::Win32::Storage::FileSystem::WriteFile;
use windows_sys::Win32::System::Console::{GetStdHandle, STD_OUTPUT_HANDLE};
use windows_sys::Win32::System::Diagnostics::Debug::{
    AddVectoredExceptionHandler, EXCEPTION_CONTINUE_SEARCH, EXCEPTION_POINTERS,
    SetUnhandledExceptionFilter,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, GetProcessTimes, TerminateProcess};

pub use crate::sys::denial::stand_down;
use crate::sys::denial::{self, PROCESSOR_MICROSECONDS, WAITING_SECONDS};

const TICK: Duration = Duration::from_millis(100);

static HAS_TIME_LIMITS: AtomicBool = AtomicBool::new(true);

pub fn arm() {
    denial::start_judging();
    // SAFETY: both handlers are plain functions that allocate nothing.
    unsafe {
        // Ahead of the standard library's handler, which may use up what is left of the stack.
        AddVectoredExceptionHandler(1, Some(on_any_exception));
        SetUnhandledExceptionFilter(Some(on_unhandled_exception));
    }
    // Without the thread there is only the client's own time limit.
    _ = thread::Builder::new().spawn(keep_time);
}

/// For work that may rightly take long, such as a rescue.
pub fn lift_time_limits() {
    HAS_TIME_LIMITS.store(false, Ordering::Relaxed);
}

fn keep_time() {
    let start = Instant::now();
    while own_microseconds() < PROCESSOR_MICROSECONDS
        && start.elapsed().as_secs() < WAITING_SECONDS.into()
    {
        thread::sleep(TICK);
    }
    if HAS_TIME_LIMITS.load(Ordering::Relaxed) {
        end_with(denial::TOO_SLOW);
    }
}

/// Time in the kernel is left out, since a virus scanner's work counts there.
fn own_microseconds() -> i64 {
    let [mut start, mut end, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the call only fills in the four structures.
    unsafe {
        GetProcessTimes(
            GetCurrentProcess(),
            &mut start,
            &mut end,
            &mut kernel,
            &mut user,
        )
    };
    (i64::from(user.dwHighDateTime) << 32 | i64::from(user.dwLowDateTime)) / 10
}

unsafe extern "system" fn on_any_exception(exception: *mut EXCEPTION_POINTERS) -> i32 {
    // SAFETY: the system passes a valid record.
    if unsafe { (*(*exception).ExceptionRecord).ExceptionCode } == EXCEPTION_STACK_OVERFLOW {
        end_with(denial::CRASHED);
    }
    EXCEPTION_CONTINUE_SEARCH
}

unsafe extern "system" fn on_unhandled_exception(_: *const EXCEPTION_POINTERS) -> i32 {
    end_with(denial::CRASHED);
    EXCEPTION_CONTINUE_SEARCH
}

fn end_with(reply: &str) {
    let reply = denial::while_judging(reply);
    // SAFETY: the length is the text's. The standard library is bypassed, since another thread may
    // hold its lock on stdout.
    unsafe {
        let stdout = GetStdHandle(STD_OUTPUT_HANDLE);
        WriteFile(
            stdout,
            reply.as_ptr(),
            reply.len() as u32,
            &mut 0,
            ptr::null_mut(),
        );
        TerminateProcess(GetCurrentProcess(), 0);
    }
}
