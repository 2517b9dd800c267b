//! Turns a crash or a hang into a denial, by an exception filter and a thread that keeps time.

use std::fs::File;
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::os::windows::io::{AsRawHandle, FromRawHandle};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::Diagnostics::Debug::{
    EXCEPTION_POINTERS, SetUnhandledExceptionFilter,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, GetProcessTimes, TerminateProcess};

pub use crate::sys::denial::stand_down;
use crate::sys::denial::{self, PROCESSOR_MICROSECONDS, WAITING_SECONDS};

const TICK: Duration = Duration::from_millis(100);

static HAS_TIME_LIMITS: AtomicBool = AtomicBool::new(true);

pub fn arm() {
    denial::start_judging();
    // SAFETY: the filter is a plain function that allocates nothing.
    unsafe { SetUnhandledExceptionFilter(Some(on_exception)) };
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

unsafe extern "system" fn on_exception(_: *const EXCEPTION_POINTERS) -> i32 {
    end_with(denial::CRASHED);
    0
}

fn end_with(reply: &str) {
    // SAFETY: the handle is never closed. It is used directly, since another thread may hold the
    // lock on stdout.
    unsafe {
        let mut stdout = ManuallyDrop::new(File::from_raw_handle(io::stdout().as_raw_handle()));
        _ = stdout.write_all(denial::while_judging(reply).as_bytes());
        TerminateProcess(GetCurrentProcess(), 0);
    }
}
