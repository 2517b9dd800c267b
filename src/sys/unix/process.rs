//! Starting, ending and telling apart processes.

use std::ffi::{CStr, OsStr, OsString, c_char};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::{CommandExt, parent_id};
use std::path::PathBuf;
use std::process::{Child, Command};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, kill_process, kill_process_group, setsid, test_kill_process};

/// The shell for the user's own commands.
pub fn posix_shell() -> PathBuf {
    "sh".into()
}

/// Gives the command no terminal to prompt on, and a group that [`terminate_group`] can end.
pub fn detach(command: &mut Command) {
    // SAFETY: `setsid` is async-signal-safe, and the closure allocates nothing.
    unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) };
}

/// Asks a detached child and its own children to end, so that they can delete their lock files.
pub fn terminate_group(child: &mut Child) -> io::Result<()> {
    Ok(kill_process_group(Pid::from_child(child), Signal::TERM)?)
}

/// Asks a process to end, or forces it to. The caller looks whether it has.
pub fn end(id: u32, forces: bool) {
    if let Some(pid) = id.try_into().ok().and_then(Pid::from_raw) {
        _ = kill_process(pid, if forces { Signal::KILL } else { Signal::TERM });
    }
}

/// Runs `command` in this process's place. It returns only if that fails.
pub fn replace_with(command: &mut Command) -> io::Error {
    command.exec()
}

pub fn parent() -> Option<u32> {
    Some(parent_id())
}

pub fn exists(id: u32) -> bool {
    let pid = id.try_into().ok().and_then(Pid::from_raw);
    pid.is_some_and(|pid| test_kill_process(pid) != Err(Errno::SRCH))
}

/// When the process started, in the unit of the client's locks. `None` if the system does not say.
pub fn start_of(id: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    // Field 22, counted from after the program's name, which may hold anything.
    status.rsplit_once(") ")?.1.split(' ').nth(19)?.parse().ok()
}

/// Whether the reader of our output has gone, which no write has told us yet.
pub fn is_stdout_closed() -> bool {
    let stdout = io::stdout();
    let mut watched = [PollFd::new(&stdout, PollFlags::OUT)];
    poll(&mut watched, Some(&Timespec::default())).is_ok()
        && watched[0]
            .revents()
            .intersects(PollFlags::ERR | PollFlags::HUP)
}

/// Defines the program's entry point, which calls `$run` with the arguments and exits with its
/// code.
///
/// It skips Rust's usual start-up, which reads `/proc/self/maps` to guard the stack and would be a
/// tenth of a hook call. The failsafe guards the stack itself.
#[macro_export]
macro_rules! entry_point {
    ($run:path) => {
        #[unsafe(no_mangle)]
        extern "C" fn main(count: i32, words: *const *const std::ffi::c_char) -> i32 {
            // SAFETY: these are the arguments of C's `main`.
            unsafe { $crate::sys::process::start(count, words, $run) }
        }
    };
}

/// # Safety
/// `words` must point to `count` C strings, and no other thread may be running.
pub unsafe fn start(count: i32, words: *const *const c_char, run: fn(Vec<OsString>) -> u8) -> i32 {
    // SAFETY: the caller's. As in Rust's own start-up, a closed pipe becomes an error to handle.
    let words = unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        std::slice::from_raw_parts(words, count as usize)
    };
    // SAFETY: the caller's.
    let text =
        |word: &*const c_char| OsStr::from_bytes(unsafe { CStr::from_ptr(*word) }.to_bytes());
    let code = run(words.iter().map(text).map(OsString::from).collect());
    _ = io::stdout().flush();
    code.into()
}
